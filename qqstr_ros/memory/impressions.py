"""Copies what a frame's tracks say of each object into its entry."""

from collections.abc import Mapping, Sequence

import numpy as np

from qqstr_ros.memory.entries import Entry
from qqstr_ros.scene.camera import Camera, transform
from qqstr_ros.scene.detections import Detections, Flag
from qqstr_ros.scene.shapes import FORMS
from qqstr_ros.scene.tracks import Role, State, Tracks

_COPIED = ("state", "parent", "last_seen", "since", "confidence", "presence", "flags", "role", "scenery", "box")
_MEASURED = ("position", "extent", "position_sigma")
_INSIDE = (State.CONTAINED, State.CARRIED)
_WHOLE = 0.7  # share of its box that shows in a view that says how it looks
_LEARNING = 0.3  # share of a new view in its look
_PLAIN = 0.6  # probability of a form
_REACH = 1.0  # sizes of an object within which a hand or a person is near it
_LATELY = 1.0  # seconds


def anchors_of(boxes: np.ndarray, positions: np.ndarray, extents: np.ndarray, seen: Detections) -> np.ndarray:
    """(n, 2, 3): for Entry.anchor and Entry.span. NaN for what has neither depth nor a box in the picture."""
    camera = seen.camera or Camera.typical(640, 480)
    flat = camera.lift(boxes[:, :2] + boxes[:, 2:] / 2 - 0.5, np.ones(len(boxes)))
    sides = boxes[:, 2:] / (camera.fx, camera.fy)
    guessed = np.stack([transform(pose_of(seen), flat), np.c_[sides, sides.min(axis=1)]], axis=1)
    guessed[sides.min(axis=1) <= 0] = np.nan
    return np.where(np.isfinite(positions[:, None, 2:]), np.stack([positions, extents], axis=1), guessed)


def pose_of(seen: Detections) -> np.ndarray:
    return np.eye(4) if seen.fixed_pose is None else seen.fixed_pose


def take_rows(tracks: Tracks, entries: Mapping[int, Entry], grippers: Sequence[str]) -> None:
    """Rows that have no entry are passed over."""
    rows, seen = tracks.rows, tracks.evidence
    columns = {
        name: rows[name].tolist() for name in (*_COPIED, *_MEASURED, "orientation", "size", "label", "detection")
    }
    anchors = anchors_of(rows["box"], rows["position"], rows["extent"], seen)
    placed, places = np.isfinite(anchors).all(axis=(1, 2)).tolist(), _places(tracks)
    for index, object_id in enumerate(rows["id"].tolist()):
        if (entry := entries.get(object_id)) is None:
            continue
        is_lost = columns["state"][index] == State.LOST or columns["presence"][index] < 0.5
        for name in (*_COPIED, *_MEASURED * (not is_lost)):  # what has gone keeps its last believed place
            setattr(entry, name, columns[name][index])
        if columns["size"][index][0]:
            entry.orientation, entry.size = columns["orientation"][index], columns["size"][index]
        label = tracks.vocabulary[columns["label"][index]]
        entry.label = entry.label if label == entry.name else label
        if placed[index]:
            entry.anchor, entry.span = anchors[index].tolist()
        entry.places = places.get(object_id, [])
        if (detection := columns["detection"][index]) >= 0:
            _take_view(entry, seen, detection, grippers)
    _note_who_is_near(tracks, entries)


def _places(tracks: Tracks) -> dict[int, list[list[float]]]:
    places, found = tracks.places, dict[int, list[list[float]]]()
    points = anchors_of(places["box"], places["position"], places["position"], tracks.evidence)[:, 0]
    containers = places["parent"].clip(0) * np.isin(places["state"], (*_INSIDE, State.OUT_OF_VIEW))
    for object_id, place in zip(places["id"].tolist(), np.c_[containers, places["probability"], points], strict=True):
        if np.isfinite(place).all():
            found.setdefault(object_id, []).append(place.tolist())
    return found


def _take_view(entry: Entry, seen: Detections, row: int, grippers: Sequence[str]) -> None:
    if seen.instances is not None and 0 < -seen.instances[row] <= len(grippers):
        entry.gripper = grippers[-1 - seen.instances[row]]
    if seen.appearance is None or not np.isfinite(look := seen.appearance[row]).all():
        return
    if not entry.look or np.prod(seen.boxes[row][2:]) > _WHOLE * entry.box[2] * entry.box[3]:
        from qqstr_ros.perception.appearance.color import color_of_look  # boxes alone need no OpenCV

        mean = look + (1 - _LEARNING) * (entry.look - look) if entry.look else look
        entry.look, entry.color = mean.astype(float).round(4).tolist(), color_of_look(look) or entry.color


def _note_who_is_near(tracks: Tracks, entries: Mapping[int, Entry]) -> None:
    rows = tracks.rows[tracks.stamp - tracks.rows["last_seen"] < _LATELY]
    is_person = np.array([tracks.vocabulary[label] == "person" for label in rows["label"].tolist()], bool)
    is_agent = is_person | (rows["flags"] & Flag.HAND > 0) | (rows["role"] == Role.AGENT)
    agents = [entries[each] for each in rows["id"][is_agent].tolist() if each in entries]
    for entry in (entries[each] for each in rows["id"][~is_agent].tolist() if each in entries):
        gap, title = min(((_gap(entry.box, agent.box), agent.title) for agent in agents), default=(np.inf, ""))
        if gap < _REACH * max(entry.box[2:]):
            entry.near = title
        elif entry.state == State.VISIBLE and entry.last_seen == tracks.stamp:
            entry.near = ""


def _gap(a: Sequence[float], b: Sequence[float]) -> float:
    return max(max(a[axis] - b[axis] - b[axis + 2], b[axis] - a[axis] - a[axis + 2]) for axis in (0, 1))


class Forms:
    """Adds up what each view says of an object's form."""

    def __init__(self) -> None:
        self._sums: dict[int, np.ndarray] = {}

    def add(self, tracks: Tracks) -> None:
        if tracks.evidence.shapes is not None:
            rows = tracks.rows[tracks.rows["detection"] >= 0]
            shapes = tracks.evidence.shapes[rows["detection"]]
            judged = shapes["diameter"] > 0
            for object_id, odds in zip(rows["id"][judged].tolist(), np.exp(shapes["forms"][judged]), strict=True):
                self._sums[object_id] = self._sums.get(object_id, 0.0) + odds

    def write(self, entries: Mapping[int, Entry]) -> None:
        """The others are forgotten."""
        self._sums = {object_id: sums for object_id, sums in self._sums.items() if object_id in entries}
        for object_id, sums in self._sums.items():
            entries[object_id].form = FORMS[sums.argmax()] if sums.max() > _PLAIN * sums.sum() else ""
