# Written by benchmarks/refit.py.
defaults: [base, _self_]

weights: {saliency: 2.0, semantics: 0.0439, interest: 1.3328, history: 0.952, centre: 1.0993}
strengths:
  interest: {regions: 1, patches: 1.6029}
  history: {facilitation: 1, inhibition: -0.0056}
modulation:
  saliency: {scene_speed: -0.7}
  interest: {onset: 0.3514, picture: 0.3372, scene_speed: -0.4356}
  history: {picture: 0.2207, duration: 0.2245, amplitude: 0.0189}
  centre: {onset: 1.7031, picture: -0.0742, scene_speed: 0.2075}
spread: {interest: 0.1497, centre: 0.499}
