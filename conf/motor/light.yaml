# Written by benchmarks/refit.py.
defaults: [base, _self_]

clock: {timer_ms: 250, labile_ms: 180, non_labile_ms: 40, timer_steps: 11, stage_shape: 9}
timing:
  tempo: {constant: -0.1255, amplitude: 0.0092, small: -0.1001, duration: 0.0817, onset: -0.2698, picture: -0.1027, interest: 0.0,
    speed: -0.1156, scene_speed: -0.0373}
  noise: 0.4125
  spread: 0.1584
  slowing: 0.5898
  cancelling: 0.1
prior:
  amplitude: [-2.3552, 0.0, -0.6803, -1.852, -2.8996, -3.2984, -4.0438, -6.1084]
  spread: 0.3768
  terms:
    long: {amplitude: -0.2537, duration: -0.0374, onset: 0.1396, picture: -0.2367, interest: 0.0, scene_speed: -0.6541,
      constant: 0.7667}
    extreme: {amplitude: -0.1277, picture: 0.0023, interest: 0.0}
    horizontal: {constant: 0.0735}
    cardinal: {constant: 0.3162}
    level: {constant: 0.8723}
    long_horizontal: {constant: 0.0488}
    down: {constant: -0.1616}
    onward: {constant: 0.4691, amplitude: 0.114, duration: -0.362, speed: -0.113}
    in_line: {constant: 0.0504, amplitude: 0.0186}
    ahead: {constant: 0.7135, duration: 0.3784}
    back: {constant: 0.9276}
    long_onward: {constant: -0.1165, amplitude: 0.1222}
    long_in_line: {constant: -0.1306}
return_delay: {reversal_ms: 0.28, return_ms: 45.4261}
kinematics: {base_ms: 23, ms_per_deg: 2.7, scatter_share: 0.04}
pursuit: {gain: 1, slowest_deg_s: 1}
start_spread: 0.08
