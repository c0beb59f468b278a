# Written by benchmarks/refit.py.
defaults: [base, _self_]

clock: {timer_ms: 250, labile_ms: 180, non_labile_ms: 40, timer_steps: 11, stage_shape: 9}
timing:
  tempo: {constant: -0.4382, amplitude: 0.0517, small: 0.0416, duration: 0.0384, onset: -0.2268, picture: -0.1951, interest: 0.4239,
    share: -0.2236, speed: -0.1115, scene_speed: -0.0811, astir: 0.1803, still: 0.0304, text: -0.2334}
  noise: 0.3534
  skew: 0.2264
  steadying: 0.3678
  opening: 0.4995
  spread: 0.2173
  slowing: 0.7133
  cancelling: 0
  reflex_ms: 125
prior:
  amplitude: [-4.2531, -2.5952, -2.5976, -2.5147, -1.6375, -0.5622, 0.0, -0.4971]
  spread: 0.4152
  terms:
    long: {amplitude: -0.4291, duration: 0.1188, first: -2.2123, onset: -0.5018, picture: -0.3348, scene_speed: -0.9007,
      roaming: -1.9077, flat: -3.2197, constant: 0.3929}
    extreme: {amplitude: -0.1275, picture: 0.1693, flat: -1.0069}
    horizontal: {constant: 0.1892}
    cardinal: {constant: 0.2485}
    level: {constant: 0.617}
    long_horizontal: {constant: 0.1106}
    down: {constant: 0.0753}
    onward: {constant: 0.7606, amplitude: 0.3295, duration: -0.1957, speed: -0.3783}
    in_line: {constant: 0.0501, amplitude: 0.005}
    ahead: {constant: 0.1752, duration: -0.3006}
    back: {constant: 0.9375}
    long_onward: {constant: 0.1087, amplitude: 0.1603}
    long_in_line: {constant: -0.1848}
return_delay: {reversal_ms: 0.28, return_ms: 58.7467}
kinematics: {base_ms: 23, ms_per_deg: 2.7, scatter_share: 0.04}
pursuit:
  gain: 1
  latency_ms: 150
  slowest_deg_s: 0.7
  grip: {constant: 1}
start_spread: 0.1
