"""Simple trackers to compare with. They share one way of keeping identities, and differ in where hidden things go."""

from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

import cv2
import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

from qqstr_ros.evaluation.matching import BOX, overlaps
from qqstr_ros.scene.detections import Detections
from qqstr_ros.scene.tracks import NO_PARENT

_SURE = 0.7  # the score that starts a track
_NEAR = 1.5  # object sizes within which any box may continue a track
_LAMBDA_DISAPPEAR = 0.2
_HISTORY = 20  # frames, the paper's L


@dataclass(eq=False)
class Held:
    """A track that stays where it was last seen."""

    id: int
    label: str
    box: np.ndarray
    state: str = "visible"
    parent: int = NO_PARENT

    def see(self, box: np.ndarray) -> None:
        self.box, self.state, self.parent = box, "visible", NO_PARENT

    def miss(self, others: "list[Held]") -> None:
        self.state = "occluded"


@dataclass(eq=False)
class Filtered(Held):
    """A constant-velocity Kalman filter on the centre."""

    def __post_init__(self) -> None:
        self._filter = cv2.KalmanFilter(4, 2, 0, cv2.CV_64F)
        self._filter.transitionMatrix = np.eye(4) + np.eye(4, k=2)
        self._filter.measurementMatrix = np.eye(2, 4)
        self._filter.processNoiseCov = np.diag([1.0, 1.0, 0.1, 0.1])
        self._filter.errorCovPost = np.eye(4) * 10
        self._filter.statePost = np.append(self.box[:2] + self.box[2:] / 2, (0, 0))[:, None]

    def see(self, box: np.ndarray) -> None:
        self._filter.predict()
        center = self._filter.correct((box[:2] + box[2:] / 2)[:, None])[:2, 0]
        super().see(np.append(center - box[2:] / 2, box[2:]))

    def miss(self, others: list[Held]) -> None:
        super().miss(others)
        self.box = np.append(self._filter.predict()[:2, 0] - self.box[2:] / 2, self.box[2:])


@dataclass(eq=False)
class Anchored(Held):
    """QQ-STR as published: Algorithm 1, and hypotheses ended by a hard threshold.

    The paper's weights are not public, so a rule ranks the hypotheses: larger boxes that overlap the object and
    came down on it, or that it came down into; then staying put; then the other boxes that overlap it. The object
    is anchored to its container as that is in the first hidden frame: one frame earlier, as the paper writes it,
    a cone that is still falling drags the object down, and the hidden IoU on CATER's rules is halved.
    """

    past: deque[np.ndarray] = field(default_factory=lambda: deque(maxlen=_HISTORY))
    # Each hypothesis: the container, or None, and the box in that container's units, or in pixels.
    hypotheses: "list[tuple[Anchored | None, np.ndarray]]" = field(default_factory=list)

    def __post_init__(self) -> None:
        self.past.append(self.box)

    def see(self, box: np.ndarray) -> None:
        # The correction of shiver: a box that has only shrunk is taken not to have changed.
        shared = np.minimum(box[:2] + box[2:], self.box[:2] + self.box[2:]) - np.maximum(box[:2], self.box[:2])
        shrunk = (shared > 0.9 * box[2:]).all() and (box[2:] < 0.9 * self.box[2:]).any()
        super().see(self.box if shrunk else box)
        self.past.append(self.box)

    def miss(self, others: list[Held]) -> None:
        if self.state == "visible":
            self._suppose([other for other in others if isinstance(other, Anchored) and other is not self])
        boxes = np.array([box if on is None else on.to_pixels(box) for on, box in self.hypotheses])
        visible = np.array([other.box for other in others if other.state == "visible" and other is not self])
        alive = overlaps(boxes, visible.reshape(-1, 4)).max(axis=1, initial=0.0) >= _LAMBDA_DISAPPEAR
        if alive.any():
            self.hypotheses = [it for it, kept in zip(self.hypotheses, alive, strict=True) if kept]
        container, box = self.hypotheses[0][0], boxes[alive.argmax()]
        moved = np.abs(box - self.box).max() > 0.05 * box[2]
        self.state = "occluded" if container is None else "carried" if moved else "contained"
        self.box, self.parent = box, container.id if container else NO_PARENT
        self.past.append(box)

    def to_pixels(self, relative: np.ndarray) -> np.ndarray:
        return relative * np.tile(self.box[2:], 2) + np.append(self.box[:2], (0, 0))

    def _suppose(self, others: "list[Anchored]") -> None:
        larger = [other for other in others if other.box[2:].prod() > self.box[2:].prod() and len(other.past) > 1]
        overlap = overlaps(self.box[None], np.array([other.box for other in larger]).reshape(-1, 4))[0]
        ranked: list[tuple[float, Anchored | None, np.ndarray]] = [(1.0, None, self.box)]
        for other, share in zip(larger, overlap, strict=True):
            if share > 0:
                relative = (self.box - np.append(other.box[:2], (0, 0))) / np.tile(other.box[2:], 2)
                ranked.append((share + (other._came_down() or self._came_down()), other, relative))
        self.hypotheses = [(on, box) for _, on, box in sorted(ranked, key=lambda it: -it[0])]

    def _came_down(self) -> bool:
        tops = [box[1] for box in self.past]
        return bool(tops[-1] - min(tops) > 0.25 * max(box[3] for box in self.past))


BASELINES: dict[str, Callable[[int, str, np.ndarray], Held]] = {"hold": Held, "kalman": Filtered, "paper": Anchored}


def run_baseline(name: str, frames: Iterable[Detections]) -> pd.DataFrame:
    """A table of tracks. No track is ever dropped."""
    tracks: list[Held] = []
    rows = []
    for number, seen in enumerate(frames, 1):
        labels = seen.labels or [""] * len(seen)
        pairs = _assign(tracks, seen.boxes, labels)
        for track, index in pairs.items():
            track.see(seen.boxes[index])
        for track in sorted((it for it in tracks if it not in pairs), key=lambda it: -it.box[2] * it.box[3]):
            track.miss(tracks)
        for index in sorted(set(range(len(seen))) - set(pairs.values())):
            if seen.scores is None or seen.scores[index] >= _SURE:
                tracks.append(BASELINES[name](len(tracks) + 1, labels[index], seen.boxes[index]))
        rows += [(number, it.id, *it.box.tolist(), it.state, it.parent) for it in tracks]
    return pd.DataFrame(rows, columns=["frame", "id", *BOX, "state", "parent"])


def _assign(tracks: list[Held], boxes: np.ndarray, labels: Iterable[str]) -> dict[Held, int]:
    """By nearness, size and label. A track may be taken up at any distance by a box of its own label."""
    if not tracks or not len(boxes):
        return {}
    known = np.array([track.box for track in tracks])
    offsets = (known[:, None, :2] + known[:, None, 2:] / 2) - (boxes[:, :2] + boxes[:, 2:] / 2)
    apart = np.hypot(offsets[..., 0], offsets[..., 1]) / np.maximum(known[:, 2:].max(axis=1)[:, None], boxes[:, 2])
    unlike = np.array([track.label for track in tracks])[:, None] != np.array(list(labels))
    resized = np.abs(np.log(known[:, None, 2:] / boxes[:, 2:])).mean(axis=2)
    hidden = np.array([track.state != "visible" for track in tracks])[:, None]
    cost = np.minimum(apart, _NEAR) + 0.01 * apart + resized + 0.2 * hidden
    allowed = ~unlike | (cost < 0.5)
    rows, columns = linear_sum_assignment(np.where(allowed, cost + unlike, 100.0))
    return {tracks[row]: column for row, column in zip(rows, columns, strict=True) if allowed[row, column]}
