"""Boxes from a picture as the lens gave it to the same picture without distortion."""

import numpy as np

GRID = 25  # points along each side of Frame.rectification


def rectified_boxes(boxes: np.ndarray, grid: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """The middle of each side goes where the grid takes it. A box that is no box is left for the reasoner to count."""
    from scipy.ndimage import map_coordinates

    good = np.isfinite(boxes).all(axis=1) & (boxes[:, 2:].min(axis=1, initial=1) > 0)
    middles = boxes[good, None, :2] + boxes[good, None, 2:] * [(0, 0.5), (0.5, 0), (1, 0.5), (0.5, 1)]
    places = (middles / size * (len(grid) - 1))[..., ::-1].transpose(2, 0, 1)
    x, y = (size[axis] * map_coordinates(grid[..., axis], places, order=1, mode="nearest").T for axis in (0, 1))
    boxes = boxes.astype(float)
    boxes[good] = np.column_stack([x[0], y[1], x[2] - x[0], y[3] - y[1]])
    return boxes
