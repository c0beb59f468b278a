# Written by benchmarks/refit.py.
defaults: [base, _self_]

weights: {saliency: 9.9891, semantics: 0, interest: 0, history: 2.5789, centre: 1.5196}
strengths:
  interest: {regions: 1, patches: 2}
  history: {facilitation: 1, inhibition: 0.4116}
modulation:
  saliency: {scene_speed: -2.9791}
  interest: {onset: 0, picture: 0, scene_speed: 0}
  history: {picture: 0.296, duration: 0.1859, amplitude: -0.0279}
  centre: {onset: 2.1436, picture: 0.0554, scene_speed: 0.0991}
spread: {interest: 0.15, centre: 0.4178}
