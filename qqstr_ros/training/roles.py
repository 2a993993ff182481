"""Trains the role assigner on simulated tracks."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import nn

from qqstr_ros.perception.stage import Perception
from qqstr_ros.scene.errors import InputError
from qqstr_ros.scene.tracks import Role
from qqstr_ros.sim.physics.families import FAMILIES
from qqstr_ros.sim.scene import Scene
from qqstr_ros.sim.scenes import make_scene
from qqstr_ros.tracker import Tracker
from qqstr_ros.training.export import export
from qqstr_ros.voe.histories import Histories
from qqstr_ros.voe.history import History
from qqstr_ros.voe.roles import FEATURES, ROLES, SIZE_FEATURES, note_habits, role_features

_HAND_STORIES = ("put_in_box", "look_alike", "left_behind", "cartons", "work")
_LONGEST = 130  # frames of a scene
_LARGE = 0.15  # of the picture's width


class Example(NamedTuple):
    features: list[float]
    role: Role
    ruled: Role  # what the simple rule says


class RoleNetwork(nn.Sequential):
    def __init__(self) -> None:
        super().__init__(nn.Linear(FEATURES, 32), nn.ReLU(), nn.Linear(32, 24), nn.ReLU(), nn.Linear(24, len(ROLES)))


def train(inputs: Sequence[Path], folder: Path, seed: int, rounds: int = 36, steps: int = 4000) -> None:
    if inputs:
        raise InputError("roles are learned from the simulator alone: recordings do not say what role a thing has")
    torch.manual_seed(seed)
    found = list(examples(np.random.default_rng(seed).choice(range(100, 10000), rounds, replace=False).tolist()))
    features = torch.tensor([example.features for example in found], dtype=torch.float32)
    roles = torch.tensor([ROLES.index(example.role) for example in found])
    network = RoleNetwork()
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 1e-2, total_steps=steps)
    for _ in range(steps):
        rows = torch.randint(len(features), (256,))
        batch = features[rows] + 0.05 * torch.randn(256, FEATURES)
        batch[:, SIZE_FEATURES] += 0.1 + 0.25 * torch.randn(256, 1)  # other lenses and distances
        optimizer.zero_grad()
        nn.functional.cross_entropy(network(batch), roles[rows]).backward()
        optimizer.step()
        schedule.step()
    export(network, features[:1], folder / "roles.onnx")


def examples(seeds: Sequence[int]) -> Iterator[Example]:
    """For each seed, a scene of each expectation and one with a hand. A third have no depth, a third noisy depth."""
    for turn, seed in enumerate(seeds):
        scenes = [make_scene(family, seed) for family in FAMILIES]
        scenes.append(make_scene(_HAND_STORIES[turn % len(_HAND_STORIES)], seed, (320, 240), 15))
        for scene in scenes:
            yield from _watch(scene, with_depth=turn % 3 > 0, noise=turn % 3 == 2)


def rule(history: History, width: int) -> Role:
    """The baseline: what moves and is joined to the border is an agent, and what is large and still, environment."""
    if history.moved:
        return Role.AGENT if history.linked else Role.FREE
    return Role.ENVIRONMENT if history.linked or history.best.span > _LARGE * width else Role.FREE


def _watch(scene: Scene, with_depth: bool, noise: bool) -> Iterator[Example]:
    if not with_depth:  # a detector of motion misses thin poles
        bodies = [replace(body, id=0) if body.label == "pole" else body for body in scene.bodies]
        scene = replace(scene, bodies=bodies)
    roles, perception = {body.id: body.role for body in reversed(scene.bodies)}, Perception()
    tracker, histories, width = Tracker(scene.camera.size), Histories(), scene.camera.width
    for index, frame in enumerate(islice(scene.frames(noise=noise), _LONGEST)):
        histories.update(
            tracker.update(perception.update(frame if with_depth else replace(frame, depth=None)), frame.time), 0
        )
        note_habits(histories.present)
        for history in histories.present:
            seen = history.last
            misfit = np.abs(scene.sights["visible"][index] - (seen.left, seen.top, seen.width, seen.height)).sum(axis=1)
            role = roles.get(int(misfit.argmin()))
            if role in ROLES and misfit.min() < 8 and (history.seen < 8 or history.seen % 3 == 0):
                yield Example(role_features(history, width), role, rule(history, width))
