# Written by benchmarks/refit.py.
defaults: [base, _self_]

clock: {timer_ms: 250, labile_ms: 180, non_labile_ms: 40, timer_steps: 11, stage_shape: 9}
timing:
  tempo: {constant: 0.1005, amplitude: 0.0514, small: -0.0401, duration: 0.0846, onset: -0.3263, picture: -0.1028, interest: 0.0,
    share: 0.0, speed: -0.108, scene_speed: -0.0872, still: -0.264}
  noise: 0.2998
  skew: 0.4
  steadying: 0.25
  opening: 0.35
  spread: 0.1506
  slowing: 0.1
  cancelling: 0.1
prior:
  amplitude: [-2.4, 0.0, -0.5125, -1.8116, -3.2759, -4.4992, -6.4156, -9.74]
  spread: 0.2059
  terms:
    long: {amplitude: 0.1774, duration: 0.0385, onset: -0.3998, picture: -0.0899, scene_speed: 0.0994}
    extreme: {amplitude: -0.0963, picture: 0.0757}
    horizontal: {constant: 0.175}
    cardinal: {constant: 0.2213}
    level: {constant: 0.7123}
    long_horizontal: {constant: 0.1457}
    down: {constant: -0.0227}
    onward: {constant: 0.0584, amplitude: 0.073, duration: -0.1028, speed: 0.0504}
    in_line: {constant: 0.1437, amplitude: 0.0367}
    ahead: {constant: 0.4276, duration: -0.1335}
    back: {constant: 0.959}
    long_onward: {constant: -0.1224, amplitude: -0.1017}
    long_in_line: {constant: -0.0588}
return_delay: {reversal_ms: 0.8777, return_ms: 45.0394}
kinematics: {base_ms: 23, ms_per_deg: 2.7, scatter_share: 0.04}
pursuit:
  gain: 1
  slowest_deg_s: 0.7
  grip: {constant: 0.7, interest: 0.5, scene_speed: -0.5}
start_spread: 0.1
