# Written by benchmarks/refit.py.
defaults: [base, _self_]

weights: {saliency: 1.5, semantics: 0.064, interest: 1.86, history: 2.64, centre: 1.31, movers: 0.1976, onsets: 1.7, reading: 1}
strengths:
  interest: {regions: 1, patches: 1.5}
  history: {facilitation: 0.3394, inhibition: -0.9}
  movers: {pursued: 1, elsewhere: 0.7749}
  onsets: {appearing: 1, entering: 0.002}
  reading: {captions: 1, starting: 0.0012, continuing: 0.0211}
modulation:
  saliency: {scene_speed: -0.7}
  interest: {onset: 0.5, edited: 0.35, scene_speed: -0.3, appeal: -0.15}
  centre: {onset: 1.7, edited: 0.5, scene_speed: 0.7}
  movers: {appeal: 0.1896, scene_speed: -0.1589}
  history: {edited: -1}
spread: {interest: 0.118, centre: 0.6159}
