"""The diffusion trajectory refiner, and its training on simulated truth."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import nn

from qqstr_ros.scene.errors import InputError
from qqstr_ros.scene.parameters import Parameters
from qqstr_ros.scene.tracks import Tracks
from qqstr_ros.sra.memory import TRAIL
from qqstr_ros.sra.refining import ANSWER, CONDITION, TRAJECTORY
from qqstr_ros.srr.graphs import Relation, RelationGraphs
from qqstr_ros.tracker import Tracker
from qqstr_ros.training.clips import Clip, Truth, from_simulator
from qqstr_ros.training.export import export
from qqstr_ros.training.fitting import fit

_WIDTH = 96
_HELD = 0.965  # share of the errors on one axis that its bound holds; the region needs both axes
_SPREAD = 0.25  # of the noise that drowns a correction, in the object's sizes
_MISLED = 1.5  # sizes: further off than this, the hypothesis was wrong, which no refining mends


class Refiner(nn.Module):
    """A denoiser of the difference between the true trajectory and the rule's, which predicts that trajectory itself.

    The forward process is x_s = cos(πs/2) x_0 + sin(πs/2) noise, for s from 0 to 1. Sampling starts at s = 1 from
    the rule's own prediction, x = 0, and takes one deterministic step.
    """

    def __init__(self) -> None:
        super().__init__()
        self.condition = nn.Linear(CONDITION, _WIDTH)
        self.noisy = nn.Linear(TRAJECTORY + 1, _WIDTH)
        self.rest = nn.Sequential(nn.ReLU(), nn.Linear(_WIDTH, _WIDTH), nn.ReLU(), nn.Linear(_WIDTH, ANSWER))

    def denoise(self, condition: torch.Tensor, noisy: torch.Tensor, level: torch.Tensor) -> torch.Tensor:
        return self.rest(self.condition(condition) + self.noisy(torch.cat([noisy / _SPREAD, level], dim=1)))

    def forward(self, condition: torch.Tensor) -> torch.Tensor:
        return self.denoise(condition, torch.zeros(1, TRAJECTORY), torch.ones(1, 1))

    def loss(self, condition: torch.Tensor, clean: torch.Tensor) -> torch.Tensor:
        # Half of the examples are at the level that sampling uses.
        level = (2 * torch.rand_like(clean[:, :1])).clamp(max=1)
        noisy = torch.cos(level * torch.pi / 2) * clean + torch.sin(level * torch.pi / 2) * _SPREAD * torch.randn_like(
            clean
        )
        answer = self.denoise(condition + 0.03 * torch.randn_like(condition), noisy, level)
        errors = (answer[:, :TRAJECTORY] - clean).abs()
        # The pinball loss, on logarithms, whose minimum is at a quantile of the error.
        excess = torch.log(errors[:, :2].detach() + 0.01) - answer[:, TRAJECTORY:]
        bound = torch.maximum(_HELD * excess, (_HELD - 1) * excess)
        return errors[:, :2].mean() + 0.5 * errors[:, 2:4].mean() + 0.3 * errors[:, 4:].mean() + 0.1 * bound.mean()


@dataclass
class _Question:
    frame: int
    track: int
    condition: np.ndarray


def train(inputs: Sequence[Path], folder: Path, seed: int, scenes: int = 900, steps: int = 30000) -> None:
    if inputs:
        raise InputError(
            "trajectories are learned from the simulator alone: recordings do not show a hidden object's path"
        )
    torch.manual_seed(seed)
    conditions, corrections = zip(*from_simulator(examples, seed, scenes), strict=True)
    refiner = Refiner()
    fit(refiner, refiner.loss, [np.concatenate(conditions), np.concatenate(corrections)], steps, 3e-3, 0.1)
    export(refiner, torch.zeros(2, CONDITION), folder / "trajectories.onnx")


def examples(clip: Clip) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """A sample of a clip's contained frames: what the refiner was last asked, and the correction that was due."""
    assert clip.truth is not None
    graphs, run, questions = _watch(clip)
    truth, rng = Truth(clip.truth, run), np.random.default_rng(len(run))
    conditions, corrections = [], []
    for index in rng.permutation(len(questions))[:40]:
        question = questions[index]
        frames = np.maximum(question.frame - np.arange(TRAIL), 0)
        due = np.array([_correction(clip, graphs[frame], truth, question.track) for frame in frames])
        if np.abs(due[0]).max() < _MISLED:
            conditions.append(question.condition)
            corrections.append(np.where(np.abs(due) < _MISLED, due, due[0]).ravel())
    if conditions:
        yield np.array(conditions), np.array(corrections)


def _watch(clip: Clip) -> tuple[list[RelationGraphs], list[Tracks], list[_Question]]:
    tracker = Tracker(clip.size, Parameters.model_validate({"sra": {"refiner": False}}))
    graphs, run, questions = [], [], []
    asked: dict[int, np.ndarray] = {}

    def note(features: np.ndarray) -> np.ndarray:
        asked.update(zip(tracker.analyst.refined(), features.copy(), strict=True))
        return np.zeros((len(features), ANSWER), np.float32)

    tracker.analyst.refiner = note
    for index, (seen, time) in enumerate(clip.frames):
        graphs.append(tracker.reasoner.update(seen, time))
        run.append(tracker.analyst.update(graphs[-1]))
        for track in [track for track in asked if not _is_refined(_leader(graphs[-1], track))]:
            del asked[track]
        questions += [_Question(index, track, condition) for track, condition in asked.items()]
    return graphs, run, questions


def _leader(graphs: RelationGraphs, track: int) -> np.void | None:
    ids = graphs.edges["id"]
    index = ids.searchsorted(track)
    return graphs.edges[index] if index < len(ids) and ids[index] == track else None


def _is_refined(edge: np.void | None) -> bool:
    return edge is not None and edge["relation"] == Relation.CONTAINS.value and edge["entry"][2] > 0 and edge["in_view"]


def _error(clip: Clip, graphs: RelationGraphs, truth: Truth, edge: np.void) -> np.ndarray:
    """x and y in pixels, log w and log h; NaN where the truth is unknown or clipped."""
    true, box = truth.boxes[graphs.number - 1, truth.ids[graphs.number - 1, edge["id"]]], edge["box"]
    if not (true[:2].min() > 0 and (true[:2] + true[2:] < clip.size).all()):
        return np.full(4, np.nan)
    return np.r_[true[:2] + true[2:] / 2 - box[:2] - box[2:] / 2, np.log(true[2:] / box[2:])]


def _correction(clip: Clip, graphs: RelationGraphs, truth: Truth, track: int) -> np.ndarray:
    """What the track's box lacks, beyond what its container's own correction brings."""
    edge = _leader(graphs, track)
    if edge is None:
        return np.full(4, np.nan)
    error, container = _error(clip, graphs, truth, edge), _leader(graphs, edge["parent"])
    if container is not None and _is_refined(container):
        error -= _error(clip, graphs, truth, container)
    return error / np.r_[edge["box"][2:], 1, 1]
