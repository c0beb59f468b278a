# Written by benchmarks/refit.py.
defaults: [base, _self_]

weights: {saliency: 1.5, semantics: 0.064, interest: 1.86, history: 2.6442, centre: 1.3121}
strengths:
  interest: {regions: 1, patches: 1.5}
  history: {facilitation: 0.195, inhibition: -0.9}
modulation:
  saliency: {scene_speed: -0.7}
  interest: {onset: 0.5, edited: 0.35, picture: 0.1, scene_speed: -0.3, appeal: -0.15}
  history: {picture: 0.25, duration: 0.2}
  centre: {onset: 1.7, edited: 0.5, picture: -0.2, scene_speed: 0.7}
spread: {interest: 0.12, centre: 0.5826}
