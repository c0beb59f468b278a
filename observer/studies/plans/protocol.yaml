splits: {fit: null, select: inner, evaluate: test}
settings:
  epochs: [1, 2, 4, 8, 16, 32, 64]
  examples: [200, 800, 3200]
  factors: [0.5, 2]
quick:
  epochs: [1, 4]
  examples: [30]
  factors: [0.5]
comparisons:
  entries:
    question: How does each entry compare with the viewer, refitted to this corpus?
    baseline: viewer
    outcomes: &outcomes
      - {name: prediction_bits, kind: prediction, better: higher, over: uniform, margin: 0.005}
      - {name: audience_bits, kind: generation, better: higher, over: the standard centre bias, margin: 0.01}
      - {name: amplitude_error, kind: generation, better: lower, primary: false, margin: 0.02}
      - {name: return_error, kind: generation, better: lower, primary: false, margin: 0.01}
  changes:
    question: What do small changes to the viewer do? The examples above are drawn from these.
    baseline: viewer
    outcomes: *outcomes
  flexibility:
    question: Do state-dependent weights predict better than fixed ones? Scores are differences from fixed weights fitted on the same examples.
    baseline: no gain
    outcomes:
      - {name: prediction_bits, kind: prediction, better: higher, over: uniform, margin: 0.005}
