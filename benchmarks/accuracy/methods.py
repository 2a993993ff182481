"""Everything that is compared: each takes clips of boxes to tables of tracks."""

import os
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from qqstr_ros import Detections, Tracker
from qqstr_ros.evaluation.baselines import run_baseline
from qqstr_ros.evaluation.matching import BOX
from qqstr_ros.evaluation.oracle import with_true_relations
from qqstr_ros.evaluation.permanence import tracks_table
from qqstr_ros.scene.parameters import Parameters
from qqstr_ros.scene.tracks import NO_PARENT, Tracks
from qqstr_ros.sra.hindsight import rewrite

OURS = "**qqstr_ros**"
BYTETRACK = "ByteTrack"


@dataclass(frozen=True)
class Clip:
    frames: Sequence[Detections]
    size: tuple[int, int]
    fps: float
    truth: pd.DataFrame | None = None


Method = Callable[[Sequence[Clip]], Iterator[pd.DataFrame]]


def _run(clip: Clip, **settings: dict[str, object]) -> list[Tracks]:
    tracker = Tracker(clip.size, Parameters.model_validate(settings))
    return [tracker.update(seen, index / clip.fps) for index, seen in enumerate(clip.frames)]


def ours(clips: Sequence[Clip], **settings: dict[str, object]) -> Iterator[pd.DataFrame]:
    return (tracks_table(_run(clip, **settings)) for clip in clips)


def with_hindsight(clips: Sequence[Clip]) -> Iterator[pd.DataFrame]:
    return (tracks_table(rewrite(_run(clip))) for clip in clips)


def with_truth(clips: Sequence[Clip]) -> Iterator[pd.DataFrame]:
    return (with_true_relations(_run(clip), clip.truth) for clip in clips)


def baseline(name: str, clips: Sequence[Clip]) -> Iterator[pd.DataFrame]:
    return (run_baseline(name, clip.frames) for clip in clips)


def bytetrack(clips: Sequence[Clip]) -> Iterator[pd.DataFrame]:
    """Through the Python that PEERS_PYTHON names. A track that it does not report keeps its last box."""
    with tempfile.TemporaryDirectory() as folder:
        given, found = Path(folder, "given.npz"), Path(folder, "found.npz")
        np.savez(given, *map(_rows, clips), info=[(len(clip.frames), clip.fps) for clip in clips])
        worker = Path(__file__).with_name("bytetrack_worker.py")
        subprocess.run([os.environ["PEERS_PYTHON"], "-P", worker, given, found], check=True)
        for clip, rows in zip(clips, np.load(found).values(), strict=True):
            table = pd.DataFrame(rows, columns=["frame", "id", *BOX]).astype({"frame": int, "id": int})
            yield _held(table, len(clip.frames))


def _held(seen: pd.DataFrame, length: int) -> pd.DataFrame:
    seen = seen.sort_values(["id", "frame"], ignore_index=True)
    lasts = seen.groupby("id")["frame"].shift(-1, fill_value=length + 1) - seen["frame"]
    rows = seen.loc[seen.index.repeat(lasts)]
    age = rows.groupby(level=0).cumcount().to_numpy()
    rows = rows.assign(frame=rows["frame"] + age, state=np.where(age, "occluded", "visible"), parent=NO_PARENT)
    return rows.sort_values(["frame", "id"], ignore_index=True)


def _rows(clip: Clip) -> np.ndarray:
    frames = enumerate(clip.frames, 1)
    return np.concatenate([np.column_stack([np.full(len(seen), n), seen.boxes, seen.scores]) for n, seen in frames])


BASELINES: dict[str, Method] = {
    "Hold the last box": partial(baseline, "hold"),
    "Kalman filter": partial(baseline, "kalman"),
    BYTETRACK: bytetrack,
    "The paper's settings": partial(baseline, "paper"),
}
ABLATIONS: dict[str, Method] = {
    "K = 1": partial(ours, srr={"beam": 1}),
    "K = 64": partial(ours, srr={"beam": 64}),
    "No relation predictor": partial(ours, srr={"relation_predictor": False}),
    "Self-supervised predictor": partial(ours, srr={"weights": str(Path(__file__).with_name("self_supervised"))}),
    "No refiner": partial(ours, sra={"refiner": False}),
    "True relations": with_truth,
    "Hindsight (not online)": with_hindsight,
}
METHODS: dict[str, Method] = {**BASELINES, OURS: ours, **ABLATIONS}
