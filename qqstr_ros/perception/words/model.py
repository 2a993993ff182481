"""A zero-shot detector whose boxes have embeddings, against which any words can be held later."""

import hashlib
import re
import threading
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
from platformdirs import user_cache_path

from qqstr_ros.perception.hub import choose_device, load_detector, precision_on, require_extra
from qqstr_ros.perception.words.nouns import NOUNS, SCENERY
from qqstr_ros.scene.errors import InputError
from qqstr_ros.scene.facts import Embedding

# Log-odds under all common nouns together at which words still fit.
_LENIENCE = 3.1
_ARTICLE = re.compile(r"^\s*((an?|the|my|our|your|some)\s+)+", re.IGNORECASE)


class Regions(NamedTuple):
    boxes: np.ndarray  # (n, 4) x, y, w, h in pixels
    vectors: np.ndarray  # (n, k): their product with a text's vector is the log-odds that it describes them
    objectness: np.ndarray  # (n,) the model's log-odds that a box holds any of the common nouns
    thingness: np.ndarray  # (n,) the same, less the nouns that are no things to follow

    def logits(self, words: Embedding) -> np.ndarray:
        """The model's own scores."""
        return self.vectors @ words.vector + self.objectness - _LENIENCE


class ZeroShot:
    """It loads when it is first used."""

    def __init__(self, name: str, device: str) -> None:
        require_extra("finding things by words")
        self.name, self._wanted, self._loading = name, device, threading.Lock()

    @property
    def is_loaded(self) -> bool:
        return "_parts" in vars(self)

    def embed(self, words: str) -> Embedding:
        return Embedding(self.name, self._texts([_ARTICLE.sub("", words).casefold()])[0])

    def regions(self, color: np.ndarray) -> Regions:
        import torch

        processor, model = self.load()
        pixels = processor(images=np.ascontiguousarray(color[..., ::-1]), return_tensors="pt")["pixel_values"]
        with torch.inference_mode():
            grid, head = model.image_embedder(pixel_values=pixels.to(model.device, model.dtype))[0], model.class_head
            features = grid.flatten(1, 2)
            directions = torch.nn.functional.normalize(head.dense0(features).float(), dim=-1)
            scales = head.elu(head.logit_scale(features).float()) + 1
            vectors = (torch.cat([directions, head.logit_shift(features).float()], dim=-1) * scales)[0].cpu().numpy()
            boxes = model.box_predictor(features, grid)[0].float().cpu().numpy()
        logits = vectors @ self._nouns.T
        objectness, thingness = (
            np.logaddexp.reduce(it, axis=1) for it in (logits, logits[:, ~np.isin(NOUNS, SCENERY)])
        )
        vectors[:, -1] += _LENIENCE - objectness
        size = [max(color.shape)] * 2 if getattr(processor.image_processor, "do_pad", False) else color.shape[1::-1]
        boxes = np.c_[boxes[:, :2] - boxes[:, 2:] / 2, boxes[:, 2:]] * np.tile(size, 2)
        return Regions(boxes, vectors, objectness, thingness)

    @cached_property
    def _nouns(self) -> np.ndarray:
        """They take seconds on a CPU, so they are kept. One of them tells whether the model is still the same."""
        key = hashlib.sha256(repr((self.name, NOUNS)).encode() + self._texts(NOUNS[:1]).round(1).tobytes()).hexdigest()
        from joblib import Memory

        cached = Memory(user_cache_path("qqstr_ros") / "nouns", verbose=0).cache(_texts_of, ignore=["model"])
        return np.asarray(cached(self, key))

    def _texts(self, texts: list[str]) -> np.ndarray:
        import torch

        processor, model = self.load()
        prompts = [f"a photo of a {text}" for text in texts]
        tokens = processor.tokenizer(prompts, padding="max_length", truncation=True, return_tensors="pt")
        with torch.inference_mode():
            vectors = model.base_model.get_text_features(**tokens.to(model.device)).pooler_output.float()
        return np.c_[torch.nn.functional.normalize(vectors, dim=-1).cpu().numpy(), np.ones(len(texts), np.float32)]

    def load(self) -> tuple[Any, Any]:
        with self._loading:
            return self._parts

    @cached_property
    def _parts(self) -> tuple[Any, Any]:
        device = choose_device(self._wanted)
        processor, model = load_detector(self.name, "ZeroShotObjectDetection")
        if not hasattr(model, "class_head"):
            raise InputError(
                f"model {self.name}: its boxes have no embedding apart from the text; use OWL-ViT or OWLv2"
            )
        return processor, model.to(device, precision_on(device))


def _texts_of(model: ZeroShot, key: str) -> np.ndarray:
    return model._texts(NOUNS)


zero_shot = lru_cache(1)(ZeroShot)
