"""SAM 2.1's picture encoder, which is most of its cost: in int8 on a CPU, and in half precision on a GPU."""

import logging
from collections.abc import Sequence
from copy import deepcopy
from functools import cache
from typing import Any

import cv2
import numpy as np
import torch

from qqstr_ros.perception.exports import Run, exported
from qqstr_ros.perception.hub import IMAGENET, precision_on
from qqstr_ros.perception.replays import replayed

_LOG = logging.getLogger(__name__)
_LEAST_COSINE = 0.95  # between features in reduced precision and in float32


class _ImpreciseError(Exception):
    pass


class _Features(torch.nn.Module):
    """The three maps that the mask decoder takes, from fine to coarse."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.encoder = model.vision_encoder
        self.finest, self.fine = deepcopy(model.mask_decoder.conv_s0), deepcopy(model.mask_decoder.conv_s1)

    def forward(self, pixels: torch.Tensor) -> Sequence[torch.Tensor]:
        finest, fine, coarse = self.encoder(pixels.to(self.fine.weight.dtype)).fpn_hidden_states
        return self.finest(finest), self.fine(fine), coarse


class Encoder:
    """Reduced precision is held against float32 before it is used, and float32 stays if they differ."""

    @torch.no_grad()
    def __init__(self, model: Any, size: int, device: str) -> None:
        self._size, self._device = size, device
        self._mean, self._spread = torch.from_numpy(IMAGENET).to(device)[..., None, None]
        self._run: Run = (exact := _Features(model))
        probe = self._pixels(_probe())

        def check(run: Run) -> None:
            pairs = zip(run(probe), exact(probe), strict=True)
            if not all(torch.cosine_similarity(*pair).mean() > _LEAST_COSINE for pair in pairs):
                raise _ImpreciseError

        try:
            self._run = exported(exact, probe, check, int8=True) if device == "cpu" else _halved(exact, device, check)
            del model.vision_encoder
        except _ImpreciseError:
            _LOG.info("the segmenter encodes in float32, as reduced precision changes its answers")
        self._run = replayed(self._run, device)

    def __call__(self, color: np.ndarray) -> Sequence[torch.Tensor]:
        return self._run(self._pixels(color))

    def _pixels(self, color: np.ndarray) -> torch.Tensor:
        """The picture goes to the device as it is, and is stretched to a square there."""
        pixels = torch.from_numpy(np.ascontiguousarray(color)).to(self._device).permute(2, 0, 1)[None]
        if self._device != "cpu":  # only a CPU resizes bytes, and does so fastest
            pixels = pixels.float()
        square = torch.nn.functional.interpolate(pixels, (self._size,) * 2, mode="bilinear", antialias=True)
        return ((square.flip(1) - self._mean) / self._spread).contiguous()


def _halved(exact: _Features, device: str, check: Any) -> Run:
    halved = deepcopy(exact).to(precision_on(device))
    backbone = halved.encoder.backbone
    backbone._get_pos_embed = cache(backbone._get_pos_embed)  # it is resized for every picture
    check(halved)
    return halved


def _probe() -> np.ndarray:
    """Patches of many colours."""
    patches = np.random.default_rng(0).integers(0, 256, (6, 8, 3), np.uint8)
    return cv2.resize(patches, (640, 480), interpolation=cv2.INTER_NEAREST)
