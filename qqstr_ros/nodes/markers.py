"""Tracks as rviz markers: hidden objects are ghosts inside their translucent containers."""

import textwrap
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any

import numpy as np
from builtin_interfaces.msg import Duration
from geometry_msgs.msg import Vector3
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from qqstr_ros.nodes.convert.arrays import point
from qqstr_ros.nodes.layout import Layout
from qqstr_ros.outputs.annotate import BELIEVED
from qqstr_ros.outputs.drawing import color_of
from qqstr_ros.scene.events import Event
from qqstr_ros.scene.tracks import State, Tracks
from qqstr_ros.scene.verdict import Violation

_LIFETIME = Duration(sec=2)  # so that nothing stays on show after this node or its input has died
_RED = (40, 40, 255)  # BGR, as color_of gives them
_SIGMAS = 2.5  # radius of the sphere that holds 90% of a Gaussian
_MAX_OBJECTS = 200
_PHRASES = {State.OCCLUDED: "behind", State.CONTAINED: "in", State.CARRIED: "in"}
_CORNERS = np.array(list(product((-0.5, 0.5), repeat=3)))
_EDGES = _CORNERS[[end for a in range(8) for bit in (1, 2, 4) if not a & bit for end in (a, a | bit)]]
_TURN = np.linspace(0, 2 * np.pi, 32, endpoint=False)
_DASHED_RING = np.c_[np.cos(_TURN), np.sin(_TURN), np.zeros_like(_TURN)]


def cleared(header: Any) -> Any:
    """Every array starts by deleting all markers, so a viewer that missed one still shows nothing stale."""
    return MarkerArray(markers=[Marker(header=header, action=Marker.DELETEALL)])


class MarkerPainter:
    def __init__(self, trail: float) -> None:
        self._trail = trail
        self._trails: dict[int, deque[tuple[float, Any]]] = {}

    def paint(self, tracks: Tracks, layout: Layout, alarms: Sequence[Event], header: Any) -> Any:
        self._tracks, self._layout, self._header = tracks, layout, header
        rows = tracks.rows[np.isin(tracks.id, list(layout.centers)) & (tracks.confidence >= BELIEVED)]
        rows = rows[np.argsort(-rows["confidence"], kind="stable")[:_MAX_OBJECTS]]
        self._trails = {each: self._trails.get(each, deque()) for each in rows["id"].tolist()}
        self._stacked: dict[int, int] = {}
        self._texts = np.empty((0, 4))  # as the camera sees them: x and y of the middle, half the width and height
        array = cleared(header)
        for row in rows:
            array.markers += self._visible(row) if row["state"] == State.VISIBLE else self._hidden(row)
            array.markers += self._trail_of(int(row["id"]))
        array.markers += self._other_places()
        for index, alarm in enumerate(alarms):
            array.markers += self._violation(index, alarm)
        return array

    def _visible(self, row: np.void) -> Iterator[Any]:
        key, center, size = self._body(row)
        yield self._marker("objects", key, Marker.CUBE, center, size, alpha=0.35)
        yield self._text("labels", key, self._above(key, 1), self._tracks.name(key))
        if row["parent"] in self._layout.centers:
            yield self._arrow(key, center, self._layout.centers[row["parent"]])

    def _hidden(self, row: np.void) -> Iterator[Any]:
        key, center, size = self._body(row)
        yield self._marker("ghosts", key, Marker.SPHERE, center, size, alpha=0.4 + 0.5 * row["confidence"])
        yield self._lines("outlines", key, center, _EDGES * size, 1.0)
        if row["position_sigma"] > 0:
            radius = size[:2].max() / 2 + _SIGMAS * row["position_sigma"]
            yield self._lines("uncertainty", key, center, _DASHED_RING * radius, 0.7)
        parent = int(row["parent"])
        if parent in self._layout.centers and row["state"] in _PHRASES:
            # The ghost is inside its parent, so its label floats above, and the arrow points from there.
            level = self._stacked[parent] = self._stacked.get(parent, 3) + 2
            place, words = self._above(parent, level), f"{_PHRASES[row['state']]} {self._tracks.name(parent)}"
            yield self._arrow(key, self._above(parent, level - 0.7), self._above(parent, 1.7))
        else:
            place, words = self._above(key, 1), State(row["state"]).name.lower().replace("_", " ")
        yield self._text("labels", key, place, f"{self._tracks.name(key)} {words} ({row['confidence']:.2f})")

    def _other_places(self) -> Iterator[Any]:
        places = self._tracks.places
        others = places[1:][(places["id"][1:] == places["id"][:-1]) & (places["probability"][1:] >= 0.05)]
        for index, place in enumerate(others):
            center, key = self._layout.locate(place["position"], place["box"]), int(place["id"])
            if key in self._trails and center is not None:
                size, color = [self._layout.sizes[key].min()] * 3, color_of(key)
                yield self._marker(
                    "other_places", index, Marker.SPHERE, center, size, color, 0.1 + place["probability"]
                )

    def _trail_of(self, key: int) -> Iterator[Any]:
        trail, now = self._trails[key], self._tracks.stamp
        while trail and not 0 <= now - trail[0][0] <= self._trail:
            trail.popleft()
        trail.append((now, point(self._layout.centers[key])))
        if len(trail) > 1:
            marker = self._marker("trails", key, Marker.LINE_STRIP, None, (self._layout.unit / 30, 0, 0), alpha=0.7)
            marker.points = [each for _, each in trail]
            yield marker

    def _violation(self, index: int, alarm: Event) -> Iterator[Any]:
        center = self._layout.locate(alarm.position, alarm.box) if isinstance(alarm, Violation) else None
        center = self._layout.centers.get(alarm.id, self._layout.middle) if center is None else center
        unit = self._layout.unit
        yield self._marker("violations", 2 * index, Marker.SPHERE, center, [unit] * 3, _RED, 0.5)
        place = center - self._layout.up * unit * (1.2 + index)  # labels are above
        yield self._text("violations", 2 * index + 1, place, textwrap.fill(alarm.explanation, 40), _RED)

    def _body(self, row: np.void) -> tuple[int, np.ndarray, np.ndarray]:
        key = int(row["id"])
        return key, self._layout.centers[key], self._layout.sizes[key]

    def _above(self, key: int, lines: float) -> np.ndarray:
        height = self._layout.sizes[key][2] / 2 + lines * self._layout.unit / 4
        return self._layout.centers[key] + self._layout.up * height

    def _lines(self, group: str, key: int, center: np.ndarray, ends: np.ndarray, alpha: float) -> Any:
        marker = self._marker(group, key, Marker.LINE_LIST, center, (self._layout.unit / 50, 0, 0), alpha=alpha)
        marker.points = [point(end) for end in ends]
        return marker

    def _arrow(self, key: int, start: np.ndarray, end: np.ndarray) -> Any:
        unit = self._layout.unit
        marker = self._marker("relations", key, Marker.ARROW, None, (unit / 20, unit / 7, unit / 6))
        marker.points = [point(start), point(end)]
        return marker

    def _text(self, group: str, key: int, place: np.ndarray, text: str, color: Any = None) -> Any:
        height = self._layout.unit / 3.5
        place = self._clear_of_others(place, text, height)
        # rviz takes scale.x as the width of a space.
        marker = self._marker(group, key, Marker.TEXT_VIEW_FACING, place, (height / 3, 0, height), color)
        marker.text = text
        return marker

    def _clear_of_others(self, place: np.ndarray, text: str, height: float) -> np.ndarray:
        """The first place straight above where it covers no earlier text, seen from the camera's side."""
        lines, axes = text.splitlines() or [""], self._layout.axes
        half = np.array([0.27 * max(map(len, lines)), 0.55 * len(lines)]) * height
        while (abs(self._texts[:, :2] - place @ axes[:, 1:]) < self._texts[:, 2:] + half).all(axis=1).any():
            place = place + self._layout.up * height
        self._texts = np.vstack([self._texts, np.r_[place @ axes[:, 1:], half]])
        return place

    def _marker(
        self, group: str, key: int, kind: int, center: Any, size: Any, color: Any = None, alpha: float = 1.0
    ) -> Any:
        blue, green, red = (value / 255 for value in color or color_of(key))
        x, y, z = map(float, size)
        marker = Marker(header=self._header, ns=group, id=key, type=kind, lifetime=_LIFETIME)
        marker.scale, marker.color = Vector3(x=x, y=y, z=z), ColorRGBA(r=red, g=green, b=blue, a=float(alpha))
        if center is not None:
            is_body = group in ("objects", "ghosts", "outlines")
            marker.pose.position = point(center)
            marker.pose.orientation = self._layout.turn_of(key) if is_body else self._layout.orientation
        return marker
