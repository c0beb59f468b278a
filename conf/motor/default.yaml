# Written by benchmarks/refit.py.
defaults: [base, _self_]

clock: {timer_ms: 250, labile_ms: 180, non_labile_ms: 40, timer_steps: 11, stage_shape: 9}
timing:
  tempo: {constant: -0.2194, amplitude: 0.0832, small: 0.094, duration: 0.0825, onset: -0.2516, picture: -0.1167, interest: 0.2445,
    share: -0.0444, speed: -0.0662, scene_speed: -0.1937, astir: 0.269, still: -0.1725}
  noise: 0.2777
  skew: 0.4
  steadying: 0.25
  opening: 0.35
  spread: 0.1408
  slowing: 0.1
  cancelling: 0.1
prior:
  amplitude: [-3.4082, -1.0082, -1.044, -1.125, -0.8054, -0.2416, 0.0, -0.8028]
  spread: 0.376
  terms:
    long: {amplitude: -0.1757, duration: 0.0145, first: -3.361, onset: 1.5934, picture: -0.1017, scene_speed: -0.9902,
      roaming: -1.7, constant: 0.5265}
    extreme: {amplitude: -0.063, picture: 0.0701}
    horizontal: {constant: 0.2253}
    cardinal: {constant: 0.1662}
    level: {constant: 0.8346}
    long_horizontal: {constant: 0.037}
    down: {constant: 0.0392}
    onward: {constant: 0.7037, amplitude: 0.0538, duration: -0.1977, speed: -0.4149}
    in_line: {constant: 0.037, amplitude: 0.049}
    ahead: {constant: 0.5304, duration: -0.1859}
    back: {constant: 0.9678}
    long_onward: {constant: -0.1707, amplitude: 0.0719}
    long_in_line: {constant: -0.0854}
return_delay: {reversal_ms: 0.28, return_ms: 78.039}
kinematics: {base_ms: 23, ms_per_deg: 2.7, scatter_share: 0.04}
pursuit:
  gain: 1
  slowest_deg_s: 0.7
  grip: {constant: 0.7, interest: 0.5, scene_speed: -0.5}
start_spread: 0.1
