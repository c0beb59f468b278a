splits: {fit: null, select: inner, evaluate: test}
settings:
  steepness: [0.25, 0.5, 2, 4]
  controls: [none, everything, most_recent, random, random_boxes]
  capacity: 4
  decay_ms: 4000
quick:
  steepness: [0.25]
  controls: [none, random_boxes]
comparisons:
  gating:
    question: Does a viewer with gated evidence predict and resemble people better than one that sees everything?
    baseline: full
    outcomes: &outcomes
      - {name: prediction_bits, kind: prediction, better: higher, over: uniform, margin: 0.005}
      - {name: audience_bits, kind: generation, better: higher, over: the standard centre bias, margin: 0.01}
      - {name: amplitude_error, kind: generation, better: lower, primary: false, margin: 0.02}
      - {name: return_error, kind: generation, better: lower, primary: false, margin: 0.01}
  memory:
    question: Does a selective memory beat each control? Scores are differences from that control.
    baseline: no gain
    outcomes: *outcomes
