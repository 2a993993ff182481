"""Each object's history, as spans of frames in which nothing about it changed."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from qqstr_ros.scene.boxes import iou
from qqstr_ros.scene.tracks import NO_PARENT, State, Tracks

_HIDDEN = (State.OCCLUDED, State.CONTAINED, State.CARRIED)
_CONFIDENCE_STEP = 0.05  # a hidden object's span is split when its confidence has moved this far


@dataclass(slots=True)
class _History:
    name: str = ""
    scenery: bool = False
    box: np.ndarray = field(default_factory=lambda: np.zeros(4))
    spans: list[list[Any]] = field(default_factory=list)  # first index, last index, state, parent, confidence


class Timeline:
    def __init__(self) -> None:
        self.times: list[float] = []  # of each frame, seconds from the first
        self.returns: list[float] = []  # for each reappearance, the overlap of the believed box with the one then seen
        self._start = 0.0
        self._objects: dict[int, _History] = {}

    def add(self, tracks: Tracks) -> None:
        index = len(self.times)
        self._start = self._start if index else tracks.stamp
        self.times.append(round(tracks.stamp - self._start, 3))
        for row in tracks.rows:
            object_id, state, parent = int(row["id"]), int(row["state"]), int(row["parent"])
            history = self._objects.setdefault(object_id, _History())
            now = [index, index, state, None if parent == NO_PARENT else parent, round(float(row["confidence"]), 2)]
            last = history.spans[-1] if history.spans and history.spans[-1][1] == index - 1 else None
            if last and last[2] in _HIDDEN and state == State.VISIBLE and last[3] is not None:
                self.returns.append(iou(_corners(history.box), _corners(row["box"])))
            if last and last[2:4] == now[2:4] and (state == State.VISIBLE or abs(last[4] - now[4]) < _CONFIDENCE_STEP):
                last[1] = index
            else:
                history.spans.append(now)
            history.name = f"{tracks.vocabulary[row['label']] or 'object'} {object_id}"
            history.scenery, history.box = bool(row["scenery"]), row["box"].copy()

    def objects(self) -> list[dict[str, Any]]:
        return [
            {"id": object_id, "name": history.name, "scenery": history.scenery, "spans": history.spans}
            for object_id, history in sorted(self._objects.items())
        ]


def _corners(box: np.ndarray) -> tuple[float, float, float, float]:
    x, y, w, h = box.tolist()
    return x, y, x + w, y + h
