# Written by benchmarks/refit.py.
defaults: [base, _self_]

clock: {timer_ms: 250, labile_ms: 180, non_labile_ms: 40, timer_steps: 11, stage_shape: 9}
timing:
  tempo: {constant: -0.1242, amplitude: 0.0481, small: 0.0308, duration: 0.071, onset: -0.3107, picture: -0.0783, interest: 0.0,
    share: 0.0, speed: -0.1143, scene_speed: -0.1022, astir: 0.1079, still: -0.1718, text: 0.0}
  noise: 0.3153
  skew: 0.353
  steadying: 0.4441
  opening: 0.5357
  spread: 0.1514
  slowing: 0.5201
  cancelling: 0
  reflex_ms: 125
prior:
  amplitude: [-4.6367, -2.2104, -2.8426, -3.7452, -4.1443, -3.1051, -1.285, 0.0]
  spread: 0.3927
  terms:
    long: {amplitude: -0.2642, duration: -0.095, first: -0.3726, onset: -0.0187, picture: -1.1079, scene_speed: -0.2028,
      roaming: -1.2691, flat: -2.6627, constant: 0.5186}
    extreme: {amplitude: -0.125, picture: -0.5001, flat: -1.6056}
    horizontal: {constant: -0.0387}
    cardinal: {constant: 0.3019}
    level: {constant: 0.9184}
    long_horizontal: {constant: -0.0515}
    down: {constant: -0.0994}
    onward: {constant: 0.8053, amplitude: 0.3958, duration: -0.2264, speed: -0.0187}
    in_line: {constant: 0.0499, amplitude: -0.0762}
    ahead: {constant: 0.5054, duration: -0.1649}
    back: {constant: 0.9517}
    long_onward: {constant: 0.2635, amplitude: 0.3562}
    long_in_line: {constant: -0.2298}
return_delay: {reversal_ms: 0.28, return_ms: 64.7033}
kinematics: {base_ms: 23, ms_per_deg: 2.7, scatter_share: 0.04}
pursuit:
  gain: 1
  latency_ms: 150
  slowest_deg_s: 0.7
  grip: {constant: 1, interest: 0, scene_speed: -0.5}
start_spread: 0.1
