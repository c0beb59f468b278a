defaults: [command, _self_]

dimension: 3       # of the delay embedding
tau: 10            # its delay, in samples (in fixations if those are the source)
tau_ms: null       # the delay in ms instead, which means the same at any rate
landmarks: 128     # larger clouds are thinned to this many points, and the error bound is reported
source: auto       # samples, fixations, or a table such as head.csv.gz; auto is samples if there are any
rate_hz: null      # read the samples at this lower rate
window_ms: null    # cut each viewing into windows of this length
keep_blinks: false # true keeps the wild samples beside each loss, which are the lid and not the eye
labels: null       # a table of stimulus, viewer or both, and a label to classify
label: null        # its column of labels; null is `label`, or else the only column of text
by: null           # classify these columns of trials.csv or stimuli.csv instead
sensitivity: true  # when classifying, also vary tau, dimension and the rate
match: auto        # give a simulated corpus the other's rate, noise and loss; true does so to the first, false never
where: null        # only trials such as condition=a
split: null        # only these splits of stimuli.csv
seed: 0
out: null          # null is a fresh folder under runs/
overwrite: false
