# Written by benchmarks/refit.py.
defaults: [base, _self_]

clock: {timer_ms: 250, labile_ms: 180, non_labile_ms: 40, timer_steps: 11, stage_shape: 9}
timing:
  tempo: {constant: -0.1261, amplitude: 0.0358, small: -0.0052, duration: 0.0721, onset: -0.2668, picture: -0.093, interest: 0.0,
    share: 0.0, speed: -0.1045, scene_speed: -0.1259, astir: 0.1187, still: -0.1625, text: 0.0}
  noise: 0.3368
  skew: 0.4
  steadying: 0.25
  opening: 0.35
  spread: 0.1571
  slowing: 0.4996
  cancelling: 0.1
  reflex_ms: 125
prior:
  amplitude: [-2.7678, 0.0, -0.6658, -1.8492, -2.8331, -3.0341, -3.3437, -4.9104]
  spread: 0.3481
  terms:
    long: {amplitude: -0.1807, duration: -0.0673, first: -0.2759, onset: 0.2431, picture: -0.3942, scene_speed: -0.5679,
      roaming: -1.3517, constant: 0.9123}
    extreme: {amplitude: -0.1268, picture: -0.0492}
    horizontal: {constant: 0.0851}
    cardinal: {constant: 0.3024}
    level: {constant: 0.8525}
    long_horizontal: {constant: 0.0756}
    down: {constant: -0.0847}
    onward: {constant: 0.5686, amplitude: 0.198, duration: -0.2241, speed: -0.266}
    in_line: {constant: 0.0404, amplitude: -0.0321}
    ahead: {constant: 0.6392, duration: -0.2061}
    back: {constant: 1.0643}
    long_onward: {constant: -0.0346, amplitude: 0.1365}
    long_in_line: {constant: -0.1286}
return_delay: {reversal_ms: 0.28, return_ms: 47.3804}
kinematics: {base_ms: 23, ms_per_deg: 2.7, scatter_share: 0.04}
pursuit:
  gain: 1
  latency_ms: 150
  slowest_deg_s: 0.7
  grip: {constant: 1, interest: 0.5, scene_speed: -0.7}
start_spread: 0.1
