defaults: [command, _self_]

slope_range_deg: null # for the log-log slope, such as [0.3,4]; null is the 80th to 99.8th percentile of the steps
max_gap_ms: 200       # fixations further apart in time give no step
keep_blinks: false    # true keeps the wild samples beside each loss, which are the lid and not the eye
replicates: 500       # bootstrap draws for the interval and the goodness of fit
match: auto           # give a simulated corpus the other's rate, noise and loss; true does so to the first, false never
by: null              # also test each value of these columns of trials.csv or stimuli.csv
where: null           # only trials such as condition=a
split: null           # only these splits of stimuli.csv
seed: 0
out: null             # null is a fresh folder under runs/
overwrite: false
