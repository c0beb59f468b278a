defaults: [command, model, _self_]

members: 6             # networks trained apart and then averaged
steps: 350             # for each
seed: 0
out: null              # a fresh folder under runs/ if not given
overwrite: false
