# The viewer's groups. Its other top-level settings are in observer/config/commands.py.
defaults:
  - _self_
  - motor: default
  - policy: default
  - perception: default
  - preset: default

gate: {steepness: 1.0, luck_ms: 1000, window_deg: null, mask_deg: 0}
