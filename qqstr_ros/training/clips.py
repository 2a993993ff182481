"""What the reasoner's learned parts are trained on: detections from the simulator or from recordings."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from qqstr_ros.evaluation.matching import BOX, sightings
from qqstr_ros.evaluation.permanence import tracks_table
from qqstr_ros.pipeline import Pipeline
from qqstr_ros.scene.camera import Camera
from qqstr_ros.scene.detections import Detections
from qqstr_ros.scene.tracks import NO_PARENT, Role, Tracks
from qqstr_ros.sim.scenes import make_scene
from qqstr_ros.sources import open_source

_TRAINING_SEEDS = range(1000, 10000)  # below are those for tuning, above those for reporting
_DETECTORS = ("exact", "mild", "harsh")
_CATER_SHARE = 0.3

_Example = TypeVar("_Example")


@dataclass
class Clip:
    size: tuple[int, int]
    frames: list[tuple[Detections, float]]
    truth: pd.DataFrame | None = None
    hands: frozenset[int] = frozenset()  # their true ids


class Truth:
    """A clip's truth, looked up by frame index and by the ids that a run gave out."""

    def __init__(self, table: pd.DataFrame, run: list[Tracks]) -> None:
        shape, cells = (len(run), table["id"].max() + 1), (table["frame"] - 1, table["id"])
        self.boxes, self.holders = np.full((*shape, 4), np.nan), np.zeros(shape, int)
        self.boxes[cells] = table[BOX]
        self.holders[cells] = table["parent"].where((table["state"] != "occluded") & (table["parent"] != NO_PARENT), 0)
        self.hidden = np.zeros(shape, bool)
        self.hidden[cells] = table["state"] != "visible"
        tracks = tracks_table(run)
        detected = np.concatenate([tracks.rows["detection"] >= 0 for tracks in run])
        seen = sightings(table, tracks[detected]).pivot(index="frame", columns="track", values="id")
        known = seen.reindex(index=range(1, len(run) + 1), columns=range(int(tracks["id"].max()) + 1))
        self.ids = known.ffill().fillna(0).to_numpy(int)  # the true object that each track was last seen on, or 0


def from_simulator(study: Callable[[Clip], Iterable[_Example]], seed: int, scenes: int) -> list[_Example]:
    """The examples that `study` finds in seeded scenes, under every detector model."""
    seeds = np.random.default_rng(seed).choice(_TRAINING_SEEDS, scenes, replace=False).tolist()
    found = Parallel(n_jobs=-1 if scenes > 20 else 1)(delayed(_study_scene)(study, scene) for scene in seeds)
    return [example for examples in found for example in examples]


def _study_scene(study: Callable[[Clip], Iterable[_Example]], seed: int) -> list[_Example]:
    return [example for clip in _simulated(seed) for example in study(clip)]


def _simulated(seed: int) -> Iterator[Clip]:
    rng = np.random.default_rng(seed)
    scene = make_scene("cater" if rng.random() < _CATER_SHARE else "tabletop", seed)
    hands = frozenset(body.id for body in scene.bodies if body.role == Role.AGENT)
    for detector in _DETECTORS:
        # Boxes often come with no calibration, and with labels that say nothing.
        camera = scene.camera if rng.random() < 0.5 else Camera.typical(*scene.camera.size)
        named = rng.random() < 0.8
        frames = [
            (replace(seen, camera=camera, labels=seen.labels if named else None), index / scene.fps)
            for index, seen in enumerate(scene.detections(detector))
        ]
        yield Clip(scene.camera.size, frames, scene.truth, hands)


def from_recording(path: Path) -> Clip:
    """What the default pipeline detects in any input that `qqstr track` takes."""
    pipeline, size, frames = Pipeline(), (1, 1), []
    with open_source(path) as source:
        for frame in source:
            seen = pipeline.update(frame).evidence
            frames.append((replace(seen, patches=None, backdrop=None), frame.time))
            size = frame.camera.size
    return Clip(size, frames)
