# Written by benchmarks/refit.py.
defaults: [base, _self_]

clock: {timer_ms: 250, labile_ms: 180, non_labile_ms: 40, timer_steps: 11, stage_shape: 9}
timing:
  tempo: {constant: -0.0535, amplitude: 0.076, small: 0.0462, duration: 0.0854, onset: -0.3025, picture: -0.1274, interest: 0.153,
    share: -0.0316, speed: -0.0726, scene_speed: -0.0842, still: -0.2624}
  noise: 0.2902
  skew: 0.4
  steadying: 0.25
  opening: 0.35
  spread: 0.1445
  slowing: 0.1
  cancelling: 0.1
prior:
  amplitude: [-2.5994, -0.1994, -0.3905, -0.6411, -0.5385, 0.0, -0.3088, -2.0444]
  spread: 0.4276
  terms:
    long: {amplitude: -0.4727, duration: 0.0038, onset: 2.2682, picture: 0.0237, scene_speed: -0.9645, constant: 0.468}
    extreme: {amplitude: -0.1895, picture: 0.1263}
    horizontal: {constant: 0.2218}
    cardinal: {constant: 0.1714}
    level: {constant: 0.808}
    long_horizontal: {constant: 0.0376}
    down: {constant: -0.0368}
    onward: {constant: 0.7384, amplitude: 0.0255, duration: -0.1645, speed: -0.3523}
    in_line: {constant: 0.0184, amplitude: 0.03}
    ahead: {constant: 0.5294, duration: -0.193}
    back: {constant: 0.8929}
    long_onward: {constant: -0.173, amplitude: 0.0377}
    long_in_line: {constant: -0.107}
return_delay: {reversal_ms: 0.28, return_ms: 61.6499}
kinematics: {base_ms: 23, ms_per_deg: 2.7, scatter_share: 0.04}
pursuit:
  gain: 1
  slowest_deg_s: 0.7
  grip: {constant: 0.7, interest: 0.5, scene_speed: -0.5}
start_spread: 0.1
