"""What perception measures of one outline.

Pixels are those of the picture turned upright. Metres are in the level frame, which stays with the scene: x to the
right, y ahead and z up from the support. Without depth they are 0.
"""

import math
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from qqstr_ros.scene.records import dtype_of

FORMS = ("ball", "box", "cylinder", "cone", "complex shape")
STRAY_SAMPLES = 3  # of contact, which noise alone may give

Point = tuple[float, float, float]


@dataclass(slots=True)
class Shape:
    left: float  # its box, pixels
    top: float
    right: float
    bottom: float
    u: float  # its centroid, pixels
    v: float
    area: float  # square pixels; 0 for a detection with no outline
    fill: float  # share of its box
    depth: float  # the median over its surface, metres
    farthest: float  # the greatest depth of its surface, metres
    size: float  # the geometric mean of its box's sides, metres
    noise: float  # the error of one depth sample, metres
    floor_margin: float  # how high a point of the support may seem to be, metres
    level: int  # names the level frame, which changes when the camera has turned far; 0 if no support is known
    x: float  # its centre, metres
    y: float
    z: float
    low_x: float  # the bounds of its surface in view, metres
    low_y: float
    low_z: float
    high_x: float
    high_y: float
    high_z: float
    cut_left: bool  # an occluder or the border may hide more of it
    cut_top: bool
    cut_right: bool
    cut_bottom: bool
    covered: float  # share of its outline that ends at an occluder or the border
    border: bool  # it reaches the picture's border
    held: int  # samples around it that could hold it
    held_unknown: int  # those that are of no detection
    seated: int  # samples that could carry it
    seat_left: float  # the x between which they lie, metres
    seat_right: float
    blind: float  # share of what is beneath it that has no depth
    lid_near: float  # the y between which its top is closed, metres
    lid_far: float
    base_hidden: int  # samples under it that are far in front, as the top of a screen is
    blue: float  # shares of its colour, which sum to 1
    green: float
    red: float
    mottle: float  # how much they vary over it
    ground_blue: float  # the same shares for its background
    ground_green: float
    ground_red: float
    brightness: float  # blue + green + red, 0 to 765
    ground_brightness: float
    forms: Annotated[np.ndarray, f"{len(FORMS)}f8"]  # log probability of each of FORMS
    diameter: float  # whatever its pose: metres, or pixels without depth; 0 if its form was not judged in this frame
    diameter_error: float  # as a share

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
    def center(self) -> Point:
        return self.x, self.y, self.z

    @property
    def color(self) -> Point:
        return self.blue, self.green, self.red

    @property
    def ground(self) -> Point:
        return self.ground_blue, self.ground_green, self.ground_red

    @property
    def whole(self) -> bool:
        """Its box is that of the whole object."""
        return not (self.cut_left or self.cut_top or self.cut_right or self.cut_bottom)

    @property
    def alone(self) -> bool:
        """Nothing touches it from above or beside. In much noise, another detection's nearness says nothing."""
        return (self.held_unknown if self.noise > 0.1 * self.size else self.held) <= STRAY_SAMPLES + 1

    def meets(self, other: "Shape", margin: float = 0.0) -> bool:
        """Whether the boxes overlap, or are within a margin of pixels."""
        across = self.left - margin < other.right and other.left - margin < self.right
        return across and self.top - margin < other.bottom and other.top - margin < self.bottom


SHAPE = dtype_of(Shape)
