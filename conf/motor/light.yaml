# Written by benchmarks/refit.py.
defaults: [base, _self_]

clock: {timer_ms: 250, labile_ms: 180, non_labile_ms: 40, timer_steps: 11, stage_shape: 9}
timing:
  tempo: {constant: -0.1433, amplitude: 0.0376, small: -0.026, duration: 0.0658, onset: -0.292, picture: -0.0882, interest: 0.0,
    share: 0.0, speed: -0.0938, scene_speed: -0.143, astir: 0.1672, still: -0.1418}
  noise: 0.3419
  skew: 0.4
  steadying: 0.25
  opening: 0.35
  spread: 0.1509
  slowing: 0.4871
  cancelling: 0.1
prior:
  amplitude: [-2.8112, 0.0, -0.6984, -1.7467, -2.7121, -2.941, -3.1799, -4.3752]
  spread: 0.3202
  terms:
    long: {amplitude: -0.1936, duration: -0.0369, first: -0.3798, onset: 0.1111, picture: -0.4526, scene_speed: -0.5969,
      roaming: -1.4284, constant: 1.1016}
    extreme: {amplitude: -0.1029, picture: -0.1513}
    horizontal: {constant: 0.0831}
    cardinal: {constant: 0.2784}
    level: {constant: 0.8026}
    long_horizontal: {constant: 0.0371}
    down: {constant: -0.0927}
    onward: {constant: 0.6155, amplitude: 0.1517, duration: -0.1642, speed: -0.227}
    in_line: {constant: 0.0822, amplitude: 0.0001}
    ahead: {constant: 0.4477, duration: -0.2229}
    back: {constant: 0.7277}
    long_onward: {constant: -0.0252, amplitude: 0.1295}
    long_in_line: {constant: -0.1044}
return_delay: {reversal_ms: 0.3649, return_ms: 45.6604}
kinematics: {base_ms: 23, ms_per_deg: 2.7, scatter_share: 0.04}
pursuit:
  gain: 1
  slowest_deg_s: 0.7
  grip: {constant: 1, interest: 0.5, scene_speed: -0.7}
start_spread: 0.1
