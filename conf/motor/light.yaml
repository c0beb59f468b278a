# Written by benchmarks/refit.py.
defaults: [base, _self_]

clock: {timer_ms: 250, labile_ms: 180, non_labile_ms: 40, timer_steps: 11, stage_shape: 9}
timing:
  tempo: {constant: -0.1705, amplitude: 0.0749, small: 0.1885, duration: 0.0789, onset: -0.2849, picture: -0.0913, interest: 0.0,
    share: 0.0, speed: -0.0611, scene_speed: -0.1243, astir: 0.0841, still: -0.1656, text: 0.0}
  noise: 0.3023
  skew: 0.3305
  steadying: 0.5237
  opening: 0.5683
  spread: 0.152
  slowing: 0.5661
  cancelling: 0
  reflex_ms: 125
prior:
  amplitude: [-4.1634, -1.7371, -1.9512, -2.6232, -2.7323, -1.4501, 0.0, -0.1841]
  spread: 0.4632
  terms:
    long: {amplitude: -0.21, duration: -0.1157, first: -0.3246, onset: -0.1647, picture: -0.9894, scene_speed: -0.3815,
      roaming: -1.2691, flat: -2.3319, constant: 0.1068}
    extreme: {amplitude: -0.1544, picture: -0.3461, flat: -1.2694}
    horizontal: {constant: 0.0156}
    cardinal: {constant: 0.3947}
    level: {constant: 0.9496}
    long_horizontal: {constant: 0.0313}
    down: {constant: -0.1062}
    onward: {constant: 0.7698, amplitude: 0.4099, duration: -0.2385, speed: -0.0719}
    in_line: {constant: 0.0736, amplitude: -0.0954}
    ahead: {constant: 0.5221, duration: -0.2118}
    back: {constant: 1.1795}
    long_onward: {constant: 0.1986, amplitude: 0.3244}
    long_in_line: {constant: -0.2217}
return_delay: {reversal_ms: 0.28, return_ms: 79.0915}
kinematics: {base_ms: 23, ms_per_deg: 2.7, scatter_share: 0.04}
pursuit:
  gain: 1
  latency_ms: 150
  slowest_deg_s: 0.7
  grip: {constant: 1}
start_spread: 0.1
