# @package _global_
# The JOY-like reference viewer: a mixture of four densities, independent durations, no saccade prior and no gate.
defaults:
  - default
  - override /motor: joy
  - override /policy: joy
  - _self_

percept: full
