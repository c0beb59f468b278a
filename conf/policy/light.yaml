# Written by benchmarks/refit.py.
defaults: [base, _self_]

weights: {saliency: 8.0348, semantics: 0, interest: 0, history: 6.0162, centre: 1.3874}
strengths:
  interest: {regions: 1, patches: 1.5}
  history: {facilitation: 0.4451, inhibition: 0.1439}
modulation:
  saliency: {scene_speed: -2.9351}
  interest: {onset: 0.5, edited: 0.35, picture: 0.1, scene_speed: -0.3}
  history: {picture: 0.2706, duration: 0.1937}
  centre: {onset: 1.876, edited: -0.1365, picture: 0.0646, scene_speed: 0.1836}
spread: {interest: 0.15, centre: 0.4443}
