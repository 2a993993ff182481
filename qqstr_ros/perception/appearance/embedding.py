"""Appearance from a Siamese network: a frozen ResNet18, and a small trained head over its features."""

import cv2
import numpy as np

from qqstr_ros.perception.appearance.color import describe
from qqstr_ros.perception.hub import IMAGENET, choose_device, fetch, require_extra
from qqstr_ros.perception.regions import ELLIPSE
from qqstr_ros.scene.detections import APPEARANCE_SIZE
from qqstr_ros.scene.network import load_network
from qqstr_ros.scene.patches import INNER

CROP = 64  # pixels
FEATURES = 64 + 128 + 256 + 512 + APPEARANCE_SIZE
_BACKBONE = "resnet18.a1_in1k"


def crops_of(color: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """(n, CROP, CROP, 3): each box of a picture, stretched to a square."""
    crops = np.zeros((len(boxes), CROP, CROP, 3), np.uint8)
    for crop, (x, y, w, h) in zip(crops, np.nan_to_num(boxes).clip(-1e6, 1e6), strict=True):
        part = color[max(round(y), 0) : max(round(y + h), 0), max(round(x), 0) : max(round(x + w), 0)]
        if part.size:
            crop[:] = cv2.resize(part, (CROP, CROP), interpolation=cv2.INTER_AREA if w > CROP else cv2.INTER_LINEAR)
    return crops


class Backbone:
    def __init__(self, device: str = "auto") -> None:
        require_extra("the neural appearance")
        import timm

        self._device, weights = choose_device(device), {"file": f"{fetch(f'timm/{_BACKBONE}')}/model.safetensors"}
        model = timm.create_model(
            _BACKBONE, pretrained=True, pretrained_cfg_overlay=weights, features_only=True, out_indices=(1, 2, 3, 4)
        )
        self._model = model.eval().to(self._device)

    def __call__(self, crops: np.ndarray) -> np.ndarray:
        """(n, FEATURES) of BGR crops: each stage's mean over the middle of the crop, and the colour vector."""
        import torch

        pixels = torch.from_numpy((crops[..., ::-1] - IMAGENET[0]) / IMAGENET[1]).permute(0, 3, 1, 2).to(self._device)
        with torch.inference_mode():
            parts = []
            for stage in self._model(pixels):
                rim = stage.shape[-1] // 8
                pooled = stage[..., rim : stage.shape[-2] - rim, rim : stage.shape[-1] - rim].mean(dim=(2, 3))
                parts.append(torch.nn.functional.normalize(pooled.sqrt()).cpu().numpy())
        cells = np.array([cv2.resize(crop, (INNER, INNER), interpolation=cv2.INTER_AREA) for crop in crops])
        return np.concatenate([*parts, describe(cells, np.tile(ELLIPSE, (len(crops), 1, 1)))], axis=1)


class Embedding:
    def __init__(self, device: str, weights: str) -> None:
        self._head, self._backbone = load_network("appearance", weights), Backbone(device)
        self(np.zeros((CROP, CROP, 3), np.uint8), np.array([[0.0, 0, CROP, CROP]]))

    def __call__(self, color: np.ndarray, boxes: np.ndarray) -> np.ndarray:
        if not len(boxes):
            return np.empty((0, APPEARANCE_SIZE), np.float32)
        return self._head(self._backbone(crops_of(color, boxes)))
