# Written by benchmarks/refit.py.
defaults: [base, _self_]

weights: {saliency: 8.7899, semantics: 0, interest: 0, history: 7.606, centre: 2.0657}
strengths:
  interest: {regions: 1, patches: 1.5}
  history: {facilitation: 0.3269, inhibition: 0.1234}
modulation:
  saliency: {scene_speed: -1.9423}
  interest: {onset: 0.5, edited: 0.35, scene_speed: -0.3, appeal: -0.15}
  history: {picture: 0.261, duration: 0.1876}
  centre: {onset: 1.9256, edited: -0.2373, picture: 0.0542, scene_speed: 0.0914}
spread: {interest: 0.15, centre: 0.4231}
