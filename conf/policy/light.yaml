# Written by benchmarks/refit.py.
defaults: [base, _self_]

weights: {saliency: 7.9888, semantics: 0, interest: 0, history: 2.2717, centre: 1.4995}
strengths:
  interest: {regions: 1, patches: 2}
  history: {facilitation: 1, inhibition: 0.4114}
modulation:
  saliency: {scene_speed: -2.9959}
  interest: {onset: 0, picture: 0}
  history: {picture: 0.2952, duration: 0.1864, amplitude: -0.029}
  centre: {onset: 2.173, picture: 0.0546, scene_speed: 0.1022}
spread: {interest: 0.15, centre: 0.3789}
