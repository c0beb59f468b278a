defaults: [command, model, _self_]

# NAME may also be an earlier study's folder or run.json, which is then run again.
quick: false           # a rehearsal on little data with little fitting; its figures settle nothing
seed: 0
out: null              # a fresh folder under runs/ if not given
overwrite: false
# Below, null is the study's own default, and a key of another study is an error.
plan: null             # a plan file, such as an edited copy of the plan.yaml that a study writes
viewers: null          # simulated on each clip
# protocol, motor, gate and substitution
objective: null        # of each refit: prediction, generation or both (prediction; both in protocol)
generations: null      # of CMA-ES in each refit, unless the objective is prediction (4)
matching_rounds: null  # each time that a refit matches the motor model to people (1)
fit_viewers: null      # at most this many of each clip's people are fitted to; all are scored (12)
histories: null        # gate histories that each predicted density is the mean of (3)
entry: null            # protocol: a policy of your own, such as entry=my_module.MyPolicy
image_fixations: null  # gate: how many go through percept=image, at a network call each (500)
heatmap: null          # substitution: a result of `observer heatmap`, as a saliency model without language
vlm: null              # substitution: another vision-language model, by name or folder
every_ms: null         # substitution: how often every map is renewed (500)
vlm_every_ms: null     # substitution: the same for a slow vlm, which then gets a reference at its own rate
items: null            # narrative: how many scenes to generate when no corpus is given (12)
stories: null          # narrative: the folder of STIMULUS.yaml story files (the corpus's stories/)
where: null            # narrative: only some trials, such as where=condition=a|b
slowing: null          # narrative: true also slows the clock while the viewer knows of a false belief (false)
