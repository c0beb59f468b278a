splits: {fit: null, select: inner, evaluate: test}
settings:
  kept_cues: [saliency, history, centre]
  background: 0.25
quick: {}
comparisons:
  worth:
    question: What does each map add to saliency, history and centre?
    baseline: no map
    outcomes: &outcomes
      - {name: prediction_bits, kind: prediction, better: higher, over: uniform, margin: 0.005}
      - {name: audience_bits, kind: generation, better: higher, over: the standard centre bias, margin: 0.01}
      - {name: amplitude_error, kind: generation, better: lower, primary: false, margin: 0.02}
      - {name: return_error, kind: generation, better: lower, primary: false, margin: 0.01}
  substitutes:
    question: Can something else stand in for the prompted vision-language model?
    baseline: prompted VLM
    outcomes: *outcomes
