# Written by benchmarks/refit.py.
defaults: [base, _self_]

clock: {timer_ms: 250, labile_ms: 180, non_labile_ms: 40, timer_steps: 11, stage_shape: 9}
timing:
  tempo: {constant: -0.4825, amplitude: 0.0528, small: 0.0149, duration: 0.0335, onset: -0.2083, picture: -0.1887, interest: 0.4562,
    share: -0.197, speed: -0.0843, scene_speed: -0.1387, astir: 0.236, still: 0.0258, text: -0.2194}
  noise: 0.3474
  skew: 0.27
  steadying: 0.3586
  opening: 0.555
  spread: 0.213
  slowing: 0.7231
  cancelling: 0
  reflex_ms: 125
prior:
  amplitude: [-4.4921, -2.7226, -2.5814, -2.1792, -1.1512, -0.1151, 0.0, -0.8487]
  spread: 0.3501
  terms:
    long: {amplitude: -0.4811, duration: 0.1611, first: -2.8484, onset: -0.2143, picture: -0.1017, scene_speed: -1.0508,
      roaming: -1.8663, flat: -3.3799, constant: 0.2787}
    extreme: {amplitude: -0.1056, picture: 0.2317, flat: -0.9669}
    horizontal: {constant: 0.3401}
    cardinal: {constant: 0.2692}
    level: {constant: 0.5519}
    long_horizontal: {constant: 0.228}
    down: {constant: 0.0826}
    onward: {constant: 0.7834, amplitude: 0.2843, duration: -0.2249, speed: -0.6197}
    in_line: {constant: 0.0386, amplitude: 0.0286}
    ahead: {constant: 0.1581, duration: -0.2862}
    back: {constant: 0.924}
    long_onward: {constant: 0.0052, amplitude: 0.1653}
    long_in_line: {constant: -0.1933}
return_delay: {reversal_ms: 0.28, return_ms: 62.2499}
kinematics: {base_ms: 23, ms_per_deg: 2.7, scatter_share: 0.04}
pursuit:
  gain: 1
  latency_ms: 150
  slowest_deg_s: 0.7
  grip: {constant: 1, interest: -0.5, scene_speed: -1.0}
start_spread: 0.1
