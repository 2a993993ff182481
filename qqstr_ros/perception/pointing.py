"""Finds out which track each box that the user pointed at has become."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from qqstr_ros.scene.detection_rows import overlaps
from qqstr_ros.scene.detections import Flag
from qqstr_ros.scene.facts import Description
from qqstr_ros.scene.tracks import Tracks

_PATIENCE = 60.0  # seconds: a live segmenter may have to load first
_SAME = 0.5  # overlap with what was a target already


@dataclass(eq=False)
class _Pointer:
    box: np.ndarray
    name: str
    on_found: Callable[[int], None] | None
    since: float | None = None


class Pointing:
    def __init__(self) -> None:
        self._waiting: list[_Pointer] = []
        self.instances: dict[int, int] = {}  # by the id of each target, the detector's number for it, or 0

    def add(self, box: np.ndarray, name: str, on_found: Callable[[int], None] | None) -> None:
        self._waiting.append(_Pointer(box, " ".join(name.split()), on_found))

    def resolve(self, tracks: Tracks) -> list[Description]:
        """The names that now have a track."""
        if not (self._waiting or tracks.evidence.instances is not None):
            return []
        rows = tracks.rows[(tracks.rows["flags"] & Flag.TARGET > 0) & (tracks.rows["detection"] >= 0)]
        is_new, named = np.array([each not in self.instances for each in rows["id"].tolist()], bool), []
        for pointer in list(self._waiting):
            pointer.since = tracks.stamp if pointer.since is None else pointer.since
            shared = overlaps(pointer.box[None], np.asarray(tracks.evidence.boxes)[rows["detection"]])[0]
            fits = np.where(is_new, shared + 1e-3 * (len(self._waiting) == 1), shared * (shared > _SAME))
            if fits.any():
                object_id, is_new[fits.argmax()] = int(rows["id"][fits.argmax()]), False
                named += [Description(object_id, pointer.name)] * bool(pointer.name)
                if pointer.on_found:
                    pointer.on_found(object_id)
            if fits.any() or abs(tracks.stamp - pointer.since) > _PATIENCE:
                self._waiting.remove(pointer)
        numbers = (
            np.zeros(len(rows), int)
            if tracks.evidence.instances is None
            else tracks.evidence.instances[rows["detection"]]
        )
        self.instances.update(zip(rows["id"].tolist(), numbers.tolist(), strict=True))
        return named
