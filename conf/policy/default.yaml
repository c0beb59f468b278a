# Written by benchmarks/refit.py.
defaults: [base, _self_]

weights: {saliency: 2.0, semantics: 0.0101, interest: 1.3621, history: 0.2153, centre: 1.0522}
strengths:
  interest: {regions: 1, patches: 1.8767}
  history: {facilitation: 1, inhibition: -0.0462}
modulation:
  saliency: {scene_speed: -0.7}
  interest: {onset: 0.5181, picture: 0.315}
  history: {picture: 0.2545, duration: 0.2095, amplitude: 0.029}
  centre: {onset: 1.7079, picture: -0.0657, scene_speed: 0.1891}
spread: {interest: 0.1592, centre: 0.514}
