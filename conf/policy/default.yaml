# Written by benchmarks/refit.py.
defaults: [base, _self_]

weights: {saliency: 1.5, semantics: 0.064, interest: 1.86, history: 2.64, centre: 1.31}
strengths:
  interest: {regions: 1, patches: 1.5}
  history: {facilitation: 0.2116, inhibition: -0.9}
modulation:
  saliency: {scene_speed: -0.7}
  interest: {onset: 0.5, edited: 0.35, scene_speed: -0.3, appeal: -0.15}
  centre: {onset: 1.7, edited: 0.5, scene_speed: 0.7}
  history: {edited: -1}
spread: {interest: 0.1106, centre: 0.5763}
