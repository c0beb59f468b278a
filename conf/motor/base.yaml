# The motor model's parts, at their published values. The other files here add fitted numbers to this one.
_target_: observer.motor.eyes.Motor
clock:
  _target_: observer.motor.crisp.Crisp
  timer_ms: 250
  labile_ms: 180
  non_labile_ms: 40
  timer_steps: 11
  stage_shape: 9
timing:
  _target_: observer.motor.eyes.Timing
  tempo: {constant: 0, amplitude: 0, small: 0, duration: 0, onset: 0, picture: 0, interest: 0, share: 0, speed: 0,
    scene_speed: 0, astir: 0, still: 0, text: 0}
  noise: 0.2
  skew: 0.4
  steadying: 0.25
  opening: 0.35
  spread: 0.1
  slowing: 0.1
  cancelling: 0
  jolted_by_cuts: true
  interrupted: true
  reflex_ms: 125
prior:
  _target_: observer.motor.prior.SaccadePrior
  amplitude: [-2.5, -0.1, 0, -0.9, -1.7, -2.3, -3.2, -4.3]
  spread: 0.15
  terms:
    long: {amplitude: 0, duration: 0, first: 0, onset: 0, picture: 0, scene_speed: 0, roaming: 0, flat: 0}
    extreme: {amplitude: 0, picture: 0, flat: 0}
    horizontal: {constant: 0}
    cardinal: {constant: 0}
    level: {constant: 0}
    long_horizontal: {constant: 0}
    down: {constant: 0}
    onward: {constant: 0, amplitude: 0, duration: 0, speed: 0}
    in_line: {constant: 0, amplitude: 0}
    ahead: {constant: 0, duration: 0}
    back: {constant: 0}
    long_onward: {constant: 0, amplitude: 0}
    long_in_line: {constant: 0}
return_delay:
  _target_: observer.motor.returns.ReturnDelay
  reversal_ms: 20
  return_ms: 10
kinematics:
  _target_: observer.motor.kinematics.Kinematics
  base_ms: 23
  ms_per_deg: 2.7
  scatter_share: 0.04
pursuit:
  _target_: observer.motor.pursuit.Pursuit
  gain: 1
  latency_ms: 150
  slowest_deg_s: 0.7
  grip: {constant: 1, interest: 0, scene_speed: 0}
start_spread: 0.1
