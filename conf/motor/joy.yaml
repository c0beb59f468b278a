# Written by benchmarks/refit.py.
defaults: [independent, _self_]

clock: {median_ms: 258.7422, log_sd: 0.6461}
pursuit: {gain: 0}
