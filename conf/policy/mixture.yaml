# A mixture of four densities with no saccade prior. joy.yaml adds fitted numbers to this.
_target_: observer.policies.weighted.WeightedPolicy
fusion: mixture
state_dependent: true
motor_prior: false
anchored: false
wiped_by_cuts: false
weights: {saliency: 0.3, semantics: 0.2, history: 0.4, centre: 0.1}
strengths: {}
modulation:
  saliency: {onset: 0, duration: 0}
  semantics: {onset: 0, duration: 0}
  history: {onset: 0, duration: 0}
spread: {}
states: {}
cues:
  saliency:
    _target_: observer.policies.cues.Layers
    names: [saliency]
    background: 0.1
  semantics:
    _target_: observer.policies.cues.Semantics
  history:
    _target_: observer.policies.cues.Visits
    trace: {_target_: observer.motor.returns.Trace, width_deg: 1.5, decay_ms: 1000, first_lag: 0}
  centre:
    _target_: observer.policies.cues.Centre
    spread: 0.2
