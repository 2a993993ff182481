"""The solids that bodies are made of. Lengths are in metres; a round solid's axis is its own z."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

Color = tuple[float, float, float]  # red, green, blue, 0 to 1


class Solid(IntEnum):
    BOX = 0  # size: the half sides
    ELLIPSOID = 1  # the radii
    FRUSTUM = 2  # bottom radius, top radius, half height
    CUP = 3  # a frustum's skin, open at the top
    CAPSULE = 4  # radius, radius, half the distance between the ends' centres


@dataclass(frozen=True, eq=False)
class Part:
    solid: Solid
    size: tuple[float, float, float]
    offset: np.ndarray = field(default_factory=lambda: np.zeros(3))  # of its centre, in the body's frame
    rotation: np.ndarray = field(default_factory=lambda: np.eye(3))
    color: Color | None = None  # None for the body's

    def at(self, x: float = 0.0, y: float = 0.0, z: float = 0.0) -> "Part":
        return replace(self, offset=self.offset + np.array([x, y, z]))

    def turned(self, axis: str, degrees: float) -> "Part":
        """Turned about one of the body's axes."""
        turn = Rotation.from_euler(axis, degrees, degrees=True).as_matrix()
        return replace(self, offset=turn @ self.offset, rotation=turn @ self.rotation)

    def painted(self, color: Color) -> "Part":
        return replace(self, color=color)


def box(width: float, depth: float, height: float) -> Part:
    return Part(Solid.BOX, (width / 2, depth / 2, height / 2))


def ellipsoid(x_radius: float, y_radius: float, z_radius: float) -> Part:
    return Part(Solid.ELLIPSOID, (x_radius, y_radius, z_radius))


def sphere(radius: float) -> Part:
    return ellipsoid(radius, radius, radius)


def frustum(bottom_radius: float, top_radius: float, height: float) -> Part:
    return Part(Solid.FRUSTUM, (bottom_radius, top_radius, height / 2))


def cylinder(radius: float, height: float) -> Part:
    return frustum(radius, radius, height)


def cone(radius: float, height: float) -> Part:
    return frustum(radius, 0.0, height)


def cup(bottom_radius: float, mouth_radius: float, height: float) -> Part:
    return Part(Solid.CUP, (bottom_radius, mouth_radius, height / 2))


def capsule(start: ArrayLike, end: ArrayLike, radius: float) -> Part:
    axis = np.subtract(end, start)
    turn = Rotation.align_vectors([axis], [(0, 0, 1)])[0].as_matrix()
    return Part(Solid.CAPSULE, (radius, radius, float(np.linalg.norm(axis)) / 2), np.add(start, end) / 2, turn)


def open_box(width: float, depth: float, height: float, wall: float) -> list[Part]:
    """A floor and four walls."""
    return [
        box(width, depth, wall).at(z=(wall - height) / 2),
        *(box(wall, depth, height).at(x=side * (width - wall) / 2) for side in (-1, 1)),
        *(box(width, wall, height).at(y=side * (depth - wall) / 2) for side in (-1, 1)),
    ]


PART = np.dtype([("solid", "i8"), ("size", "f8", 3), ("offset", "f8", 3), ("rotation", "f8", (3, 3))])


def pack(parts: Sequence[Part]) -> np.ndarray:
    """For kernels: an array of PART."""
    return np.array([(part.solid, part.size, part.offset, part.rotation) for part in parts], dtype=PART)
