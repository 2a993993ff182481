"""One detection, measured."""

import math
from typing import NamedTuple

import numpy as np

from qqstr_ros.scene.camera import transform
from qqstr_ros.scene.detections import Detections, Flag
from qqstr_ros.voe.sensing.measure import measure
from qqstr_ros.voe.sensing.outlook import Outlook, Point

STRAY_SAMPLES = 3  # of contact, which noise alone may give
_ANIMATE = frozenset({"hand", "gripper", "person", "robot", "cat", "dog", "bird", "horse"})


class Sighting(NamedTuple):
    """Lengths are in pixels down to `area`, then in metres in the level frame. Without depth those are 0."""

    left: float
    top: float
    right: float
    bottom: float
    u: float  # the centroid
    v: float
    area: float
    fill: float  # share of its box
    depth: float  # the median over its surface
    size: float  # the geometric mean of its box's sides
    blur: float  # the error of one depth sample
    x: float  # its centre
    y: float
    z: float
    low_x: float  # the bounds of its surface in view
    low_y: float
    low_z: float
    high_x: float
    high_y: float
    high_z: float
    cut_left: float  # 1 where cover or the border may hide more of it
    cut_top: float
    cut_right: float
    cut_bottom: float
    covered: float  # share of its outline that ends at cover or the border
    border: float  # 1 if it reaches the picture's border
    held: float  # samples around it that could hold it
    held_unknown: float  # those that are of no detection
    seated: float  # samples that could carry it
    seat_left: float  # the x between which they lie
    seat_right: float
    blind: float  # share of what is beneath it that has no depth
    lid_near: float  # the y between which its top is closed
    lid_far: float
    overlooked: float  # 1 if the camera is well above its top
    base_hidden: float  # samples under it that are far in front, as the top of a screen is
    blue: float  # shares of its colour, which sum to 1
    green: float
    red: float
    mottle: float  # how much they vary over it
    ground_blue: float  # the same for its background
    ground_green: float
    ground_red: float
    brightness: float  # blue + green + red
    ground_brightness: float
    time: float
    shift_u: float  # pixels by which the camera has moved it since the reference view
    shift_v: float
    animate: bool  # known to be a hand or a creature
    row: int  # among the frame's detections

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def span(self) -> float:
        """Its size in pixels."""
        return math.sqrt((self.right - self.left) * (self.bottom - self.top))

    @property
    def spot(self) -> tuple[float, float]:
        """The middle of its box in the reference view."""
        return (self.left + self.right) / 2 - self.shift_u, (self.top + self.bottom) / 2 - self.shift_v

    @property
    def center(self) -> Point:
        return self.x, self.y, self.z

    @property
    def whole(self) -> bool:
        """Its box is that of the whole thing."""
        return not (self.cut_left or self.cut_top or self.cut_right or self.cut_bottom)

    @property
    def alone(self) -> bool:
        """Nothing touches it from above or beside. In much noise, another detection's nearness says nothing."""
        return (self.held_unknown if self.blur > 0.1 * self.size else self.held) <= 4

    def color_distance(self, other: "Sighting") -> float:
        """0 if the camera has gone over to grey between the two, or back."""
        first, second = (math.dist(each.ground, (1 / 3,) * 3) for each in (self, other))
        return 0.0 if min(first, second) < 1e-4 and max(first, second) > 2e-3 else math.dist(self.color, other.color)

    @property
    def color(self) -> Point:
        return self.blue, self.green, self.red

    @property
    def ground(self) -> Point:
        return self.ground_blue, self.ground_green, self.ground_red

    def meets(self, other: "Sighting", margin: float = 0.0) -> bool:
        """Whether the boxes overlap, or are within a margin of pixels."""
        across = self.left - margin < other.right and other.left - margin < self.right
        return across and self.top - margin < other.bottom and other.top - margin < self.bottom


def sight(evidence: Detections, outlook: Outlook) -> tuple[list[Sighting], np.ndarray]:
    """The detections that have an outline or are animate, and the cover in each detection's patch."""
    assert evidence.patches is not None
    camera, count = outlook.camera, len(evidence)
    lens = float(camera.fx), float(camera.fy), float(camera.cx), float(camera.cy)
    boxes, patches = (
        np.array(evidence.boxes, float).reshape(-1, 4),
        np.require(evidence.patches, requirements=("C", "W")),
    )
    measures, covers = measure(patches, boxes, lens, outlook.level, outlook.noise, outlook.grounded)
    animate = [False] * count if evidence.flags is None else (evidence.flags & Flag.HAND > 0).tolist()
    if evidence.labels is not None:
        animate = [hand or label.lower() in _ANIMATE for hand, label in zip(animate, evidence.labels, strict=True)]
    found = [
        Sighting._make((*values, outlook.time, 0.0, 0.0, animate[index], index))
        for index, values in enumerate(measures.tolist())
    ]
    return [_steady(s, outlook) for s in found if (s.fill or s.animate) and s.width > 0 and s.height > 0], covers


def _steady(sighting: Sighting, outlook: Outlook) -> Sighting:
    if outlook.turn is None or not sighting.area:
        return sighting
    pixel = np.array([sighting.u, sighting.v])
    point = outlook.camera.lift(pixel, np.array(sighting.depth or 1e3))
    shift_u, shift_v = (pixel - outlook.camera.project(transform(outlook.turn, point))).tolist()
    return sighting._replace(shift_u=shift_u, shift_v=shift_v)
