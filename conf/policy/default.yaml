# Written by benchmarks/refit_default.py.
defaults: [base, _self_]

weights: {saliency: 1.5, semantics: 0.064, interest: 1.86, history: 2.64, centre: 1.31, movers: 0.4961, onsets: 1.7, reading: 1}
strengths:
  interest: {regions: 1, patches: 1.5}
  history: {facilitation: 0.3496, inhibition: -0.9}
  centre: {middle: 1, ahead: 1.8}
  movers: {pursued: 1, elsewhere: 0.7208}
  onsets: {appearing: 1, entering: 0.0024}
  reading: {captions: 1, starting: 0.001, continuing: 0.0229, scrolling: 0.0352, following: 0.0079}
modulation:
  saliency: {scene_speed: -0.7}
  interest: {onset: 0.5, edited: 0.35, scene_speed: -0.3, appeal: -0.15}
  history: {edited: -1}
  centre: {onset: 1.7, edited: 0.5, scene_speed: 0.7}
  movers: {appeal: 2.896, scene_speed: -1.0916}
spread: {interest: 0.1038, centre: 0.6215}
roaming: {share: 0.2, factor: 0.2, spell_ms: 1000}
