"""Fits the confidence of alarms: a logistic model of whether a finding is a violation, from its cues."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from joblib import Parallel, delayed
from torch import nn

from qqstr_ros import Frame, Parameters, Pipeline, Tracks
from qqstr_ros.evaluation.violations import ANSWER_SUFFIX, read_answer
from qqstr_ros.scene.events import Expectation
from qqstr_ros.sim.physics.families import make_trial
from qqstr_ros.sim.scenes import make_scene
from qqstr_ros.sources import open_source
from qqstr_ros.training.export import export
from qqstr_ros.voe.calibration import CUES, DOUBTS
from qqstr_ros.voe.monitor import Monitor

_EARLY, _LATE = 0.4, 2.0  # seconds round a violation's onset in which a finding is of it
_FRAMES = 8  # of one finding
_PRIOR_WEIGHT, _PRIOR_STRENGTH = 0.5, 0.5  # each doubt costs this much log-odds, until examples say otherwise


class Example(NamedTuple):
    cues: np.ndarray
    is_violation: bool
    weight: float


class Calibration(nn.Linear):
    def __init__(self) -> None:
        super().__init__(CUES, 1)

    def forward(self, cues: torch.Tensor) -> torch.Tensor:
        return super().forward(cues).sigmoid()


def train(inputs: Sequence[Path], folder: Path, seed: int, rounds: int = 24) -> None:
    """A recording is taken to be plausible, unless an answer file beside it gives the onset of a violation."""
    seeds = np.random.default_rng(seed).choice(range(500, 5000), rounds, replace=False).tolist()
    jobs = [*(delayed(_simulated)(2 * each) for each in seeds), *map(delayed(_recorded), inputs)]
    examples = [example for found in Parallel(n_jobs=-1 if rounds > 2 else 1)(jobs) for example in found]
    export(fitted(examples), torch.zeros(1, CUES), folder / "alarms.onnx")


def fitted(examples: Sequence[Example]) -> Calibration:
    cues, truth, weights = (torch.tensor(np.array(part), dtype=torch.float32) for part in zip(*examples, strict=True))
    model, prior = Calibration(), -_PRIOR_WEIGHT * (torch.arange(CUES) < DOUBTS)
    optimizer = torch.optim.Adam(model.parameters(), 0.05)
    for _ in range(1500):
        optimizer.zero_grad()
        loss = nn.functional.binary_cross_entropy(model(cues)[:, 0], truth, weights, reduction="sum")
        (loss + _PRIOR_STRENGTH / 2 * (model.weight - prior).square().sum()).backward()
        optimizer.step()
        model.weight.data[:, :DOUBTS].clamp_(max=0)
    return model


def examples_of(run: Iterable[Tracks], onset: float | None) -> Iterator[Example]:
    """Every finding of a monitor that believes none. Those against one track count as one."""
    monitor, start, found = Monitor(), None, dict[tuple[int, bool], list[np.ndarray]]()
    monitor.calibration = lambda cues: np.zeros((1, 1))
    for tracks in run:
        start = tracks.stamp if start is None else start
        monitor.update(tracks)
        for number, cues in monitor.weighed:
            since = tracks.stamp - start - (np.inf if onset is None else onset)
            if since < _LATE:
                found.setdefault((number, since > -_EARLY), []).append(cues)
    for (_, is_violation), rows in found.items():
        yield from (Example(row, is_violation, 1 / len(rows[:_FRAMES])) for row in rows[:_FRAMES])


def _watched(frames: Iterable[Frame], onset: float | None, detector: str) -> list[Example]:
    pipeline = Pipeline(Parameters.model_validate({"detector": {"detector": detector}, "pose": {"hands": 0}}))
    return list(examples_of(map(pipeline.update, frames), onset))


def _simulated(seed: int) -> list[Example]:
    """A pair of each kind for one of the detectors, and a hand's work on a hard table."""
    found, detector = [], ("masks", "masks", "depth", "motion")[seed // 2 % 4]
    for trial in (make_trial(kind, seed + wrong) for kind in Expectation for wrong in (0, 1)):
        frames = trial.scene.frames(masks=detector == "masks", noise=seed // 8 % 2 > 0)
        found += _watched(
            (replace(f, depth=None) if detector == "motion" else f for f in frames), trial.onset, detector
        )
    scene = make_scene("tabletop", seed // 2, (320, 240), 15, roaming=seed % 3 == 0, hard=True)
    return found + _watched(scene.frames(masks=False), None, "depth")


def _recorded(path: Path) -> list[Example]:
    answer = path.with_name(path.name + ANSWER_SUFFIX)
    onset = read_answer(answer).onset if answer.exists() else None
    with open_source(path) as source:
        detectors = ["auto"] + ["depth"] * (next(iter(source)).depth is not None)
        return [example for detector in detectors for example in _watched(source, onset, detector)]
