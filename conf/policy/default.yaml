# Written by benchmarks/refit.py.
defaults: [base, _self_]

weights: {saliency: 1.5, semantics: 0.0646, interest: 1.645, history: 0.9224, centre: 1.1914}
strengths:
  interest: {regions: 1, patches: 1.5}
  history: {facilitation: 0.0453, inhibition: -0.4}
modulation:
  saliency: {scene_speed: -0.7}
  interest: {onset: 0.5, edited: 0.35, picture: 0.1, scene_speed: -0.3}
  history: {picture: 0.25, duration: 0.2}
  centre: {onset: 1.7, edited: 0.5, picture: -0.2, scene_speed: 0.7}
spread: {interest: 0.1248, centre: 0.5473}
