# Written by benchmarks/refit.py.
defaults: [base, _self_]

clock: {timer_ms: 250, labile_ms: 180, non_labile_ms: 40, timer_steps: 11, stage_shape: 9}
timing:
  tempo: {constant: 0.0142, amplitude: 0.0437, small: -0.0563, duration: 0.0809, onset: -0.3017, picture: -0.0913, interest: 0.0,
    share: 0.0, speed: -0.0942, scene_speed: -0.1513, astir: 0.1562, still: -0.2108}
  noise: 0.2947
  skew: 0.4
  steadying: 0.25
  opening: 0.35
  spread: 0.1444
  slowing: 0.1
  cancelling: 0.1
prior:
  amplitude: [-2.4, 0.0, -0.5586, -1.8461, -3.2982, -4.544, -6.5246, -9.8751]
  spread: 0.2047
  terms:
    long: {amplitude: 0.1679, duration: 0.0493, first: 0.3826, onset: -0.3354, picture: -0.0548, scene_speed: 0.0965,
      roaming: 0}
    extreme: {amplitude: -0.0796, picture: 0.0792}
    horizontal: {constant: 0.1829}
    cardinal: {constant: 0.2446}
    level: {constant: 0.6521}
    long_horizontal: {constant: 0.1484}
    down: {constant: -0.0177}
    onward: {constant: 0.1028, amplitude: 0.0757, duration: -0.1243, speed: -0.0375}
    in_line: {constant: 0.1459, amplitude: 0.0407}
    ahead: {constant: 0.3918, duration: -0.168}
    back: {constant: 0.9732}
    long_onward: {constant: -0.1295, amplitude: -0.1022}
    long_in_line: {constant: -0.0624}
return_delay: {reversal_ms: 0.28, return_ms: 44.985}
kinematics: {base_ms: 23, ms_per_deg: 2.7, scatter_share: 0.04}
pursuit:
  gain: 1
  slowest_deg_s: 0.7
  grip: {constant: 0.7, interest: 0.5, scene_speed: -0.5}
start_spread: 0.1
