"""Trains the Siamese head, so that two views of one thing lie close, even under partial cover, and two things apart."""

import string
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import nn

from qqstr_ros.perception.appearance.embedding import CROP, FEATURES, Backbone, crops_of
from qqstr_ros.pipeline import Pipeline
from qqstr_ros.scene.detections import APPEARANCE_SIZE
from qqstr_ros.scene.parameters import Parameters
from qqstr_ros.sim.chance import pick
from qqstr_ros.sim.scenes import make_scene
from qqstr_ros.sources import open_source
from qqstr_ros.training.export import export

VIEWS = 5  # of each thing
_SAME, _DIFFERENT = 0.2, 0.7  # the distances asked for, a margin inside the 0.3 and 0.6 that are promised
_RADIUS = 0.6
_MOST_CROPS = 40  # kept of each recorded track


class AppearanceHead(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.projection = nn.Linear(FEATURES, APPEARANCE_SIZE)

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        return _RADIUS * nn.functional.normalize(self.projection(features), dim=-1)


def train(inputs: Sequence[Path], folder: Path, seed: int, scenes: int = 60, steps: int = 3000) -> None:
    """From simulated and painted things, and from the tracks of any recordings."""
    torch.manual_seed(seed)
    rng, backbone = np.random.default_rng(seed), Backbone()
    things = [views for path in inputs for views in _recorded(path)]
    things += [views for number in rng.choice(10000, scenes, replace=False) for views in simulated(int(number))]
    things += [painted(rng) for _ in range(25 * scenes)]
    features = torch.from_numpy(np.array([backbone(disturbed(views, rng)) for views in things]))
    head = AppearanceHead()
    optimizer = torch.optim.AdamW(head.parameters(), weight_decay=0.01)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 2e-2, total_steps=steps)
    for _ in range(steps):
        rows = torch.randperm(len(features))[:128]
        first, second = (head(features[rows, torch.randint(VIEWS, rows.shape)]) for _ in range(2))
        distances = torch.cdist(first, second)
        others = distances[~torch.eye(len(rows), dtype=torch.bool)]
        loss = (distances.diagonal() - _SAME).relu().square().mean() + 1.5 * (
            _DIFFERENT - others
        ).relu().square().mean()
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()
    export(head, features[0], folder / "appearance.onnx")


def _recorded(path: Path) -> Iterator[list[np.ndarray]]:
    parameters = Parameters()
    pipeline = Pipeline(parameters)
    crops: dict[int, list[np.ndarray]] = defaultdict(list)
    for frame in open_source(path, parameters.camera):
        tracks = pipeline.update(frame)
        if frame.color is not None and frame.number % 5 == 0:
            seen = tracks.rows[tracks.rows["detection"] >= 0]
            for number, crop in zip(
                seen["id"], crops_of(frame.color, tracks.evidence.boxes[seen["detection"]]), strict=True
            ):
                crops[number] = [*crops[number][1 - _MOST_CROPS :], crop]
    return (views for views in crops.values() if len(views) >= VIEWS)


def simulated(seed: int) -> list[list[np.ndarray]]:
    """Each object's crops, as the camera sways and hands move it."""
    scene, crops = make_scene("tabletop", seed, (424, 240), 2, roaming=True), defaultdict(list)
    for frame, sights in zip(islice(scene.frames(masks=False), 16), scene.sights, strict=False):
        assert frame.color is not None
        numbers = np.flatnonzero((sights["share"] > 0.5) & (sights["visible"][:, 2:].min(axis=1) > 8))
        for number, crop in zip(numbers, crops_of(frame.color, sights["visible"][numbers]), strict=True):
            crops[number].append(crop)
    return [views for views in crops.values() if len(views) > 1]


def painted(rng: np.random.Generator) -> list[np.ndarray]:
    """Views of a tile with print on it, which the simulator's plain solids lack, turned on changing backgrounds."""
    face, ink = np.full((CROP, CROP, 3), _color(rng), np.uint8), _color(rng)
    for _ in range(rng.integers(4)):
        (x, y), (u, v), kind = rng.integers(0, CROP, 2).tolist(), rng.integers(0, CROP, 2).tolist(), rng.integers(3)
        if kind == 0:
            cv2.putText(face, pick(rng, list(string.ascii_uppercase)), (8 + x // 6, 46 + y // 6), 2, 1.7, ink, 5)
        elif kind == 1:
            cv2.rectangle(face, (x, y), (u, v), _color(rng), pick(rng, (-1, 4)))
        else:
            face[:, np.arange(CROP) % (6 + x // 4) < 3] = ink
    views = []
    for _ in range(VIEWS):
        turn = cv2.getRotationMatrix2D((CROP / 2, CROP / 2), rng.normal(0, 30), rng.uniform(0.8, 1.05))
        views.append(cv2.warpAffine(face, turn, (CROP, CROP), borderValue=_color(rng)))
    return views


def disturbed(views: list[np.ndarray], rng: np.random.Generator) -> np.ndarray:
    """VIEWS of them, cut off at a side or partly covered, blurred, and in another light."""
    crops = []
    for index in rng.choice(len(views), VIEWS, replace=len(views) < VIEWS):
        crop = views[index].copy()
        if rng.random() < 0.3:
            start, end = rng.integers(-10, CROP + 10, (2, 2)).tolist()
            cv2.line(crop, start, end, _color(rng), int(rng.integers(5, 16)))
        box = np.array([0.0, 0, CROP, CROP])
        if rng.random() < 0.4:
            axis, cut = rng.integers(2), rng.uniform(0.1, 0.5) * CROP
            box[axis], box[axis + 2] = cut * rng.integers(2), CROP - cut
        crop = cv2.GaussianBlur(crops_of(crop, box[None])[0], (0, 0), rng.uniform(0.3, 2))
        crop = (
            crop * rng.uniform(0.7, 1.15) * rng.normal(1, 0.03, 3) + rng.uniform(0, 15) + rng.normal(0, 2, crop.shape)
        )
        crops.append(crop.clip(0, 255).astype(np.uint8))
    return np.array(crops)


def _color(rng: np.random.Generator) -> list[int]:
    grey = rng.uniform(30, 240)
    return (grey + rng.uniform(0.1, 1) * (rng.uniform(0, 255, 3) - grey)).astype(int).tolist()
