# @package _global_
# No network and no download: saliency, flow and nameless blobs, with weights fitted for them.
defaults:
  - default@perception
  - override /motor: light
  - override /policy: light
  - _self_

perception:
  prompts: []
  detector: null
  encoder: null
  text: null
  readout: null
  keyframe_ms: 500
