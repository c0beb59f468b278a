# Written by benchmarks/refit.py.
defaults: [base, _self_]

weights: {saliency: 0.1136, semantics: 0.0336, interest: 1.154, history: 0.5074, centre: 1.1825}
strengths:
  interest: {regions: 1, patches: 1.6222}
  history: {facilitation: 1, inhibition: -0.303}
modulation:
  saliency: {onset: 0.056}
  interest: {onset: 0.1756, picture: 0.3323, scene_speed: -0.1988}
  history: {picture: 0.2385, duration: 0.2145, amplitude: 0.0531}
  centre: {onset: 1.0064, picture: -0.0312, scene_speed: 0.4354}
spread: {interest: 0.1308, centre: 0.394}
