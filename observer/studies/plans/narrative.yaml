question: When the viewer knows what a character does not, does the model's gaze change as people's does?
baseline: neither knows
# `better` is the direction that knowing is expected to take. A margin is a share of the human effect.
outcomes:
  - {name: dwell_ms, kind: generation, better: higher, margin: 0.5}
  - {name: anticipatory_looks, kind: generation, better: higher, margin: 0.5}
  - {name: time_to_first_ms, kind: generation, better: lower, margin: 0.5, primary: false}
  - {name: revisits, kind: generation, better: higher, margin: 0.5, primary: false}
splits: {fit: null, select: inner, evaluate: null, folds: 6}
rule: {confidence: 0.95, fewest_groups: 5, agreement: 0.5}
settings:
  gains: [0, 0.5, 1, 1.5, 2, 2.5, 3, 4, 5, 6, 8]
  assumed_gain: 3
  relevance: {character: 0.5, object: 1, believed_place: 1, true_place: 1}
  cues: {}
  slowing: 1.15
  participants: 48
  power: 0.8
  repeats: 500
