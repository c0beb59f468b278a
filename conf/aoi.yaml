defaults: [command, _self_]

aois: null       # a table of keyframed boxes, or a folder from `watch` to adopt its detections; null is the corpus's own
adopt: label     # detections become one area for each label, or for each track
by: null         # columns of trials.csv or stimuli.csv to summarise by, such as condition
split: null      # only these splits of stimuli.csv
where: null      # only trials such as condition=a
out: null        # null is a fresh folder under runs/
overwrite: false
