# Written by benchmarks/refit.py.
defaults: [mixture, _self_]

weights: {saliency: 0.0279, semantics: 0.1092, history: 0.7193, centre: 0.1436}
modulation:
  saliency: {onset: -1.5291, duration: -0.3818}
  semantics: {onset: 1.0995, duration: -0.2262}
  history: {onset: -2.1845, duration: -0.1226}
