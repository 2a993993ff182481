"""A track's shape in one frame, and how two of them relate."""

import math
from dataclasses import dataclass

from qqstr_ros.scene.shapes import Shape

_GREY = (1 / 3,) * 3


@dataclass(slots=True)
class Sighting(Shape):
    time: float
    shift_u: float  # pixels by which the camera has moved the track so far
    shift_v: float
    animate: bool  # known to be a hand or a creature

    @property
    def spot(self) -> tuple[float, float]:
        """The middle of its box, less the camera's motion."""
        return (self.left + self.right) / 2 - self.shift_u, (self.top + self.bottom) / 2 - self.shift_v

    @property
    def reach_back(self) -> float:
        """The y to which it may extend: its back is out of sight, and is taken to mirror its front."""
        return max(self.high_y, min(2 * self.y - self.low_y, self.low_y + self.size * 1.2))


def color_distance(a: Sighting, b: Sighting) -> float:
    """0 if the camera has gone over to grey between the two, or back."""
    least, most = sorted(math.dist(each.ground, _GREY) for each in (a, b))
    return 0.0 if least < 1e-4 and most > 2e-3 else math.dist(a.color, b.color)


def displacement(before: Sighting, after: Sighting) -> tuple[float, float]:
    """Pixels across and down, by the edges that are cut in neither. Of two edges, the one that moved less counts."""
    u, v = after.shift_u - before.shift_u, after.shift_v - before.shift_v
    left = None if before.cut_left or after.cut_left else after.left - before.left - u
    right = None if before.cut_right or after.cut_right else after.right - before.right - u
    top = None if before.cut_top or after.cut_top else after.top - before.top - v
    bottom = None if before.cut_bottom or after.cut_bottom else after.bottom - before.bottom - v
    return _agreed(left, right), _agreed(top, bottom)


def _agreed(a: float | None, b: float | None) -> float:
    if a is None or b is None:
        return a or b or 0.0
    return (a + b) / 2 if abs(a - b) <= 2 else 0.0 if a * b < 0 else min(a, b, key=abs)


def travel(before: Sighting, after: Sighting) -> float:
    return math.hypot(*displacement(before, after))


def gap(a: Sighting, b: Sighting) -> float:
    """Metres between the bounds of two objects; negative if they overlap."""
    across = max(a.low_x - b.high_x, b.low_x - a.high_x)
    unseen = 0.7 * min(a.size, b.size)  # a large object may well be a thin one
    ahead = max(a.low_y - min(b.reach_back, b.high_y + unseen), b.low_y - min(a.reach_back, a.high_y + unseen))
    return max(across, ahead, a.low_z - b.high_z, b.low_z - a.high_z)
