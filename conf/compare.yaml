defaults: [command, _self_]

# A is the candidate and B the humans. A bare fixation table, or a run of `watch`, is the candidate on either side.
split: null # only this split of the humans' stimuli, such as test or [train,dev]
where: null # only these trials, such as condition=informed
by: null # one comparison for each level of these columns of trials.csv or stimuli.csv
cuts: 8 # how many times the viewers are halved for the human-against-human figures
slice_ms: 500 # the time that each map covers for NSS, AUC, CC, SIM and KL; the clip's length gives one static map
seed: 0
report: true # false writes the tables only
out: null # a fresh folder under runs/
overwrite: false
