# Written by benchmarks/refit.py.
defaults: [mixture, _self_]

weights: {saliency: 0.0016, semantics: 0.1187, history: 0.72, centre: 0.1597}
modulation:
  saliency: {onset: -0.0283, duration: -0.0124}
  semantics: {onset: 1.367, duration: -0.0139}
  history: {onset: -1.8813, duration: -0.0542}
