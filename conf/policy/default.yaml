# Written by benchmarks/refit.py.
defaults: [base, _self_]

weights: {saliency: 2.9314, semantics: 0.0465, interest: 1.4473, history: 7.1343, centre: 2.2697, movers: 0.0176, onsets: 1.7,
  reading: 1}
strengths:
  interest: {regions: 1, patches: 2.1071}
  history: {facilitation: 0.1213, inhibition: -0.0415}
  centre: {middle: 1, ahead: 1.0554}
  movers: {pursued: 1, elsewhere: 1.998}
  onsets: {appearing: 1, entering: 0.0146}
  reading: {captions: 1, starting: 0.001, continuing: 0.0111, scrolling: 0.001, following: 0.005}
modulation:
  saliency: {scene_speed: -0.9579}
  interest: {onset: 0.1165, edited: 0.2328, scene_speed: -0.2749, appeal: -0.3287}
  history: {edited: -0.4873}
  centre: {onset: 1.2487, edited: -0.1172, scene_speed: 0.4994}
  movers: {appeal: -1.2056, scene_speed: -0.0199}
spread: {interest: 0.4161, centre: 0.5982}
roaming: {share: 0.5259, factor: 0.471, spell_ms: 3723.7121}
