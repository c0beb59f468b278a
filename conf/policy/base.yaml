# The policy's parts, and where a fit starts. The other files here add fitted numbers to this one.
_target_: observer.policies.weighted.WeightedPolicy
fusion: product        # or mixture
state_dependent: true  # false leaves out the modulation
motor_prior: true
anchored: true         # remembered places move with their things
wiped_by_cuts: true
weights: {saliency: 1, semantics: 0.1, interest: 1, history: 1, centre: 1, movers: 1, onsets: 1.7, reading: 1}
strengths:
  interest: {regions: 1, patches: 1}
  history: {facilitation: 0.3, inhibition: -0.9}
  centre: {middle: 1, ahead: 1}
  movers: {pursued: 1, elsewhere: 0.3}
  onsets: {appearing: 1, entering: 0.3}
  reading: {captions: 1, starting: 0.03, continuing: 0.1, scrolling: 0.03, following: 0.1}
modulation:
  saliency: {scene_speed: 0}
  interest: {onset: 0, edited: 0, scene_speed: 0, appeal: 0}
  history: {edited: 0}
  centre: {onset: 0, edited: 0, scene_speed: 0}
  movers: {appeal: 0, scene_speed: 0}
spread: {interest: 0.15, centre: 0.5}
roaming: {share: 0.2, factor: 0.2, spell_ms: 1000}  # spells in which every weight is scaled down
states: {}
cues:
  saliency:
    _target_: observer.policies.cues.Layers
    names: [saliency]
  semantics:
    _target_: observer.policies.cues.Semantics
  interest:
    _target_: observer.policies.cues.Interest
  history:
    _target_: observer.policies.cues.Returns
    traces:
      facilitation: {_target_: observer.motor.returns.Trace, width_deg: 0.8, decay_ms: 5000}
      inhibition: {_target_: observer.motor.returns.Trace, width_deg: 2.5, decay_ms: 1500}
  centre:
    _target_: observer.policies.cues.Centre
    lead: 0.1
  movers:
    _target_: observer.policies.movers.Movers
  onsets:
    _target_: observer.policies.movers.Onsets
  reading:
    _target_: observer.policies.reading.Reading
