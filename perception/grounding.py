"""Other vision-language models, by name, as detectors: `(rgb, prompts) -> Proposals`."""

from functools import cached_property
from typing import Any

import numpy as np

from observer.perception.networks import Network, Proposals, pretrained, tokenised

MOST_PROPOSALS = 400
BY_PROMPT, BY_WORD, GENERATIVE = ("owlvit", "owlv2"), ("grounding-dino", "mm-grounding-dino"), ("idefics3", "smolvlm")
GENERATOR = "AutoModelForImageTextToText"


class Grounding(Network):
    """A vision-language model as a detector: `Grounding(model, revision)(rgb, prompts)` gives `Proposals`.

    `model` is a name on the hub, or a folder. OWL-ViT, OWLv2 and Grounding DINO give boxes. SmolVLM gives none, so each
    of its image tokens becomes a box.
    """

    @cached_property
    def family(self) -> str:
        family = pretrained("AutoConfig", self.model, self.revision).model_type
        if family not in (known := (*BY_PROMPT, *BY_WORD, *GENERATIVE)):
            raise ValueError(f"{self.model} is a {family} model; prompts can be grounded with {', '.join(known)}")
        return family

    @cached_property
    def tokenizer(self) -> Any:
        return pretrained("AutoTokenizer", self.model, self.revision)

    @cached_property
    def processor(self) -> Any:
        return pretrained("AutoProcessor", self.model, self.revision).image_processor

    def __call__(self, rgb: np.ndarray, prompts: tuple[str, ...]) -> Proposals:
        import torch

        with torch.inference_mode():
            boxes, scores = (self._tokens if self.family in GENERATIVE else self._boxes)(rgb, prompts)
        best = np.argsort(-scores.max(1), kind="stable")[:MOST_PROPOSALS]
        return Proposals(boxes[best].astype(np.float32), scores[best].astype(np.float32))

    def _boxes(self, rgb: np.ndarray, prompts: tuple[str, ...]) -> tuple[np.ndarray, np.ndarray]:
        network = self.load("AutoModelForZeroShotObjectDetection")
        pixels = self.processor(rgb, return_tensors="pt").to(network.device, network.dtype)
        if self.family in BY_PROMPT:
            words = tokenised(self.tokenizer, prompts, network)
            words = {name: words[name] for name in ("input_ids", "attention_mask")}
        else:  # one sentence for each prompt
            text = " ".join(f"{prompt.replace('.', ' ').strip().lower()}." for prompt in prompts)
            words, most = self.tokenizer(text, return_tensors="pt"), network.config.max_text_len
            if words["input_ids"].shape[1] > most:
                raise ValueError(f"the prompts are too long: {self.model} reads at most {most - 2} word pieces at once")
        made = network(**pixels, **{name: values.to(network.device) for name, values in words.items()})
        boxes, scores = made.pred_boxes[0].float().cpu().numpy(), made.logits[0].float().sigmoid().cpu().numpy()
        if self.family in BY_WORD:
            stops = np.flatnonzero(words["input_ids"][0].numpy() == self.tokenizer.convert_tokens_to_ids("."))
            spans = zip([0, *stops], stops, strict=False)
            scores = np.stack([scores[:, after + 1 : end].max(1, initial=0) for after, end in spans], 1)
        if self.family == "owlv2":  # it pads the picture to a square, below or to the right
            boxes = boxes * np.tile(max(rgb.shape[:2]) / np.array(rgb.shape[1::-1]), 2)
            inside = (boxes[:, :2] <= 1).all(1)
            boxes, scores = boxes[inside], scores[inside]
        return boxes, scores

    def _tokens(self, rgb: np.ndarray, prompts: tuple[str, ...]) -> tuple[np.ndarray, np.ndarray]:
        """A token's score is the probability that the language model, reading it, gives to a prompt's last word."""
        import torch

        network, read = self.load(GENERATOR), self.tokens(rgb)
        hidden = torch.tensor(read).flatten(0, 1).to(network.device, network.dtype)
        chances = network.lm_head(hidden).float().softmax(-1).cpu().numpy()
        words = [
            self.tokenizer(f" {prompt.split()[-1]}", add_special_tokens=False)["input_ids"][0] for prompt in prompts
        ]
        y, x = (np.indices(read.shape[:2]).reshape(2, -1) + 0.5) / len(read)
        return np.c_[x, y, np.full((len(x), 2), 2 / len(read))], np.sqrt(chances[:, words])

    def _forward(self, rgb: np.ndarray) -> Any:
        """A generative model's state after reading each image token. It holds no prompt, so a memo serves any."""
        import cv2
        import torch

        network = self.load(GENERATOR)
        side, inner = network.config.vision_config.image_size, network.model
        square = cv2.resize(rgb, (side, side), interpolation=cv2.INTER_AREA)
        pixels = self._pixels(square, ((0.5,) * 3, (0.5,) * 3), network)
        tokens = inner.connector(inner.vision_model(pixel_values=pixels).last_hidden_state)
        opening = self.tokenizer("<|im_start|>User:<fake_token_around_image><global-img>", return_tensors="pt")
        start = network.get_input_embeddings()(opening["input_ids"].to(network.device))
        hidden = inner.text_model(inputs_embeds=torch.cat([start, tokens], 1)).last_hidden_state[0, start.shape[1] :]
        return hidden.unflatten(0, (round(len(hidden) ** 0.5), -1))
