"""Where one surface ends and another begins: depth's steps and inward creases."""

import cv2
import numpy as np

from qqstr_ros.perception.geometry.planes import Surfaces
from qqstr_ros.perception.view import View
from qqstr_ros.scene.compiled import kernel

_ARM = 4  # working pixels to either side over which a bend is measured
_LINES = ((0, 1), (1, 0), (1, 1), (1, -1))


def bends_of(view: View, surfaces: Surfaces, wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """At the wanted pixels, the radians by which the surface bends inwards, as a step's foot does, and outwards."""
    depth = view.depth
    known = (depth > 0).astype(np.float32)
    nearness = np.divide(1, depth, out=np.zeros_like(depth), where=depth > 0)
    smooth = cv2.blur(nearness, (3, 3)) / cv2.blur(known, (3, 3)).clip(0.1) * known
    return _bends(smooth, wanted, view.camera.fx, surfaces.noise)


@kernel
def _bends(nearness: np.ndarray, wanted: np.ndarray, focal: float, noise: float) -> tuple[np.ndarray, np.ndarray]:
    """From second differences of 1/z, which are zero on any plane, less what noise gives."""
    inward, outward = np.zeros(nearness.shape, np.float32), np.zeros(nearness.shape, np.float32)
    for y in range(_ARM, nearness.shape[0] - _ARM):
        for x in range(_ARM, nearness.shape[1] - _ARM):
            if not wanted[y, x]:
                continue
            for dy, dx in _LINES:
                arm = _ARM if dy * dx == 0 else _ARM - 1
                a, b, c = nearness[y - arm * dy, x - arm * dx], nearness[y, x], nearness[y + arm * dy, x + arm * dx]
                if min(a, b, c) > 0 and abs(a - 2 * b + c) > 2.5 * noise:
                    unit, curve = b * _ARM / focal, a - 2 * b + c
                    half = (abs(curve) - 2.5 * noise) / (2 * unit)
                    slope = abs(c - a) / (2 * unit)
                    bend = np.arctan2(2 * half, 1 + slope * slope - half * half)
                    bend = max(bend, min(0.25 * (half - 1), 1.5))  # a step is steep on one side only
                    if curve > 0:
                        inward[y, x] = max(inward[y, x], bend)
                    else:
                        outward[y, x] = max(outward[y, x], bend)
    return inward, outward
