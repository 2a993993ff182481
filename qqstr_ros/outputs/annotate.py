"""Draws what is believed over a picture: solid boxes for what is seen, dashed ones for what is hidden."""

from collections.abc import Sequence

import cv2
import numpy as np

from qqstr_ros.outputs.drawing import Color, Rectangle, caption, color_of, dashed_rectangle, paste, wrap
from qqstr_ros.scene.events import Event, Kind
from qqstr_ros.scene.frame import Frame
from qqstr_ros.scene.tracks import NO_PARENT, State, Tracks
from qqstr_ros.scene.verdict import Violation

_BLANK, _DARK, _WHITE, _RED, _GREY = 40, (24, 24, 24), (255, 255, 255), (40, 40, 220), (150, 150, 150)
_PHRASES = {State.OCCLUDED: "occluded by", State.CONTAINED: "contained in", State.CARRIED: "carried in"}
BELIEVED = 0.15  # confidence under which an object is not drawn
_ALARM_SECONDS = 3.0
_MAX_LINES = 3  # of alarms, and of things out of view
_MAX_CAPTIONS = 40  # more would cover the picture
_FARTHEST_MILLIMETRES = 8000


class Alarms:
    """Keeps each violation on show for long enough to be read."""

    def __init__(self) -> None:
        self._shown: list[Event] = []

    def update(self, tracks: Tracks) -> list[Event]:
        self._shown = [event for event in self._shown if 0 <= tracks.stamp - event.time < _ALARM_SECONDS]
        self._shown += _violations(tracks)
        return self._shown


def canvas(frame: Frame) -> np.ndarray:
    """What to draw on: the colour picture, else depth or masks in grey, else a blank."""
    if frame.color is not None:
        return frame.color
    grey = np.full((frame.camera.height, frame.camera.width), _BLANK, np.uint8)
    if frame.depth is not None:
        nearness = 1 - np.sqrt(np.minimum(frame.depth / _FARTHEST_MILLIMETRES, 1))
        grey[frame.depth > 0] = (_BLANK + 200 * nearness)[frame.depth > 0]
    elif frame.mask is not None:
        grey[frame.mask != 0] = 3 * _BLANK
    return cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR)


def annotate(
    picture: np.ndarray,
    tracks: Tracks,
    alarms: Sequence[Event] | None = None,
    scale: Sequence[float] | np.ndarray = (1.0, 1.0),
) -> np.ndarray:
    """A copy of the BGR picture with the tracks on it.

    `alarms` are the violations to show: this frame's by default, or those of `Alarms`. `scale` is the picture's
    width and height over those of the frame that was tracked.
    """
    sheet = _Sheet(picture.copy(), np.tile(scale, 2))
    rows = tracks.rows[tracks.rows["confidence"] >= BELIEVED]
    seen = rows[rows["state"] == State.VISIBLE]
    hidden = rows[np.isin(rows["state"], list(_PHRASES))]
    hidden = hidden[np.argsort(-hidden["confidence"], kind="stable")]
    for row in seen:
        sheet.solid(row["box"], _GREY if row["scenery"] else color_of(row["id"]), thin=row["scenery"])
    for row in hidden:
        sheet.ellipse(row["region"], color_of(row["id"]))
        sheet.dashed(row["box"], color_of(row["id"]))
    sheet.banners(_violations(tracks) if alarms is None else alarms)
    away = rows[(rows["state"] == State.OUT_OF_VIEW) & ~rows["scenery"]]
    sheet.footnote([tracks.name(object_id) for object_id in away["id"][np.argsort(-away["confidence"], kind="stable")]])
    for row in hidden[:_MAX_CAPTIONS]:
        sheet.label(row["box"], _belief(tracks, row), color_of(row["id"]), _DARK, below=True)
    for row in seen[~seen["scenery"]][:_MAX_CAPTIONS]:
        sheet.label(row["box"], tracks.name(row["id"]), _DARK, color_of(row["id"]), below=False)
    return sheet.picture


def _violations(tracks: Tracks) -> list[Event]:
    return [event for event in tracks.events if event.kind == Kind.VIOLATION]


def _belief(tracks: Tracks, row: np.void) -> str:
    phrase = _PHRASES[State(row["state"])]
    place = phrase.split()[0] if row["parent"] == NO_PARENT else f"{phrase} {tracks.name(row['parent'])}"
    return f"{tracks.name(row['id'])} {place} ({row['confidence']:.1f})"


class _Sheet:
    """A picture, with strokes and text sized for it, and captions that keep clear of each other."""

    def __init__(self, picture: np.ndarray, scale: np.ndarray) -> None:
        self.picture, self._scale = picture, scale
        self._height, self._width = picture.shape[:2]
        self._stroke = max(1, round(self._width / 420))
        self._text = max(10, round(self._width**0.5 / 2))
        self._taken: list[Rectangle] = []

    def solid(self, box: Sequence[float], color: Color, thin: bool = False) -> None:
        left, top, right, bottom = self._rectangle(box)
        cv2.rectangle(self.picture, (left, top), (right, bottom), color, 1 if thin else self._stroke)

    def dashed(self, box: Sequence[float], color: Color) -> None:
        dashed_rectangle(self.picture, self._rectangle(box), color, self._stroke)

    def ellipse(self, box: Sequence[float], color: Color) -> None:
        left, top, right, bottom = self._rectangle(box)
        center, axes = ((left + right) // 2, (top + bottom) // 2), (abs(right - left) // 2, abs(bottom - top) // 2)
        cv2.ellipse(self.picture, center, axes, 0, 0, 360, color, 1, cv2.LINE_AA)

    def label(self, box: Sequence[float], text: str, ink: Color, paper: Color, below: bool) -> None:
        """Beside its box, or left out where there is no room."""
        strip = caption(text, self._text, ink, paper)
        height, width = strip.shape[:2]
        left, top, _, bottom = self._rectangle(box)
        left = max(0, min(left, self._width - width))
        under, over = bottom + self._stroke + 1, top - height
        for start in (under, under + height, over, under + 2 * height) if below else (over, top, over - height, under):
            if 0 <= start <= self._height - height and self._is_free((left, start, left + width, start + height)):
                self._put(strip, left, start)
                return

    def banners(self, alarms: Sequence[Event]) -> None:
        top = 0
        for alarm in alarms[-_MAX_LINES:]:
            if isinstance(alarm, Violation):
                left, upper, right, lower = np.add(self._rectangle(alarm.box), np.array([-2, -2, 2, 2]) * self._stroke)
                cv2.rectangle(self.picture, (left, upper), (right, lower), _RED, 2 * self._stroke)
            title = (alarm.expectation or "expectation").replace("_", " ").capitalize()
            for line in wrap(f"{title} violated: {alarm.explanation}", self._text, self._width):
                strip = caption(line, self._text, _WHITE, _RED)
                self.picture[top : top + len(strip)] = _RED
                paste(self.picture, strip, 0, top)
                top += len(strip)
        self._taken.append((0, 0, self._width, top))

    def footnote(self, names: Sequence[str]) -> None:
        if names:
            more = f" and {len(names) - _MAX_LINES} more" * (len(names) > _MAX_LINES)
            strip = caption(f"out of view: {', '.join(names[:_MAX_LINES])}{more}", self._text, _WHITE, _DARK)
            self._put(strip, 0, self._height - len(strip))

    def _put(self, strip: np.ndarray, left: int, top: int) -> None:
        paste(self.picture, strip, left, top)
        self._taken.append((left, top, left + strip.shape[1], top + strip.shape[0]))

    def _is_free(self, area: Rectangle) -> bool:
        left, top, right, bottom = area
        return not any(left < r and x < right and top < b and y < bottom for x, y, r, b in self._taken)

    def _rectangle(self, box: Sequence[float]) -> Rectangle:
        x, y, w, h = np.nan_to_num(box * self._scale, nan=-self._width).clip(-2 * self._width, 4 * self._width)
        return round(x), round(y), round(x + w), round(y + h)
