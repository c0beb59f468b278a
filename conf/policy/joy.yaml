# Written by benchmarks/refit.py.
defaults: [mixture, _self_]

weights: {saliency: 0.0054, semantics: 0.1156, history: 0.7227, centre: 0.1562}
modulation:
  saliency: {onset: -0.3084, duration: -0.1657}
  semantics: {onset: 1.2799, duration: -0.0883}
  history: {onset: -2.1119, duration: -0.0812}
