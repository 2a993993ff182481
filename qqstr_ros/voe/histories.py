"""Keeps a history for each of the reasoner's tracks."""

import math
from dataclasses import replace
from itertools import combinations

import numpy as np

from qqstr_ros.scene.detections import Flag
from qqstr_ros.scene.tracks import State, Tracks
from qqstr_ros.scene.turning import turned_boxes, turned_vectors
from qqstr_ros.voe.history import History
from qqstr_ros.voe.sighting import Sighting, gap

_CREATURES = frozenset({"person", "cat", "dog", "bird", "horse"})
_HELD = (State.CONTAINED, State.CARRIED)
_CONVEX = 0.78  # share of its box that a cup or box fills, and a fist with its wrist does not
_SCREEN = 5.0  # times an object's area
_BLENDING = 0.3  # seconds
_LEAST_AGENT = 0.3  # share of an object's area
_ROD = 0.5  # of an object's size: what is thinner on average cannot close round it
_REACH = 0.5  # of an object's sizes
_UNCOVERING = 1.0  # seconds after a container is lifted, in which the hand that lifts it is still near


class Histories:
    def __init__(self) -> None:
        self.by_id: dict[int, History] = {}
        self.present: list[History] = []  # seen in the latest frame
        self.unseen: list[History] = []
        self.creature_at = -math.inf  # when a person or an animal was last in view
        self._boxes: dict[int, list[float]] = {}

    def update(self, tracks: Tracks, quarters: int) -> None:
        """`quarters` turn the picture upright."""
        rows, evidence = tracks.rows, tracks.evidence
        assert evidence.shapes is not None and evidence.camera is not None
        for young, old in rows[["id", "same_as"]][rows["same_as"] > 0].tolist():
            if young in self.by_id and old in self.by_id and self.by_id[old].last.time <= self.by_id[young].first.time:
                self.by_id[old].absorb(self.by_id[young])
        rows, known, shapes = rows[rows["state"] != State.LOST], self.by_id, evidence.shapes.tolist()
        self.by_id, self.present, self.unseen = {}, [], []
        self._boxes = dict(
            zip(rows["id"].tolist(), turned_boxes(rows["box"], evidence.camera.size, quarters).tolist(), strict=True)
        )
        follows_targets = not np.isfinite(rows["position"]).any() and bool((rows["flags"] & Flag.TARGET).any())
        motions = turned_vectors(np.stack([rows["velocity"], rows["shift"]], axis=1), quarters).tolist()
        columns = rows[["id", "label", "flags", "detection", "state", "parent"]].tolist()
        for (number, label, flags, detection, state, parent), (velocity, shift) in zip(columns, motions, strict=True):
            history, word = known.get(number), tracks.vocabulary[label]
            shift = (shift[0] + history.shift[0], shift[1] + history.shift[1]) if history else (0.0, 0.0)
            if detection >= 0:
                animate = bool(flags & Flag.HAND) or word.lower() in _CREATURES or word.lower() == "robot"
                self.creature_at = tracks.stamp if word.lower() in _CREATURES else self.creature_at
                sighting = Sighting(*shapes[detection], tracks.stamp, *shift, animate)  # type: ignore[call-arg]
                history = history or History(number, "", sighting, sighting)
                history.name, history.velocity = f"{word or 'object'} {number}", tuple(velocity)
                history.is_blob = bool(flags & Flag.PIECE) and not sighting.depth
                history.is_cover = follows_targets and not flags & Flag.TARGET
                history.has_unknown_neighbours = follows_targets
                history.add(sighting)
                self.present.append(history)
            elif history is not None:
                _note_hiding(history, known.get(parent), state, tracks.stamp)
                self.unseen.append(history)
            if history is not None:
                history.shift, self.by_id[number] = shift, history
        self._note_reaches(tracks.stamp)
        self._note_blends(tracks.stamp)

    def place_of(self, history: History) -> Sighting:
        """Its best view, moved to where the reasoner believes it to be."""
        (x, y, w, h), best = self._boxes[history.id], history.best
        pixel = best.size / max(best.span, 1.0)
        across = pixel * (x + w / 2 - history.shift[0] - best.spot[0])
        up = -pixel * (y + h / 2 - history.shift[1] - best.spot[1])
        heights = {"z": best.z + up, "low_z": best.low_z + up, "high_z": best.high_z + up}
        sides = {"x": best.x + across, "low_x": best.low_x + across, "high_x": best.high_x + across}
        return replace(best, left=x, top=y, right=x + w, bottom=y + h, **heights, **sides)  # type: ignore[arg-type]

    def _note_blends(self, time: float) -> None:
        """Without depth, only a much larger blob is plainly an occluder."""
        blobs = [
            each
            for each in self.by_id.values()
            if each.is_blob and each.travelled and time - each.last.time < _BLENDING
        ]
        for first, second in combinations(blobs, 2):
            a, b = first.last, second.last
            if (
                a.meets(b, 0.5 * min(a.span, b.span))
                and 1 / _SCREEN < first.best.area / (second.best.area + 1) < _SCREEN
            ):
                first.blended_at = second.blended_at = time

    def _note_reaches(self, time: float) -> None:
        agents = [
            each for each in self.present if each.may_grasp and each.seen > 2 and not (each.free and each.is_measurable)
        ]
        for history in self.by_id.values() if agents else ():
            if time - history.enclosed_at < _UNCOVERING:
                continue
            place = history.last if history.last.time == time else self.place_of(history)
            if any(agent is not history and _can_reach(agent.last, place) for agent in agents):
                history.reached_at = time
                history.looks.clear()  # a hand may open it, squeeze it or exchange it


def _note_hiding(history: History, parent: History | None, state: int, time: float) -> None:
    if parent is None:
        return
    history.hid_at, history.occluder = time, parent
    if state in _HELD and parent.may_grasp and (parent.last.animate or parent.last.fill < _CONVEX):
        history.reached_at = time
    elif state in _HELD:
        history.enclosed_at, history.reached_at = time, -math.inf


def _can_reach(agent: Sighting, place: Sighting) -> bool:
    if not agent.meets(place, _REACH * place.span) or 0 < agent.area < _LEAST_AGENT * place.area:
        return False
    if not agent.animate and agent.area < _ROD * max(agent.width, agent.height) * place.span:
        return False
    if not (agent.depth and place.depth):
        return agent.animate
    return gap(agent, place) < _REACH * place.size and agent.farthest > place.depth - (1 + _REACH) * place.size
