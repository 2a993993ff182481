"""Trains the network that tells a thing's form and size from one view, on rendered solids."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np
import torch
from scipy.spatial.transform import Rotation
from torch import nn

from qqstr_ros.perception.shapes.forms import CHANNELS, form_features
from qqstr_ros.perception.shapes.level import LevelFrame
from qqstr_ros.perception.shapes.surveyor import shapes_of
from qqstr_ros.scene.camera import Camera
from qqstr_ros.scene.detections import Detections
from qqstr_ros.scene.errors import InputError
from qqstr_ros.scene.patches import cut_patches
from qqstr_ros.scene.shapes import FORMS
from qqstr_ros.sim import shapes
from qqstr_ros.sim.body import Body
from qqstr_ros.sim.chance import pick
from qqstr_ros.sim.optics.render import Lamp, Renderer
from qqstr_ros.sim.physics.props import make_prop, random_color
from qqstr_ros.training.export import export

_SIDE, _FOCAL = 96, 290.0  # pixels
_VIEWS = 12  # of each solid


class FormNetwork(nn.Sequential):
    def __init__(self) -> None:
        super().__init__(
            *(nn.Conv2d(CHANNELS, 16, 4, 2, 1), nn.ReLU(), nn.Conv2d(16, 24, 3, 2, 1), nn.ReLU()),
            *(nn.Conv2d(24, 32, 3), nn.ReLU(), nn.Flatten(), nn.Linear(32 * 16, 64), nn.ReLU()),
            nn.Linear(64, len(FORMS) + 2),
        )


def train(inputs: Sequence[Path], folder: Path, seed: int, solids: int = 6000, epochs: int = 12) -> None:
    if inputs:
        raise InputError("forms are learned from the simulator alone: recordings do not say what shape a thing has")
    rng = np.random.default_rng(seed)
    torch.manual_seed(seed)
    views, forms, sizes = zip(*(example for _ in range(solids) for example in _examples(rng)), strict=True)
    features, classes, targets = torch.from_numpy(np.stack(views)), torch.tensor(forms), torch.tensor(sizes).float()
    device = "cuda" if torch.cuda.is_available() else "cpu"
    network, batches = FormNetwork().to(device), -(-len(features) // 128)
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 4e-3, total_steps=epochs * batches)
    for _ in range(epochs):
        for index, rows in enumerate(torch.randperm(len(features)).split(128)):
            batch = features[rows].to(device).float()
            loss = _loss(
                network(batch.flip(-1) if index % 2 else batch), classes[rows].to(device), targets[rows].to(device)
            )
            optimizer.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(network.parameters(), 2.0)
            optimizer.step()
            schedule.step()
    export(network, features[:1].float(), folder / "forms.onnx")


def _loss(result: torch.Tensor, classes: torch.Tensor, sizes: torch.Tensor) -> torch.Tensor:
    size, log_error = result[:, -2], result[:, -1].clamp(min=-3.5)
    misfit = (log_error + 0.5 * ((size - sizes) / log_error.exp()) ** 2).mean()
    return nn.functional.cross_entropy(result[:, :-2], classes) + 0.3 * misfit


def _solid(rng: np.random.Generator, form: int) -> tuple[list[shapes.Part], float]:
    """Parts of a form, and the diameter of a ball of about their bulk."""
    a, b = np.exp(rng.normal(0, pick(rng, [0.06, 0.3]), 2)).clip(0.5, 2.0)
    if form == 0:
        return [shapes.sphere(0.5)], 1.0
    if form == 1:
        return [shapes.box(1, a, b)], 1.2 * (a * b) ** (1 / 3)
    if form == 2:
        return [shapes.cylinder(0.5, a * 1.1)], 1.15 * a ** (1 / 3)
    if form == 3:
        return [shapes.frustum(0.5, pick(rng, [0, 0, 0, 0.1]), a * 1.1)], 0.9 * a ** (1 / 3)
    if rng.random() < 0.5:
        return make_prop(str(pick(rng, ["car", "duck", "bottle"])), 0.45, (0, 0, 0), rng).parts, 1.0
    kinds = shapes.box, shapes.ellipsoid, lambda r, _, h: shapes.cylinder(r, 2 * h)
    lumps = [kinds[rng.integers(3)](*rng.uniform(0.15, 0.5, 3)) for _ in range(rng.integers(3, 6))]
    lumps = [lump.at(*rng.uniform(-0.3, 0.3, 3)) for lump in lumps]
    return [lump.painted(random_color(rng)) if rng.random() < 0.2 else lump for lump in lumps], 1.0


def _examples(rng: np.random.Generator) -> Iterator[tuple[np.ndarray, int, float]]:
    """Features, form and log diameter / span, for views of one solid. It may be anywhere in a wider picture."""
    form, aim = int(rng.integers(len(FORMS))), np.array([rng.uniform(-0.45, 0.45), rng.uniform(-0.35, 0.35), 1.0])
    parts, diameter = _solid(rng, form)
    camera = Camera(_SIDE, _SIDE, _FOCAL, _FOCAL, *(_SIDE / 2 - _FOCAL * aim[:2]))
    body = Body(1, "", parts, color=random_color(rng), grain=0.15 * (rng.random() < 0.2))
    renderer = Renderer([body], camera, Lamp((rng.uniform(-1, 1), rng.uniform(-1, 0.3), rng.uniform(0.2, 1))))
    for _ in range(_VIEWS):
        distance, view = np.exp(rng.uniform(np.log(0.4), np.log(9.0))), np.eye(4)
        view[:3, :3] = Rotation.from_euler("x", -90 - rng.triangular(-5, 5, 50), degrees=True).as_matrix()
        body.scale = scale = np.exp(rng.uniform(np.log(10), np.log(50))) * distance / _FOCAL / diameter
        body.position, body.rotation = view[:3, :3] @ aim * distance, _pose(rng)
        if example := _example(rng, camera, *renderer.render(body.over(1), view)):
            yield example[0], form, float(np.log(diameter * scale * _FOCAL / distance / example[1]))


def _pose(rng: np.random.Generator) -> np.ndarray:
    yaw = rng.choice([rng.uniform(-180, 180), rng.normal(0, 8)], p=(0.7, 0.3))
    tilt = rng.choice([0, 90, rng.uniform(0, 180)], p=(0.65, 0.12, 0.23))
    return Rotation.from_euler("zxz", [rng.uniform(0, 360) * (tilt > 0), tilt, yaw], degrees=True).as_matrix()


def _example(
    rng: np.random.Generator, camera: Camera, color: np.ndarray, depth: np.ndarray, ids: np.ndarray
) -> tuple[np.ndarray, float] | None:
    """The features and the span of what is left in view, once cover and a sensor's faults are added."""
    ids, distance, whole = ids.astype(np.uint8), float(depth.max()), np.count_nonzero(ids)
    depth[ids == 0] = 1.6 * distance
    has_depth = rng.random() < 0.75
    if rng.random() < (0.15 if has_depth else 0.7):
        ids = _roughened(rng, ids)
    if rng.random() < 0.45:
        _cover(rng, ids, depth, distance)
    box = np.array([cv2.boundingRect((ids == 1).view(np.uint8))], float)
    if np.count_nonzero(ids == 1) < 0.35 * whole or box[0, 2:].min() < 5:
        return None
    noise = pick(rng, [0.0, rng.uniform(0.001, 0.005)])
    measured = (_noisy(rng, depth, noise) * 1000 + 0.5).astype(np.uint16) if has_depth else None
    patches = cut_patches(ids, np.ones(1), box, _retouched(rng, color, ids), measured)
    found = Detections(box, patches=patches, noise=0.8 * noise * rng.uniform(0.7, 1.3))
    outlines, covers = shapes_of(found, camera, *LevelFrame().update(found, 0.0))
    return form_features(outlines, patches, covers, np.zeros(1, int))[0].astype(np.float16), float(
        np.sqrt(box[0, 2:].prod())
    )


def _roughened(rng: np.random.Generator, mask: np.ndarray) -> np.ndarray:
    """An outline as a detector draws it: rounded, a little too large or small, and ragged."""
    ragged = cv2.resize(rng.standard_normal((24, 24), np.float32), mask.shape) * rng.uniform(0, 0.15)
    soft = cv2.GaussianBlur(mask.astype(np.float32), (0, 0), rng.uniform(0.6, 1.6))
    return (soft + ragged * (soft > 0.05) > rng.uniform(0.25, 0.6)).view(np.uint8)


def _cover(rng: np.random.Generator, ids: np.ndarray, depth: np.ndarray, distance: float) -> None:
    """A pole or a screen's edge, upright or level."""
    turned = rng.random() < 0.3
    start, _, width, _ = cv2.boundingRect(np.ascontiguousarray(ids.T) if turned else ids)
    middle, half = start + width * rng.normal(0.5, 0.2), width * rng.uniform(0.05, 0.28)
    if rng.random() < 0.4:
        middle, half = start + width * pick(rng, [-0.5, 1.5]), width * rng.uniform(0.5, 1.0)
    strip = slice(max(round(middle - half), 0), max(round(middle + half), 0))
    window = (strip, slice(None)) if turned else (slice(None), strip)
    ids[window], depth[window] = 2, 0.7 * distance


def _noisy(rng: np.random.Generator, depth: np.ndarray, noise: float) -> np.ndarray:
    if not noise:
        return depth
    fine, coarse = (cv2.resize(rng.standard_normal((n, n), np.float32), depth.shape) for n in (pick(rng, [48, 96]), 12))
    mix, square = rng.random(), np.ones((3, 3), np.uint8)
    edge = cv2.morphologyEx(depth, cv2.MORPH_GRADIENT, square) > 0.1 * depth
    depth = np.where(edge & (fine > rng.uniform(0.5, 3)), cv2.blur(depth, (3, 3)), depth)
    depth = depth + 1.3 * noise * depth**2 * (np.sqrt(mix) * fine + np.sqrt(1 - mix) * coarse)
    return np.where((edge & (fine < rng.uniform(-1.5, 0.5))) | (fine > rng.uniform(1.5, 4)), 0, depth)


def _retouched(rng: np.random.Generator, color: np.ndarray, ids: np.ndarray) -> np.ndarray:
    """Another contrast, background and grain; now and then no shading at all."""
    own = ids == 1
    mean = color[own].mean(axis=0)
    shaded = mean + (color - mean) * (rng.uniform(0.5, 2.2) if rng.random() < 0.9 else 0.0)
    rim = own & ~cv2.erode(own.view(np.uint8), np.ones((3, 3), np.uint8)).view(bool)
    shaded[rim] += (rng.uniform(0, 255) - shaded[rim]) * rng.uniform(0, 0.2) - (200 - mean) * rng.uniform(0, 0.15)
    shaded += rng.standard_normal((*ids.shape, 1), np.float32) * pick(rng, [0, 1.5, 3])
    return shaded.clip(0, 255).astype(np.uint8)
