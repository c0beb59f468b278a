defaults:
  - _self_
  - motor: default
  - policy: default
  - perception: default
  - preset: default

# The viewer. Groups: preset=default|joy, perception=default|light. Weights: policy.weights.saliency, .semantics,
# .interest, .history and .centre. `--cfg job` shows every setting.
prompts: null          # what the viewer looks for: prompts="a ball" or prompts="[a ball, a dog]"
prompted_weight: 1.5   # the weight of semantics when prompts are given
percept: gated         # gated, full (no constraint) or image (foveate the pixels; slow)
gate:
  steepness: 1.0
  luck_ms: 1000        # how long a viewer's luck with one thing lasts
maps: {}               # precomputed maps: +maps.NAME=FOLDER +policy.weights.NAME=1
                       # a trained heat-map network: +cue=heatmap maps.heatmap.path=FOLDER
params: null           # a params.yaml from `observer fit`
device: auto           # for the networks: auto, cpu, cuda or mps
