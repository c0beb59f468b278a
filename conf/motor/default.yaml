# Written by benchmarks/refit.py.
defaults: [base, _self_]

clock: {timer_ms: 250, labile_ms: 180, non_labile_ms: 40, timer_steps: 11, stage_shape: 9}
timing:
  tempo: {constant: -0.18, amplitude: 0.0769, small: 0.1375, duration: 0.0793, onset: -0.2817, picture: -0.1173, interest: 0.2542,
    share: -0.0215, speed: -0.0686, scene_speed: -0.1369, astir: 0.1762, still: -0.0658, text: -0.1826}
  noise: 0.2709
  skew: 0.4
  steadying: 0.25
  opening: 0.35
  spread: 0.1444
  slowing: 0.1
  cancelling: 0.1
  reflex_ms: 125
prior:
  amplitude: [-4.526, -2.1261, -1.723, -1.6293, -0.9801, 0.0, -0.4442, -2.2664]
  spread: 0.5234
  terms:
    long: {amplitude: -0.2716, duration: 0.0848, first: -3.2751, onset: 1.1648, picture: 0.119, scene_speed: -1.4284,
      roaming: -1.7}
    extreme: {amplitude: -0.077, picture: 0.3844}
    horizontal: {constant: 0.296}
    cardinal: {constant: 0.2728}
    level: {constant: 0.5465}
    long_horizontal: {constant: 0.293}
    down: {constant: -0.0112}
    onward: {constant: 0.6472, amplitude: 0.1656, duration: -0.239, speed: -0.4417}
    in_line: {constant: 0.0278, amplitude: 0.0743}
    ahead: {constant: 0.3363, duration: -0.1599}
    back: {constant: 1.2654}
    long_onward: {constant: -0.1866, amplitude: 0.0795}
    long_in_line: {constant: -0.0589}
return_delay: {reversal_ms: 0.3329, return_ms: 69.3845}
kinematics: {base_ms: 23, ms_per_deg: 2.7, scatter_share: 0.04}
pursuit:
  gain: 1
  latency_ms: 150
  slowest_deg_s: 0.7
  grip: {constant: 0.7, interest: 0.5, scene_speed: -0.5}
start_spread: 0.1
