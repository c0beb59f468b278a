defaults: [command, _self_]

# With no weights, train on a corpus. With weights, score a corpus, or make maps for images and videos.
weights: null          # an earlier result of training
apply: false           # true makes maps for a corpus's files instead of scoring them
split: null            # with weights: the splits to use; scoring takes test, or else whatever was not trained on
where: null            # only trials such as condition=a
encoder: facebook/dinov2-small  # any image model of transformers; the published one is google/mobilenet_v2_1.0_224
pretrained: true       # false starts from random weights; the encoder may then be a model type, such as mobilenet_v2
holdout: images        # viewers is the published 85/15 split, whose validation images are also trained on
epochs: 10
frozen_epochs: 10      # after these, the encoder learns too
batch: 8
learning_rate: 0.001
encoder_learning_rate: 0.00001
blur_deg: 0.7          # the SD of the Gaussian on each fixation in the targets
device: auto           # auto, cpu, cuda or mps
seed: 0
out: null              # null is a fresh folder under runs/
overwrite: false
