# Written by benchmarks/refit.py.
defaults: [base, _self_]

clock: {timer_ms: 250, labile_ms: 180, non_labile_ms: 40, timer_steps: 11, stage_shape: 9}
timing:
  tempo: {constant: -0.2143, amplitude: 0.081, small: 0.0592, duration: 0.0857, onset: -0.2449, picture: -0.1106, interest: 0.2308,
    share: -0.0054, speed: -0.0693, scene_speed: -0.1999, astir: 0.2802, still: -0.17}
  noise: 0.276
  skew: 0.4
  steadying: 0.25
  opening: 0.35
  spread: 0.1401
  slowing: 0.1
  cancelling: 0.1
prior:
  amplitude: [-5.0357, -2.6356, -2.307, -2.0173, -1.3984, -0.5056, 0.0, -0.7114]
  spread: 0.3852
  terms:
    long: {amplitude: -0.1732, duration: 0.0547, first: -3.6258, onset: 1.5813, picture: -0.1011, scene_speed: -0.988,
      roaming: -1.7}
    extreme: {amplitude: -0.0726, picture: 0.1274}
    horizontal: {constant: 0.2349}
    cardinal: {constant: 0.1854}
    level: {constant: 0.7978}
    long_horizontal: {constant: 0.0299}
    down: {constant: 0.0527}
    onward: {constant: 0.7229, amplitude: 0.058, duration: -0.2014, speed: -0.4428}
    in_line: {constant: 0.0522, amplitude: 0.0486}
    ahead: {constant: 0.5041, duration: -0.1626}
    back: {constant: 0.974}
    long_onward: {constant: -0.1735, amplitude: 0.081}
    long_in_line: {constant: -0.0799}
return_delay: {reversal_ms: 0.28, return_ms: 71.8982}
kinematics: {base_ms: 23, ms_per_deg: 2.7, scatter_share: 0.04}
pursuit:
  gain: 1
  slowest_deg_s: 0.7
  grip: {constant: 0.7, interest: 0.5, scene_speed: -0.5}
start_spread: 0.1
