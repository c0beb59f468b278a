# Written by benchmarks/refit_default.py.
defaults: [base, _self_]

clock: {timer_ms: 250, labile_ms: 180, non_labile_ms: 40, timer_steps: 11, stage_shape: 9}
timing:
  tempo: {constant: -0.1839, amplitude: 0.0692, small: 0.0718, duration: 0.0804, onset: -0.2887, picture: -0.1314, interest: 0.287,
    share: -0.0798, speed: -0.0653, scene_speed: -0.1396, astir: 0.1847, still: -0.169, text: -0.1883}
  noise: 0.2672
  skew: 0.4
  steadying: 0.25
  opening: 0.35
  spread: 0.145
  slowing: 0.1
  cancelling: 0.1
  reflex_ms: 125
prior:
  amplitude: [-4.402, -2.002, -1.5863, -1.5348, -0.9838, 0.0, -0.3619, -1.9297]
  spread: 0.5341
  terms:
    long: {amplitude: -0.2424, duration: 0.1126, first: -3.1304, onset: 0.7201, picture: -0.0832, scene_speed: -1.1932,
      roaming: -1.7, flat: -2.6834}
    extreme: {amplitude: -0.0559, picture: 0.2886, flat: -0.9879}
    horizontal: {constant: 0.3268}
    cardinal: {constant: 0.2566}
    level: {constant: 0.6192}
    long_horizontal: {constant: 0.3197}
    down: {constant: -0.0034}
    onward: {constant: 0.6491, amplitude: 0.2216, duration: -0.2238, speed: -0.5497}
    in_line: {constant: 0.048, amplitude: 0.0364}
    ahead: {constant: 0.3636, duration: -0.1546}
    back: {constant: 1.1915}
    long_onward: {constant: -0.1616, amplitude: 0.11}
    long_in_line: {constant: -0.0808}
return_delay: {reversal_ms: 0.28, return_ms: 74.0402}
kinematics: {base_ms: 23, ms_per_deg: 2.7, scatter_share: 0.04}
pursuit:
  gain: 1
  latency_ms: 150
  slowest_deg_s: 0.7
  grip: {constant: 0.7, interest: 0.5, scene_speed: -0.5}
start_spread: 0.1
