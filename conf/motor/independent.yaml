# Durations drawn independently, and no pursuit. joy.yaml adds fitted numbers to this.
_target_: observer.motor.eyes.Motor
clock:
  _target_: observer.motor.independent.Independent
  median_ms: 260
  log_sd: 0.6
timing:
  _target_: observer.motor.eyes.Timing
  interrupted: false
pursuit:
  _target_: observer.motor.pursuit.Pursuit
  gain: 0
