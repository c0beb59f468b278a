defaults: [command, model, _self_]

steps: 350             # for each of four networks, which are then averaged
seed: 0
out: null              # a fresh folder under runs/ if not given
overwrite: false
