_target_: observer.perception.features.extractor.Extractor
keyframe_ms: 3000      # at most; the networks run sooner when the picture changes, and after each cut
regions: 48            # things kept at each tick
least_score: 0.1       # for a region to be named
least_share: 0         # the same, as a share of its prompt's best score in the shot
precision: auto        # bf16 where the processor has it, else fp32
prompts: [a human face, a person, text, an animal, a ball, a vehicle]
flow:
  _target_: observer.perception.flow.DisFlow
saliency:
  _target_: observer.perception.features.saliency.Saliency
detector:
  _target_: observer.perception.networks.OwlVit
  model: google/owlvit-base-patch32
encoder:
  _target_: observer.perception.networks.PatchEncoder
  model: facebook/dinov2-small
text:
  _target_: observer.perception.features.text.TextFinder
  path: null           # a file from `observer train part=text`; null is the shipped one
readout:
  _target_: observer.perception.features.readout.Readout
  path: null           # a file from `observer train`; null is the shipped one
