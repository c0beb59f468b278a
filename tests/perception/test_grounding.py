"""Small networks with random weights, checked against transformers' own post-processing."""

import numpy as np
import pytest

from observer.perception.grounding import Grounding

PROMPTS = ("a red ball", "a face")
WORDS = {"[PAD]": 0, "[UNK]": 1, "a": 2, "red": 3, "ball": 4, "face": 5, "[CLS]": 101, "[SEP]": 102, ".": 1012}
SMALL = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}


@pytest.fixture
def library():
    import torch
    import transformers

    torch.manual_seed(0)
    return transformers


def tokenizer(library):
    vocabulary = {f"w{number}": number for number in range(1013) if number not in WORDS.values()} | WORDS
    return library.BertTokenizer(vocabulary, model_max_length=16)


def saved(folder, network, processor):
    network.eval().save_pretrained(folder)
    processor.save_pretrained(folder)
    detector = Grounding(str(folder))
    detector.device, detector.precision = "cpu", "fp32"
    return detector


def corners_px(boxes, rgb):
    return np.c_[boxes[:, :2] - boxes[:, 2:] / 2, boxes[:, :2] + boxes[:, 2:] / 2] * np.tile(rgb.shape[1::-1], 2)


def test_owlv2s_boxes_allow_for_its_padding(library, tmp_path, discs):
    text, vision = SMALL | {"vocab_size": 1100}, SMALL | {"image_size": 64, "patch_size": 16}
    config = library.Owlv2Config(text_config=text, vision_config=vision, projection_dim=16)
    network = library.Owlv2ForObjectDetection(config)
    for weights in network.box_head.parameters():
        weights.data *= 0.01  # so that boxes stay near their patches
    pictures = library.Owlv2ImageProcessorPil(size={"height": 64, "width": 64})
    processor = library.Owlv2Processor(pictures, tokenizer(library))
    found = saved(tmp_path, network, processor)(rgb := discs(), PROMPTS)
    words = processor.tokenizer(list(PROMPTS), padding="max_length", return_tensors="pt", return_token_type_ids=False)
    made = network(**pictures(rgb, return_tensors="pt"), **words)
    theirs = pictures.post_process_object_detection(made, -1, [rgb.shape[:2]])[0]["boxes"].detach().numpy()
    inside = theirs[(theirs[:, 1] + theirs[:, 3]) / 2 <= 180]
    assert 0 < len(inside) == len(found.boxes) < 16
    assert np.sort(corners_px(found.boxes, rgb), 0) == pytest.approx(np.sort(inside, 0), abs=0.05)


def test_grounding_dinos_words_are_gathered_into_prompts(library, tmp_path, discs):
    stages = {"embed_dim": 8, "depths": [1] * 4, "num_heads": [1] * 4, "window_size": 2, "out_indices": [2, 3, 4]}
    layers = {f"{side}_{key}": n for side in ("encoder", "decoder") for key, n in (("ffn_dim", 16), ("layers", 2))}
    config = library.GroundingDinoConfig(
        backbone_config=library.SwinConfig(**stages),
        text_config=SMALL | {"model_type": "bert", "vocab_size": 1100},
        d_model=32,
        num_queries=6,
        **layers,
    )
    network = library.GroundingDinoForObjectDetection(config)
    pictures = library.GroundingDinoImageProcessorPil(size={"shortest_edge": 72, "longest_edge": 128})
    processor = library.GroundingDinoProcessor(pictures, tokenizer(library))
    found = saved(tmp_path, network, processor)(rgb := discs(), PROMPTS)
    made = network(**processor(images=rgb, text=[list(PROMPTS)], return_tensors="pt"))
    by_word = made.logits[0].sigmoid().detach().numpy()  # [CLS] a red ball . a face . [SEP]
    scores = np.c_[by_word[:, 1:4].max(1), by_word[:, 5:7].max(1)]
    assert np.sort(found.scores, 0) == pytest.approx(np.sort(scores, 0), abs=1e-4)
    assert np.sort(found.boxes, 0) == pytest.approx(np.sort(made.pred_boxes[0].detach().numpy(), 0), abs=1e-4)


def test_a_generative_models_image_tokens_tile_the_picture(library, tmp_path, discs):
    text = SMALL | {"model_type": "llama", "vocab_size": 1100, "pad_token_id": 0}
    vision = SMALL | {"image_size": 64, "patch_size": 8}
    config = library.Idefics3Config(text_config=text, vision_config=vision, scale_factor=2, pad_token_id=0)
    found = saved(tmp_path, library.Idefics3ForConditionalGeneration(config), tokenizer(library))(discs(), PROMPTS)
    assert {tuple(centre) for centre in 8 * found.boxes[:, :2]} == {(x, y) for x in (1, 3, 5, 7) for y in (1, 3, 5, 7)}
    assert found.scores.shape == (16, 2)
    assert found.scores**2 == pytest.approx(1 / 1100, rel=0.5)  # an untrained model has no favourite word


def test_a_model_that_takes_no_prompts_is_refused(library, tmp_path, discs):
    library.ViTConfig().save_pretrained(tmp_path)
    with pytest.raises(ValueError, match="is a vit model"):
        Grounding(str(tmp_path))(discs(), PROMPTS)
