splits: {fit: null, select: inner, evaluate: test}
settings:
  parts: [crisp, pace coupling, saccade prior, direction terms, return delay, pursuit]
  mechanisms:
    [saliency, semantics, interest, history, centre, state-dependent weights, story state, story state over its shuffle, memory]
quick:
  parts: [crisp]
  mechanisms: [history]
comparisons:
  regime:
    question: Does the coupled motor model behave more like people than independent durations with no saccade prior?
    baseline: independent
    outcomes: &behaviour
      - {name: duration_error, kind: generation, better: lower, margin: 0.02}
      - {name: amplitude_error, kind: generation, better: lower, margin: 0.02}
      - {name: joint_error, kind: generation, better: lower, margin: 0.02}
      - {name: return_error, kind: generation, better: lower, margin: 0.01}
      - {name: dispersion_error, kind: generation, better: lower, margin: 0.02}
      - {name: audience_bits, kind: generation, better: higher, over: the standard centre bias, primary: false, margin: 0.01}
      - {name: prediction_bits, kind: prediction, better: higher, over: uniform, primary: false, margin: 0.005}
  parts:
    question: What is lost when one motor part is removed and the rest refitted?
    baseline: coupled
    outcomes: *behaviour
  coupled:
    question: What does each guidance mechanism add in the coupled regime? Scores are differences from the viewer without it.
    baseline: no gain
    outcomes: &guidance
      - {name: prediction_bits, kind: prediction, better: higher, over: uniform, margin: 0.005}
      - {name: audience_bits, kind: generation, better: higher, over: the standard centre bias, margin: 0.01}
  independent:
    question: What does each guidance mechanism add in the independent regime? Scores are differences from the viewer without it.
    baseline: no gain
    outcomes: *guidance
  masking:
    question: Is a mechanism worth more in the coupled regime? Scores are its gain there, less its gain in the independent regime.
    baseline: equal gains
    outcomes: *guidance
