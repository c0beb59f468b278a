# @package _global_
# A trained heat-map network as a gated cue: +cue=heatmap maps.heatmap.path=FOLDER
maps:
  heatmap:
    _target_: observer.perception.heatmap.HeatmapCue
    path: null         # a result of `observer heatmap`
    every_ms: 500
    device: ${device}
policy:
  weights:
    heatmap: 1
