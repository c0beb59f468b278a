# Written by benchmarks/refit.py.
defaults: [base, _self_]

clock: {timer_ms: 250, labile_ms: 180, non_labile_ms: 40, timer_steps: 11, stage_shape: 9}
timing:
  tempo: {constant: -0.0505, amplitude: 0.0359, small: -0.069, duration: 0.0713, onset: -0.3062, picture: -0.098, interest: 0.0,
    share: 0.0, speed: -0.0998, scene_speed: -0.0814, still: -0.2243}
  noise: 0.3328
  skew: 0.4
  steadying: 0.25
  opening: 0.35
  spread: 0.1525
  slowing: 0.4383
  cancelling: 0.1
prior:
  amplitude: [-2.3222, 0.0, -0.6741, -1.7449, -2.8007, -3.3021, -4.0484, -5.988]
  spread: 0.3316
  terms:
    long: {amplitude: -0.2593, duration: -0.016, onset: 0.4644, picture: -0.2285, scene_speed: -0.4603, constant: 0.6467}
    extreme: {amplitude: -0.0867, picture: -0.0745}
    horizontal: {constant: 0.1008}
    cardinal: {constant: 0.2673}
    level: {constant: 0.8264}
    long_horizontal: {constant: 0.0426}
    down: {constant: -0.1003}
    onward: {constant: 0.4964, amplitude: 0.0834, duration: -0.1872, speed: -0.1129}
    in_line: {constant: 0.0482, amplitude: 0.0246}
    ahead: {constant: 0.506, duration: -0.1364}
    back: {constant: 0.7828}
    long_onward: {constant: -0.114, amplitude: 0.1009}
    long_in_line: {constant: -0.0725}
return_delay: {reversal_ms: 0.28, return_ms: 38.4264}
kinematics: {base_ms: 23, ms_per_deg: 2.7, scatter_share: 0.04}
pursuit:
  gain: 1
  slowest_deg_s: 0.7
  grip: {constant: 1, interest: 0.5, scene_speed: -0.7}
start_spread: 0.1
