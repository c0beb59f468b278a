# Written by benchmarks/refit.py.
defaults: [base, _self_]

clock: {timer_ms: 250, labile_ms: 180, non_labile_ms: 40, timer_steps: 11, stage_shape: 9}
timing:
  tempo: {constant: -0.0162, amplitude: 0.0796, small: 0.1473, duration: 0.0912, onset: -0.3259, picture: -0.1059, interest: 0.0,
    share: 0.0, speed: -0.0996, scene_speed: -0.1066, astir: 0.0198, still: -0.2266, text: 0.0}
  noise: 0.2886
  skew: 0.3031
  steadying: 0.5772
  opening: 0.5494
  spread: 0.1472
  slowing: 0.3989
  cancelling: 0
  reflex_ms: 125
prior:
  amplitude: [-2.4, 0.0, -0.6113, -2.045, -3.4944, -4.5982, -6.5021, -9.7232]
  spread: 0.2029
  terms:
    long: {amplitude: 0.1856, duration: 0.0324, first: 0.315, onset: -0.2443, picture: -0.1065, scene_speed: -0.0164,
      roaming: 0, flat: 0}
    extreme: {amplitude: -0.088, picture: 0.0977, flat: 0}
    horizontal: {constant: 0.1355}
    cardinal: {constant: 0.2635}
    level: {constant: 0.7425}
    long_horizontal: {constant: 0.1267}
    down: {constant: -0.0543}
    onward: {constant: 0.1295, amplitude: 0.1132, duration: -0.1363, speed: -0.269}
    in_line: {constant: 0.1517, amplitude: 0.0081}
    ahead: {constant: 0.5301, duration: -0.1643}
    back: {constant: 1.2787}
    long_onward: {constant: -0.1218, amplitude: -0.0869}
    long_in_line: {constant: -0.0975}
return_delay: {reversal_ms: 14.8495, return_ms: 61.6869}
kinematics: {base_ms: 23, ms_per_deg: 2.7, scatter_share: 0.04}
pursuit:
  gain: 1
  latency_ms: 150
  slowest_deg_s: 0.7
  grip: {constant: 1, interest: 0, scene_speed: 0}
start_spread: 0.1
