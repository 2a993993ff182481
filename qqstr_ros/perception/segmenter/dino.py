"""DINOv2, which describes each patch of a crop."""

from typing import Any

import numpy as np
import torch
from transformers import AutoModel

from qqstr_ros.perception.hub import IMAGENET, fetch, precision_on
from qqstr_ros.perception.replays import replayed


class Dino:
    def __init__(self, device: str) -> None:
        self._precision = precision_on(device)
        attention = "eager" if device == "cpu" else "sdpa"
        model: Any = AutoModel.from_pretrained(fetch("facebook/dinov2-small"), attn_implementation=attention)
        self._model = model.eval().to(device, self._precision)
        self._tokens = replayed(lambda pixels: [self._model(pixels.to(self._precision)).last_hidden_state], device)

    def patches(self, crops: np.ndarray) -> np.ndarray:
        """(n, rows, columns, channels) of length 1, for square BGR crops whose side is a multiple of 14."""
        pixels = torch.from_numpy((crops[..., ::-1] - IMAGENET[0]) / IMAGENET[1]).permute(0, 3, 1, 2)
        with torch.inference_mode():
            tokens = self._tokens(pixels)[0][:, 1:].float()
        side = crops.shape[1] // self._model.config.patch_size
        return torch.nn.functional.normalize(tokens, dim=2).cpu().numpy().reshape(len(crops), side, side, -1)
