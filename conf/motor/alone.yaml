# Written by benchmarks/refit.py.
defaults: [base, _self_]

clock: {timer_ms: 250, labile_ms: 180, non_labile_ms: 40, timer_steps: 11, stage_shape: 9}
timing:
  tempo: {constant: 0.0459, amplitude: 0.0307, small: -0.0345, duration: 0.0865, onset: -0.2767, picture: -0.0852, interest: 0.0,
    share: 0.0, speed: -0.0949, scene_speed: -0.1324, astir: 0.0849, still: -0.2194, text: 0.0}
  noise: 0.2843
  skew: 0.4
  steadying: 0.25
  opening: 0.35
  spread: 0.1465
  slowing: 0.1
  cancelling: 0.1
  reflex_ms: 125
prior:
  amplitude: [-2.4, 0.0, -0.5488, -1.9432, -3.3924, -4.5595, -6.4718, -9.6777]
  spread: 0.2055
  terms:
    long: {amplitude: 0.1798, duration: 0.0326, first: 0.3121, onset: -0.2045, picture: -0.0854, scene_speed: 0.051, roaming: 0}
    extreme: {amplitude: -0.0841, picture: 0.0606}
    horizontal: {constant: 0.1545}
    cardinal: {constant: 0.2566}
    level: {constant: 0.7221}
    long_horizontal: {constant: 0.1346}
    down: {constant: -0.0315}
    onward: {constant: 0.0833, amplitude: 0.0916, duration: -0.1588, speed: -0.0537}
    in_line: {constant: 0.1667, amplitude: 0.0215}
    ahead: {constant: 0.4597, duration: -0.1438}
    back: {constant: 1.101}
    long_onward: {constant: -0.1239, amplitude: -0.091}
    long_in_line: {constant: -0.0839}
return_delay: {reversal_ms: 0.28, return_ms: 45.1361}
kinematics: {base_ms: 23, ms_per_deg: 2.7, scatter_share: 0.04}
pursuit:
  gain: 1
  latency_ms: 150
  slowest_deg_s: 0.7
  grip: {constant: 0.7, interest: 0.5, scene_speed: -0.5}
start_spread: 0.1
