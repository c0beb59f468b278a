# Written by benchmarks/refit.py.
defaults: [base, _self_]

clock: {timer_ms: 250, labile_ms: 180, non_labile_ms: 40, timer_steps: 11, stage_shape: 9}
timing:
  tempo: {constant: -0.1375, amplitude: 0.1559, small: 0.0986, duration: 0.1418, onset: -0.3103, picture: -0.0452, interest: -0.025,
    speed: 0.0592, scene_speed: -0.041}
  noise: 0.001
  spread: 0.1393
  slowing: 0.001
  cancelling: 0.1
prior:
  amplitude: [0.0, -5.3718, -5.5398, -6.2457, -6.6164, -6.7394, -7.5651, -8.8308]
  spread: 0.2592
  terms:
    long: {amplitude: -0.155, duration: 0.1978, onset: 0.2934, picture: -0.3865, interest: 0.8681, scene_speed: -0.3015,
      constant: -0.0811}
    extreme: {amplitude: -0.0834, picture: 0.1166, interest: 0.2237}
    horizontal: {constant: 0.1264}
    cardinal: {constant: 0.1472}
    level: {constant: 0.8843}
    long_horizontal: {constant: 0.0585}
    down: {constant: -0.0406}
    onward: {constant: 0.675, amplitude: 0.247, duration: -0.079, speed: -0.4406}
    in_line: {constant: 0.0232, amplitude: 0.009}
    ahead: {constant: 0.4033, duration: -0.5655}
    back: {constant: 1.0113}
    long_onward: {constant: -0.0004, amplitude: 0.0455}
    long_in_line: {constant: -0.1494}
return_delay: {reversal_ms: 2.6154, return_ms: 79.6458}
kinematics: {base_ms: 23, ms_per_deg: 2.7, scatter_share: 0.04}
pursuit: {gain: 1, slowest_deg_s: 1}
start_spread: 0.08
