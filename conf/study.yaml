defaults: [command, model, _self_]

# NAME may also be an earlier study's folder or run.json, which is then run again.
quick: false           # a rehearsal on little data with little fitting; its figures settle nothing
seed: 0
out: null              # a fresh folder under runs/ if not given
overwrite: false
# Below, null is the study's own default, and a key of another study is an error.
plan: null             # a plan file, such as an edited copy of the plan.yaml that a study writes
viewers: null          # simulated on each clip
