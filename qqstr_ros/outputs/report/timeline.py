"""Each object's history: its spans of one state, its events, and its box and confidence whenever they change."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from qqstr_ros.outputs.names import renamed
from qqstr_ros.outputs.playtime import Playtime
from qqstr_ros.scene.boxes import iou
from qqstr_ros.scene.events import Kind
from qqstr_ros.scene.tracks import NO_PARENT, State, Tracks

_MOST_EVENTS = 200  # of one object, the latest
_BOX_STEP = 8  # thousandths of the picture by which a box must move to be noted again


@dataclass(slots=True)
class _History:
    scenery: bool = False
    believed: list[float] = field(default_factory=lambda: [0.0] * 4)  # its box when it was last unseen
    spans: list[list[Any]] = field(default_factory=list)  # first index, last index, state, parent
    boxes: list[list[int]] = field(default_factory=list)  # index, then x, y, w, h in thousandths of the picture
    confidences: list[tuple[int, float]] = field(default_factory=list)
    events: list[tuple[int, str]] = field(default_factory=list)


class Timeline:
    def __init__(self, fps: float) -> None:
        self.times: list[float] = []  # of each frame in the video, seconds
        self.returns: list[float] = []  # for each reappearance, the overlap of the believed box with the one then seen
        self.names: dict[int, str] = {}  # the latest
        self._playtime, self._labels = Playtime(fps), set[str]()
        self._objects: dict[int, _History] = {}

    def add(self, tracks: Tracks, size: tuple[int, int]) -> None:
        index, rows = len(self.times), tracks.rows
        self.times.append(round(self._playtime.advance(tracks.stamp), 4))
        shares = np.nan_to_num(1000 * rows["box"] / np.tile(size, 2)).round().astype(int).tolist()
        columns = (rows[name].tolist() for name in ("id", "label", "state", "parent", "confidence", "scenery", "box"))
        for share, number, label, state, parent, confidence, scenery, box in zip(shares, *columns, strict=True):
            history = self._objects.get(number) or self._objects.setdefault(number, _History())
            place, spans = [state, None if parent == NO_PARENT else parent], history.spans
            if spans and spans[-1][1:] == [index - 1, *place]:
                spans[-1][1] = index
            else:
                spans.append([index, index, *place])
            if (
                not history.boxes
                or max(abs(a - b) for a, b in zip(share, history.boxes[-1][1:], strict=True)) > _BOX_STEP
            ):
                history.boxes.append([index, *share])
            if not history.confidences or history.confidences[-1][1] != round(confidence, 2):
                history.confidences.append((index, round(confidence, 2)))
            self._labels.add(word := tracks.vocabulary[label])
            self.names[number], history.scenery = f"{word or 'object'} {number}", scenery
            history.believed = history.believed if state == State.VISIBLE else box
        for event in (each for each in tracks.events if each.id in self._objects):
            history = self._objects[event.id]
            history.events = [*history.events[1 - _MOST_EVENTS :], (index, event.explanation)]
            if event.kind == Kind.REAPPEARED:
                seen = rows["box"][rows["id"].searchsorted(event.id)].tolist()
                self.returns.append(iou(_corners(history.believed), _corners(seen)))

    def told(self, sentence: str) -> str:
        return renamed(sentence, self.names, list(self._labels))

    def objects(self) -> list[dict[str, Any]]:
        return [
            {
                "id": number,
                "name": self.names[number],
                "events": [(index, self.told(sentence)) for index, sentence in history.events],
                **{name: getattr(history, name) for name in ("scenery", "spans", "boxes", "confidences")},
            }
            for number, history in sorted(self._objects.items())
        ]


def _corners(box: list[float]) -> tuple[float, float, float, float]:
    x, y, w, h = box
    return x, y, x + w, y + h
