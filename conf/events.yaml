defaults: [command, _self_]

method: adaptive      # adaptive (follows the noise; tells pursuit from fixation) or ivt (one speed threshold)
threshold_deg_s: null # I-VT's threshold; null is 30
shortest_ms: 40       # shorter foveations are left out
split: null           # only these splits of stimuli.csv
where: null           # only trials such as condition=a
out: null             # the corpus to write; null is a fresh folder under runs/
overwrite: false
