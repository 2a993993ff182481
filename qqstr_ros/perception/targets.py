"""The objects that the user pointed at, followed whether or not the detector knows them."""

from dataclasses import replace

import numpy as np

from qqstr_ros.perception.follower import Follower
from qqstr_ros.scene.detection_rows import joined, overlaps, take
from qqstr_ros.scene.detections import Detections, Flag
from qqstr_ros.scene.frame import Frame
from qqstr_ros.scene.tracks import State, Tracks

_SAME = 0.5  # overlap at which a detection is the target


class Targets:
    def __init__(self) -> None:
        self._followers: list[Follower] = []

    def __len__(self) -> int:
        return len(self._followers)

    def snapshot(self) -> dict[str, np.ndarray]:
        parts = {}
        for index, follower in enumerate(self._followers):
            parts[f"target_{index}_view"], parts[f"target_{index}"] = follower.snapshot()
        return parts

    def restore(self, snapshot: dict[str, np.ndarray]) -> None:
        names = [name.removesuffix("_view") for name in snapshot if name.endswith("_view")]
        self._followers = [Follower.restored(snapshot[f"{name}_view"], snapshot[name]) for name in names]

    def update(
        self, frame: Frame, found: Detections, new: list[np.ndarray], previous: Tracks | None, motion: np.ndarray | None
    ) -> Detections:
        """The detections, with the visible targets flagged in them or added to them."""
        if frame.color is None or not (new or self._followers):
            return found
        for box in new:  # pointing at a target again replaces it
            others = [old for old in self._followers if not (old.share and overlaps(old.box[None], box[None]) > _SAME)]
            self._followers = [*others, Follower(frame.color, box, frame.time)]
        areas = search_areas(previous)
        boxes = [follower.update(frame.color, frame.time, motion, areas) for follower in self._followers]
        return _merged(found, np.reshape([box for box in boxes if box is not None], (-1, 4)))


def search_areas(tracks: Tracks | None) -> np.ndarray:
    """(n, 4) boxes in which a hidden target may come back: where it is believed to be, and all over what hides it."""
    if tracks is None:
        return np.empty((0, 4))
    rows = tracks.rows
    hidden = rows[(rows["flags"] & Flag.TARGET > 0) & (rows["state"] != State.VISIBLE)]
    places = tracks.places[np.isin(tracks.places["id"], hidden["id"]) & (tracks.places["probability"] > 0.03)]
    covers = rows[np.isin(rows["id"], np.r_[hidden["parent"], places["parent"]])]
    areas = np.concatenate([hidden["box"], hidden["region"], places["box"], covers["box"]])
    return areas[areas[:, 2:].min(axis=1) > 0]


def _merged(found: Detections, boxes: np.ndarray) -> Detections:
    """A detector's own box of a target is kept for its label and outline; its doubles are dropped."""
    flags = np.zeros(len(found), np.uint8) if found.flags is None else found.flags.copy()
    kept, unknown = np.ones(len(found), bool), np.ones(len(boxes), bool)
    for index, shared in enumerate(overlaps(boxes, found.boxes)):
        kept &= (shared < _SAME) | (flags & Flag.TARGET > 0)
        if shared.max(initial=0) >= _SAME:
            row = shared.argmax()
            flags[row], kept[row], unknown[index] = flags[row] & Flag.CONTAINER | Flag.TARGET, True, False
    scores = None if found.scores is None else np.where(flags & Flag.TARGET, 1.0, found.scores)
    added = Detections(boxes[unknown], flags=np.full(unknown.sum(), Flag.TARGET, np.uint8))
    return joined(take(replace(found, flags=flags, scores=scores), kept), added)
