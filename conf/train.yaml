defaults: [command, model, _self_]

steps: 600
seed: 0
out: null              # a fresh folder under runs/ if not given
overwrite: false
