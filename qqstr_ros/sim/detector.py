"""Detector models: the boxes that a detector of a given quality would report of a scene."""

from dataclasses import dataclass

import numpy as np
from scipy.signal import lfilter
from scipy.special import ndtri

from qqstr_ros.scene.camera import Camera
from qqstr_ros.scene.detections import Detections

_SCENERY_LABELS = ("dining table", "bench", "person", "chair", "couch")
_WRONG_LABELS = ("bottle", "vase", "bowl", "book", "apple", "remote")


@dataclass(frozen=True)
class DetectorModel:
    """Shares are of the detections; times are in seconds."""

    jitter: float = 0.0  # each edge's error, as a share of the box's side
    wander: float = 0.0  # a further error of each edge that lasts
    misses: float = 0.0
    covered_misses: float = 0.0  # of an object that is all but covered
    dropouts: float = 0.0  # misses that last
    ghosts: float = 0.0  # boxes of nothing, in a frame
    wrong_labels: float = 0.0
    doubles: float = 0.0
    merges: float = 0.0  # of the pairs that overlap
    scenery: int = 0  # large boxes that come and go
    memory: float = 0.0  # how long a fault lasts
    score_spread: float = 0.0


DETECTORS = {
    "exact": DetectorModel(),
    "mild": DetectorModel(
        jitter=0.02, misses=0.03, covered_misses=0.7, ghosts=0.03, wrong_labels=0.02, score_spread=0.04
    ),
    "harsh": DetectorModel(
        jitter=0.02,
        wander=0.02,
        misses=0.03,
        covered_misses=0.9,
        dropouts=0.05,
        ghosts=0.25,
        wrong_labels=0.2,
        doubles=0.12,
        merges=0.1,
        scenery=5,
        memory=0.25,
        score_spread=0.2,
    ),
}


@dataclass
class _Reports:
    """One column for each source of boxes, and one row for each frame."""

    corners: np.ndarray
    shown: np.ndarray
    scores: np.ndarray
    labels: np.ndarray


class SimulatedDetector:
    def __init__(self, model: DetectorModel, camera: Camera, fps: float, rng: np.random.Generator) -> None:
        self._model, self._camera, self._rng = model, camera, rng
        self._limits = np.tile(camera.size, 2)
        self._fps = fps

    def detect(self, boxes: np.ndarray, shares: np.ndarray, labels: np.ndarray) -> list[Detections]:
        """From (frames, n, 4) exact boxes, the (frames, n) uncovered share of each object, and its label."""
        objects = self._objects(boxes, shares, labels)
        self._merge(objects)
        groups = [objects, self._doubles(objects, labels), self._ghosts(objects, labels), self._scenery(len(boxes))]
        corners = np.concatenate([group.corners for group in groups], axis=1).clip(0, self._limits).round(2)
        found = np.concatenate([corners[..., :2], corners[..., 2:] - corners[..., :2]], axis=-1)
        shown = np.hstack([group.shown for group in groups]) & (found[..., 2:] >= 1).all(axis=-1)
        frames, columns = np.nonzero(shown)
        rows = frames, columns[np.lexsort((self._rng.random(len(frames)), frames))]
        found, scores = found[rows], np.hstack([group.scores for group in groups])[rows].round(3)
        names = np.hstack([group.labels for group in groups])[rows].tolist()
        ends = np.cumsum(shown.sum(axis=1)).tolist()
        return [
            Detections(found[a:b], scores[a:b], names[a:b] if any(labels) else None, camera=self._camera)
            for a, b in zip([0, *ends], ends, strict=False)
        ]

    def _lasting(self, shape: tuple[int, ...], stretch: float = 1.0) -> np.ndarray:
        """Standard normal noise that forgets itself, along the first axis, in the model's memory time."""
        memory = self._model.memory * stretch * self._fps
        keep = np.exp(-1.0 / memory) if memory else 0.0
        noise = self._rng.standard_normal(shape)
        noise[1:] *= np.sqrt(1.0 - keep**2)
        return lfilter([1.0], [1.0, -keep], noise, axis=0)

    def _spells(self, share: float, shape: tuple[int, ...], stretch: float = 1.0) -> np.ndarray:
        return self._lasting(shape, stretch) < ndtri(share)

    def _shaken(self, corners: np.ndarray, factor: float = 1.0) -> np.ndarray:
        sides = np.tile(corners[..., 2:] - corners[..., :2], 2)
        sudden = self._model.jitter * self._rng.standard_normal(corners.shape)
        return corners + factor * (sides + 15.0) * (sudden + self._model.wander * self._lasting(corners.shape))

    def _other_labels(self, labels: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
        """A detector with a memory mistakes an object for the same thing each time."""
        if self._model.memory:
            return np.broadcast_to(self._rng.choice([*labels, *_WRONG_LABELS], shape[1]), shape)
        return self._rng.choice(labels, shape)

    def _objects(self, boxes: np.ndarray, shares: np.ndarray, labels: np.ndarray) -> _Reports:
        model, shape = self._model, shares.shape
        corners = np.concatenate([boxes[..., :2], boxes[..., :2] + boxes[..., 2:]], axis=-1)
        covered = np.clip(1.0 - shares / 0.35, 0.0, 1.0)
        shown = (shares > 0) & (self._rng.random(shape) >= model.misses) & ~self._spells(model.dropouts, shape, 2.0)
        shown &= self._lasting(shape) >= ndtri(model.covered_misses * covered)
        doubt = model.score_spread * (np.abs(self._lasting(shape)) + 0.5 + 1.5 * (1.0 - shares))
        names = np.where(self._spells(model.wrong_labels, shape, 3.0), self._other_labels(labels, shape), labels)
        return _Reports(self._shaken(corners), shown, np.clip(1.0 - doubt, 0.3, 1.0), names)

    def _merge(self, objects: _Reports) -> None:
        """Now and then, two boxes that overlap are reported as one."""
        if not self._model.merges:
            return
        for first, second in zip(*np.triu_indices(objects.shown.shape[1], 1), strict=True):
            a, b = objects.corners[:, first], objects.corners[:, second]
            overlap = (np.minimum(a[:, 2:], b[:, 2:]) > np.maximum(a[:, :2], b[:, :2])).all(axis=1)
            ratio = np.prod(a[:, 2:] - a[:, :2], axis=1) / np.prod(b[:, 2:] - b[:, :2], axis=1)
            both = objects.shown[:, first] & objects.shown[:, second] & (ratio > 1 / 3) & (ratio < 3)
            merged = overlap & both & self._spells(self._model.merges, overlap.shape)
            a[merged] = np.hstack([np.minimum(a[:, :2], b[:, :2]), np.maximum(a[:, 2:], b[:, 2:])])[merged]
            objects.shown[merged, second] = False

    def _doubles(self, objects: _Reports, labels: np.ndarray) -> _Reports:
        shape = objects.shown.shape
        shown = objects.shown & self._spells(self._model.doubles, shape)
        scores = self._rng.uniform(0.3, np.maximum(objects.scores, 0.31))
        return _Reports(self._shaken(objects.corners, 1.5), shown, scores, self._other_labels(labels, shape))

    def _ghosts(self, objects: _Reports, labels: np.ndarray) -> _Reports:
        frames, sources = len(objects.shown), 4
        shown = self._spells(self._model.ghosts / sources, (frames, sources))
        # A ghost that lasts keeps its place; each new one has another.
        number = np.cumsum(shown & ~np.roll(shown, 1, axis=0) if self._model.memory else shown, axis=0)
        centers = self._rng.uniform(0.05, 0.95, (frames + 1, sources, 2)) * self._camera.size
        halves = self._rng.uniform(0.02, 0.08, (frames + 1, sources, 2)) * self._camera.width
        corners = np.concatenate([centers - halves, centers + halves], axis=-1)[number, np.arange(sources)]
        scores = self._rng.uniform(0.3, 0.65, shown.shape)
        return _Reports(self._shaken(corners), shown, scores, self._other_labels(labels, shown.shape))

    def _scenery(self, frames: int) -> _Reports:
        count = self._model.scenery
        corners = self._rng.uniform((-0.1, -0.1, 0.7, 0.75), (0.25, 0.45, 1.1, 1.1), (count, 4)) * self._limits
        strength = self._lasting((frames, count), 4.0) + self._rng.uniform(-0.8, 1.0, count)
        labels = np.broadcast_to(self._rng.choice(_SCENERY_LABELS, count), strength.shape)
        shaken = self._shaken(np.broadcast_to(corners, (frames, count, 4)), 0.7)
        return _Reports(shaken, strength > 0, np.clip(0.3 + 0.25 * strength, 0.3, 0.95), labels)
