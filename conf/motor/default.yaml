# Written by benchmarks/refit.py.
defaults: [base, _self_]

clock: {timer_ms: 250, labile_ms: 180, non_labile_ms: 40, timer_steps: 11, stage_shape: 9}
timing:
  tempo: {constant: -0.2463, amplitude: 0.0557, small: 0.1098, duration: 0.0811, onset: -0.2344, picture: -0.1473, interest: 0.2189,
    speed: -0.0695, scene_speed: -0.0358}
  noise: 0.3952
  spread: 0.1529
  slowing: 0.399
  cancelling: 0.1
prior:
  amplitude: [-2.1292, 0.0, -1.7785, -3.5628, -4.4723, -4.8783, -5.8917, -8.2005]
  spread: 0.3532
  terms:
    long: {amplitude: -0.1329, duration: -0.0221, onset: 0.4683, picture: -0.2559, interest: 1.6345, scene_speed: -0.5838,
      constant: 0.1546}
    extreme: {amplitude: -0.1195, picture: 0.2529, interest: -0.3849}
    horizontal: {constant: 0.2615}
    cardinal: {constant: 0.1862}
    level: {constant: 0.8899}
    long_horizontal: {constant: 0.0409}
    down: {constant: -0.0611}
    onward: {constant: 0.5118, amplitude: 0.0956, duration: -0.3956, speed: -0.3857}
    in_line: {constant: 0.0086, amplitude: 0.0186}
    ahead: {constant: 0.6512, duration: 0.3464}
    back: {constant: 0.8842}
    long_onward: {constant: -0.1559, amplitude: 0.0783}
    long_in_line: {constant: -0.1059}
return_delay: {reversal_ms: 0.28, return_ms: 46.2037}
kinematics: {base_ms: 23, ms_per_deg: 2.7, scatter_share: 0.04}
pursuit: {gain: 1, slowest_deg_s: 1}
start_spread: 0.08
