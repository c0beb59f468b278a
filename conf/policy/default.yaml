# Written by benchmarks/refit.py.
defaults: [base, _self_]

weights: {saliency: 2.0748, semantics: 0.0741, interest: 1.8541, history: 5.4644, centre: 1.4574, movers: 0.2026, onsets: 1.7,
  reading: 1}
strengths:
  interest: {regions: 1, patches: 2.076}
  history: {facilitation: 0.1002, inhibition: -0.0349}
  centre: {middle: 1, ahead: 1.045}
  movers: {pursued: 1, elsewhere: 2.2828}
  onsets: {appearing: 1, entering: 0.0148}
  reading: {captions: 1, starting: 0.001, continuing: 0.0105, scrolling: 0.0315, following: 0.0052}
modulation:
  saliency: {scene_speed: -1.0011}
  interest: {onset: 0.1249, edited: 0.3887, scene_speed: -0.269, appeal: -0.5406}
  history: {edited: -0.4762}
  centre: {onset: 1.2351, edited: 0.1553, scene_speed: 0.2018}
  movers: {appeal: 0.0123, scene_speed: -0.0028}
spread: {interest: 0.4196, centre: 0.7666}
roaming: {share: 0.5, factor: 0.4838, spell_ms: 1000}
