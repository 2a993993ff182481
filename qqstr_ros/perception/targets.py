"""The objects that the user pointed at, and what hides them, followed whether or not the detector knows them."""

from dataclasses import replace

import numpy as np

from qqstr_ros.perception.cover import Covers
from qqstr_ros.perception.detectors.classes import BACKDROPS
from qqstr_ros.perception.follower import Follower
from qqstr_ros.perception.view import View
from qqstr_ros.scene.detection_rows import joined, overlaps, shared_areas, take
from qqstr_ros.scene.detections import Detections, Flag
from qqstr_ros.scene.tracks import State, Tracks

_SAME = 0.5  # overlap at which two boxes are one object
_LOOKING = 0.7  # seconds after a target is lost in which its cover is looked for
_KINDS = 5  # of cover that are followed at once


class Targets:
    def __init__(self) -> None:
        self._followers: list[Follower] = []
        self._covers: list[Covers] = []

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
        self, view: View, found: Detections, new: list[np.ndarray], previous: Tracks | None, motion: np.ndarray | None
    ) -> Detections:
        """The detections, with the visible targets flagged in them or added to them."""
        frame = view.frame
        if frame.color is None or not (new or self._followers):
            return found
        for box in new:  # pointing at a target again replaces it
            others = [old for old in self._followers if not (old.share and overlaps(old.box[None], box[None]) > _SAME)]
            self._followers = [*others, Follower(frame.color, box, frame.time)]
        areas = search_areas(previous)
        boxes = [follower.update(frame.color, frame.time, motion, areas) for follower in self._followers]
        if frame.depth is None and frame.mask is None:  # those two show every cover
            found = self._with_covers(view, found, motion)
        return _with_targets(found, np.reshape([box for box in boxes if box is not None], (-1, 4)))

    def _with_covers(self, view: View, found: Detections, motion: np.ndarray | None) -> Detections:
        for covers in self._covers:
            found = _with_others(found, covers.update(view, motion))
        places = [
            (box, follower.unseen > _LOOKING / 2)
            for follower in self._followers
            if 0 < follower.unseen < _LOOKING
            for box in follower.hideouts
        ]
        for box, patterned in [
            *places,
            *((box, False) for covers in self._covers for box in covers.vanished(view.step)),
        ]:
            if not _is_covered(box, found) and (new := Covers.over(view, box, patterned)) is not None:
                self._covers = [*self._covers[1 - _KINDS :], new]
                found = _with_others(found, new.update(view, None))
        return found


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


def _are_blobs(found: Detections) -> np.ndarray:
    """Which rows are the motion detector's, whose blobs take in all that touches."""
    return np.zeros(len(found), bool) if found.patches is None else found.patches["owner"].any(axis=(1, 2))


def _is_covered(box: np.ndarray, found: Detections) -> bool:
    """Whether a known thing lies over the box that could hide it."""
    area, sizes = box[2] * box[3], found.boxes[:, 2:].prod(axis=1)
    is_backdrop = np.array([label in BACKDROPS for label in found.labels or [""] * len(found)], bool)
    over = shared_areas(box[None], found.boxes)[0] > 0.5 * area
    return bool((over & (sizes > 0.8 * area) & ~_are_blobs(found) & ~is_backdrop).any())


def _with_others(found: Detections, covers: Detections) -> Detections:
    """Add the covers that the detector lacks, in place of blobs that take in more or less than one of them."""
    same = overlaps(found.boxes, covers.boxes) > np.where(_are_blobs(found), 0.8, _SAME)[:, None]
    shared = shared_areas(found.boxes, covers.boxes)
    tangled = (
        shared > 0.3 * np.minimum.outer(found.boxes[:, 2:].prod(axis=1), covers.boxes[:, 2:].prod(axis=1))
    ) & ~same.any(axis=0)
    kept = ~(_are_blobs(found) & tangled.any(axis=1))
    return joined(take(found, kept), take(covers, ~same[kept].any(axis=0)))


def _with_targets(found: Detections, boxes: np.ndarray) -> Detections:
    """A detector's own box of a target is kept for its label and outline; its doubles are dropped."""
    flags = np.zeros(len(found), np.uint8) if found.flags is None else found.flags.copy()
    kept, unknown = np.ones(len(found), bool), np.ones(len(boxes), bool)
    for index, shared in enumerate(overlaps(boxes, found.boxes)):
        kept &= (shared < 0.6 * _SAME) | (flags & Flag.TARGET > 0)
        if shared.max(initial=0) >= _SAME:
            row = shared.argmax()
            flags[row], kept[row], unknown[index] = flags[row] & Flag.CONTAINER | Flag.TARGET, True, False
    scores = None if found.scores is None else np.where(flags & Flag.TARGET, 1.0, found.scores)
    added = Detections(boxes[unknown], flags=np.full(unknown.sum(), Flag.TARGET, np.uint8))
    return joined(take(replace(found, flags=flags, scores=scores), kept), added)
