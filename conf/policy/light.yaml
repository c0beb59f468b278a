# Written by benchmarks/refit.py.
defaults: [base, _self_]

weights: {saliency: 8.4186, semantics: 0, interest: 0, history: 3.9525, centre: 1.99, movers: 0.6684, onsets: 1.7, reading: 0}
strengths:
  interest: {regions: 1, patches: 1.5}
  history: {facilitation: 0.7086, inhibition: 0.138}
  movers: {pursued: 1, elsewhere: 0.9209}
  onsets: {appearing: 1, entering: 0.0021}
  reading: {captions: 1, starting: 0.03, continuing: 0.1}
modulation:
  saliency: {scene_speed: -2.0019}
  interest: {onset: 0.5, edited: 0.35, scene_speed: -0.3, appeal: -0.15}
  centre: {onset: 1.9326, edited: -0.721, scene_speed: 0.2365, picture: 0.1581}
  movers: {appeal: 0.3526, scene_speed: -0.2464}
  history: {picture: 0.2689, duration: 0.1984}
spread: {interest: 0.15, centre: 0.4489}
