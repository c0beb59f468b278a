# Written by benchmarks/refit.py.
defaults: [base, _self_]

clock: {timer_ms: 250, labile_ms: 180, non_labile_ms: 40, timer_steps: 11, stage_shape: 9}
timing:
  tempo: {constant: -0.1603, amplitude: 0.0585, small: 0.0611, duration: 0.08, onset: -0.29, picture: -0.1568, interest: 0.239,
    speed: -0.1039, scene_speed: -0.0208}
  noise: 0.3508
  spread: 0.1523
  slowing: 0.1
  cancelling: 0.1
prior:
  amplitude: [-2.1495, 0.0, -2.6532, -5.0485, -6.1294, -6.2718, -6.6803, -8.4441]
  spread: 0.3724
  terms:
    long: {amplitude: -0.1201, duration: -0.0262, onset: 0.63, picture: -0.3192, interest: 1.9297, scene_speed: -0.3839,
      constant: 0.2873}
    extreme: {amplitude: -0.116, picture: 0.3694, interest: -0.9473}
    horizontal: {constant: 0.2913}
    cardinal: {constant: 0.141}
    level: {constant: 0.8563}
    long_horizontal: {constant: 0.0571}
    down: {constant: -0.041}
    onward: {constant: 0.5163, amplitude: 0.0911, duration: -0.3261, speed: -0.3305}
    in_line: {constant: 0.0328, amplitude: 0.0265}
    ahead: {constant: 0.6076, duration: 0.2257}
    back: {constant: 0.6643}
    long_onward: {constant: -0.1588, amplitude: 0.0818}
    long_in_line: {constant: -0.0896}
return_delay: {reversal_ms: 0.28, return_ms: 47.0372}
kinematics: {base_ms: 23, ms_per_deg: 2.7, scatter_share: 0.04}
pursuit:
  gain: 1
  slowest_deg_s: 1
  grip: {constant: 0.5, interest: 0.7, scene_speed: -0.5}
start_spread: 0.08
