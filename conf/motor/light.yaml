# Written by benchmarks/refit.py.
defaults: [base, _self_]

clock: {timer_ms: 250, labile_ms: 180, non_labile_ms: 40, timer_steps: 11, stage_shape: 9}
timing:
  tempo: {constant: -0.0873, amplitude: 0.0075, small: -0.1171, duration: 0.072, onset: -0.2849, picture: -0.1083, interest: 0.0,
    speed: -0.1144, scene_speed: -0.0307}
  noise: 0.414
  spread: 0.1568
  slowing: 0.5382
  cancelling: 0.1
prior:
  amplitude: [-2.3248, 0.0, -0.6218, -1.7426, -2.9339, -3.4254, -4.195, -5.9696]
  spread: 0.3151
  terms:
    long: {amplitude: -0.2079, duration: -0.0046, onset: 0.3653, picture: -0.2932, interest: 0.0, scene_speed: -0.3894,
      constant: 0.6629}
    extreme: {amplitude: -0.1012, picture: -0.081, interest: 0.0}
    horizontal: {constant: 0.1054}
    cardinal: {constant: 0.2593}
    level: {constant: 0.7686}
    long_horizontal: {constant: 0.0522}
    down: {constant: -0.1048}
    onward: {constant: 0.389, amplitude: 0.1091, duration: -0.3349, speed: -0.0005}
    in_line: {constant: 0.0638, amplitude: 0.0492}
    ahead: {constant: 0.5727, duration: 0.3688}
    back: {constant: 0.7361}
    long_onward: {constant: -0.0777, amplitude: 0.1199}
    long_in_line: {constant: -0.0981}
return_delay: {reversal_ms: 0.28, return_ms: 25.9361}
kinematics: {base_ms: 23, ms_per_deg: 2.7, scatter_share: 0.04}
pursuit:
  gain: 1
  slowest_deg_s: 1
  grip: {constant: 1, interest: 0.7, scene_speed: -0.7}
start_spread: 0.08
