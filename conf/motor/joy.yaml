# Written by benchmarks/refit.py.
defaults: [independent, _self_]

clock: {median_ms: 258.8154, log_sd: 0.6457}
pursuit: {gain: 0}
