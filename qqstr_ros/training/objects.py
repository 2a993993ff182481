"""Trains the judge of SAM's masks: is this one a whole object, or a part, a heap, or a bit of table?"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import nn

from qqstr_ros.perception.geometry.planes import PlaneFinder, Surfaces
from qqstr_ros.perception.hub import require_extra
from qqstr_ros.perception.segmenter.candidates import FEATURES, Candidate, Terrain, candidates_at, describe
from qqstr_ros.perception.segmenter.keyframe import Keyframe
from qqstr_ros.perception.segmenter.models import Models
from qqstr_ros.perception.segmenter.outlines import Outlines, overlap
from qqstr_ros.perception.view import View
from qqstr_ros.scene.errors import InputError
from qqstr_ros.scene.frame import Frame
from qqstr_ros.scene.parameters.perception import DetectorParameters
from qqstr_ros.scene.tracks import Role
from qqstr_ros.sim.scenes import make_scene
from qqstr_ros.sources import open_source
from qqstr_ros.training.export import export
from qqstr_ros.training.fitting import fit

_RIGHT = 0.55, 0.8  # overlaps with a true mask between which a candidate comes to count as that object
_JITTER = 0.06  # of every feature, so that none is trusted to the simulator's precision


class ObjectNetwork(nn.Sequential):
    def __init__(self) -> None:
        super().__init__(nn.Linear(FEATURES, 48), nn.SiLU(), nn.Linear(48, 24), nn.SiLU(), nn.Linear(24, 1))


def train(inputs: Sequence[Path], folder: Path, seed: int, scenes: int = 400, steps: int = 6000) -> None:
    """From the simulator, and from a frame a second of any recordings that have a mask for every object."""
    require_extra("training the judge of masks")
    rng, models = np.random.default_rng(seed), Models(DetectorParameters())
    frames = [_recorded(path) for path in inputs]
    frames.append(simulated(number) for number in rng.choice(10000, scenes, replace=False).tolist())
    examples = [example(*survey(models, frame)) for source in frames for frame in source]
    features, targets = (np.concatenate(part) for part in zip(*examples, strict=True))
    network = fitted(features, targets, seed, steps)
    export(network, torch.zeros(1, FEATURES), folder / "objects.onnx")


def fitted(features: np.ndarray, targets: np.ndarray, seed: int, steps: int) -> ObjectNetwork:
    torch.manual_seed(seed)
    network = ObjectNetwork()

    def loss(rows: torch.Tensor, right: torch.Tensor) -> torch.Tensor:
        logits = network(rows + _JITTER * torch.randn_like(rows))[:, 0]
        return nn.functional.binary_cross_entropy_with_logits(logits, right)

    fit(network, loss, (features, targets), steps, 1e-2, 0.05)
    return network


def simulated(seed: int) -> Frame:
    """Mostly still lifes, and moments of stories with their hands. One in five has no depth."""
    rng = np.random.default_rng(seed)
    scene = make_scene(
        "clutter" if seed % 4 else "tabletop", seed // (1 if seed % 4 else 4), (640, 480), 4, hard=seed % 8 > 0
    )
    whole_arms = [
        replace(body, id=scene.bodies[index - 1].id) if body.role == Role.AGENT and not body.id else body
        for index, body in enumerate(scene.bodies)
    ]
    (frame,) = replace(scene, bodies=whole_arms).pictures([int(rng.integers(scene.length))], True, seed % 16 > 0)
    assert frame.depth is not None
    if rng.random() < 0.4:  # a camera's range ends
        frame.depth[frame.depth > np.percentile(frame.depth, rng.uniform(70, 95))] = 0
    return replace(frame, depth=None) if rng.random() < 0.2 else frame


def _recorded(path: Path) -> Iterator[Frame]:
    with open_source(path) as source:
        for frame in source:
            if frame.mask is None or frame.color is None:
                raise InputError(f"{path}: learning what an object is needs colour pictures with masks")
            if (frame.number - 1) % max(round(source.fps), 1) == 0:
                yield frame


def survey(models: Models, frame: Frame) -> tuple[list[Candidate], Terrain]:
    view = View(frame)
    surfaces = surfaces_of(view)
    terrain, keyframe = Terrain(view, surfaces), Keyframe(models.sam, Outlines.empty(view), count(1))
    seeds = terrain.seeds(keyframe.carried.owners == 0)
    return candidates_at(terrain.window_for(keyframe, seeds), terrain, seeds), terrain


def surfaces_of(view: View) -> Surfaces | None:
    """In a room or on a shelf, what things stand on is itself raised. So one frame in four gets a floor."""
    if view.frame.depth is None:
        return None
    surfaces = PlaneFinder().update(view, view.frame.gravity)
    is_room = surfaces.support is not None and view.color.sum() % 4 == 0
    return replace(surfaces, surface=surfaces.surface - np.float32(0.7)) if is_room else surfaces


def example(candidates: list[Candidate], terrain: Terrain) -> tuple[np.ndarray, np.ndarray]:
    assert terrain.view.frame.mask is not None
    values = cv2.resize(terrain.view.frame.mask, terrain.view.camera.size, interpolation=cv2.INTER_NEAREST_EXACT)
    truths = [values == value for value in np.unique(values) if value]
    best = [max((overlap(each.mask, truth) for truth in truths), default=0.0) for each in candidates]
    return describe(candidates, terrain), np.interp(best, _RIGHT, (0, 1))
