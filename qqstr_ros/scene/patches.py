"""A small grid of samples over each detection: its outline, relief and colour, and what borders on it."""

from enum import IntEnum

import numpy as np

INNER = 20  # samples across the box
MARGIN = 4  # samples beyond each of its edges
SIDE = INNER + 2 * MARGIN

PATCH = np.dtype(
    [
        ("owner", "u1", (SIDE, SIDE)),  # of Owner
        ("depth", "u2", (SIDE, SIDE)),  # millimetres; 0 where unknown
        ("color", "u1", (SIDE, SIDE, 3)),  # BGR
    ]
)
_STEPS = (np.arange(SIDE) - MARGIN + 0.5) / INNER


class Owner(IntEnum):
    NOBODY = 0
    SELF = 1
    OTHER = 2  # another segment
    OUTSIDE = 3  # beyond the picture


def sample_pixels(boxes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The (n, SIDE) picture columns and rows at which the patches of (n, 4) boxes are sampled."""
    pixels = np.floor(boxes[:, :2, None] + boxes[:, 2:, None] * _STEPS).astype(np.intp)
    return pixels[:, 0], pixels[:, 1]


def cut_patches(
    segments: np.ndarray, values: np.ndarray, boxes: np.ndarray, color: np.ndarray | None, depth: np.ndarray | None
) -> np.ndarray:
    """An array of PATCH for (n, 4) boxes, whose pixels have the (n,) `values` in `segments`, where 0 is nobody's.

    The boxes are in the pixels of the three pictures, which have one size.
    """
    height, width = segments.shape
    columns, rows = sample_pixels(boxes)
    flat = rows.clip(0, height - 1)[:, :, None] * width + columns.clip(0, width - 1)[:, None, :]
    found = segments.take(flat)
    patches = np.zeros(len(boxes), PATCH)
    owner = patches["owner"]
    owner[found != 0] = Owner.OTHER
    owner[found == np.reshape(values, (-1, 1, 1))] = Owner.SELF
    owner[((rows < 0) | (rows >= height))[:, :, None] | ((columns < 0) | (columns >= width))[:, None, :]] = (
        Owner.OUTSIDE
    )
    if depth is not None:
        patches["depth"] = depth.take(flat)
    if color is not None:
        patches["color"] = color.reshape(-1, 3).take(flat, axis=0)
    return patches
