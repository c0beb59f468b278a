defaults: [command, model, _self_]

split: null            # null is every clip outside the test split, which is scored only when named
where: null            # only some trials, such as where=condition=a
viewers: 32
seed: 0
histories: 3           # gate histories that each predicted density is the mean of
folds: null            # cross-validate: refit without each fold's scene groups and viewers, then score on them
objective: both        # of those refits
report: null           # report.html; null means yes, except in a sweep
out: null              # a fresh folder under runs/ if not given
overwrite: false
