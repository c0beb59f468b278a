# Written by benchmarks/refit.py.
defaults: [base, _self_]

weights: {saliency: 9.7185, semantics: 0, interest: 0, history: 9.1414, centre: 3.5222, movers: 0.2731, onsets: 1.7, reading: 0}
strengths:
  interest: {regions: 1, patches: 1}
  history: {facilitation: 0.2663, inhibition: 0.1672}
  centre: {middle: 1, ahead: 1.0986}
  movers: {pursued: 1, elsewhere: 0.5933}
  onsets: {appearing: 1, entering: 0.0036}
  reading: {captions: 1, starting: 0.03, continuing: 0.1, scrolling: 0.03, following: 0.1}
modulation:
  saliency: {scene_speed: -2.186}
  interest: {onset: 0, edited: 0, scene_speed: 0, appeal: 0}
  history: {edited: -0.8806}
  centre: {onset: 1.4458, edited: -0.0816, scene_speed: 0.3686}
  movers: {appeal: 0.1699, scene_speed: -0.1632}
spread: {interest: 0.15, centre: 0.377}
roaming: {share: 0.2193, factor: 0.1499, spell_ms: 1000}
