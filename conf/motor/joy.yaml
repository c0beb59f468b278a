# Written by benchmarks/refit.py.
defaults: [independent, _self_]

clock: {median_ms: 258.6463, log_sd: 0.6454}
pursuit: {gain: 0}
