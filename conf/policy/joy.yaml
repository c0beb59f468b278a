# Written by benchmarks/refit.py.
defaults: [mixture, _self_]

weights: {saliency: 0.0011, semantics: 0.1283, history: 0.7076, centre: 0.163}
modulation:
  saliency: {onset: -0.0775, duration: 0.0307}
  semantics: {onset: 1.012, duration: -0.0696}
  history: {onset: -1.336, duration: -0.0511}
