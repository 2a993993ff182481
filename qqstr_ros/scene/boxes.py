"""Box geometry for kernels. A Box is left, top, right, bottom, in pixels."""

from typing import TypeAlias

import numpy as np
from numba.extending import register_jitable

Box: TypeAlias = tuple[float, float, float, float]


@register_jitable
def around(center: np.ndarray, size: np.ndarray) -> Box:
    return center[0] - size[0] / 2, center[1] - size[1] / 2, center[0] + size[0] / 2, center[1] + size[1] / 2


@register_jitable
def grown(box: Box, x: float, y: float) -> Box:
    return box[0] - x, box[1] - y, box[2] + x, box[3] + y


@register_jitable
def union(a: Box, b: Box) -> Box:
    return min(a[0], b[0]), min(a[1], b[1]), max(a[2], b[2]), max(a[3], b[3])


@register_jitable
def common(a: Box, b: Box) -> Box:
    """The intersection, which has no area if the boxes are apart."""
    return max(a[0], b[0]), max(a[1], b[1]), min(a[2], b[2]), min(a[3], b[3])


@register_jitable
def area(box: Box) -> float:
    return max(box[2] - box[0], 0.0) * max(box[3] - box[1], 0.0)


@register_jitable
def share_inside(a: Box, b: Box) -> float:
    """|a ∩ b| / |a|"""
    return area(common(a, b)) / max(area(a), 1e-9)


@register_jitable
def iou(a: Box, b: Box) -> float:
    """|a ∩ b| / (|a| + |b| - |a ∩ b|)"""
    shared = area(common(a, b))
    return shared / max(area(a) + area(b) - shared, 1e-9)


@register_jitable
def ramp(value: float, zero: float, one: float) -> float:
    """0 at `zero`, 1 at `one`, linear between them and level beyond."""
    return min(max((value - zero) / (one - zero), 0.0), 1.0)
