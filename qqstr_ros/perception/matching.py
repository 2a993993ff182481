"""Compares a template with a CIELAB picture at a placement: x and y of the centre, width, height and turn."""

import numpy as np

from qqstr_ros.scene.compiled import kernel, piece

SIDE = 20  # samples across a template
_TOLERANCE = 17.0  # the colour distance at which a sample half agrees
_PLAIN = 2 * 9.0**2  # variance below which there is no pattern to compare
_LIGHTNESS = 0.4  # its weight beside a and b, in OpenCV's 8 bits
_RING = 0.58  # half the side of the square of samples around a placement, in its own size

Placement = tuple[float, float, float, float, float]


@piece
def _pixel(placement: Placement, cos: float, sin: float, u: float, v: float) -> tuple[int, int]:
    across, down = u * placement[2], v * placement[3]
    return int(np.floor(placement[1] + sin * across + cos * down)), int(
        np.floor(placement[0] + cos * across - sin * down)
    )


@kernel
def sample(picture: np.ndarray, placement: Placement) -> np.ndarray:
    """(SIDE, SIDE, 3) colours; NaN beyond the picture."""
    colors, cos, sin = np.full((SIDE, SIDE, 3), np.nan), np.cos(placement[4]), np.sin(placement[4])
    for row in range(SIDE):
        for column in range(SIDE):
            y, x = _pixel(placement, cos, sin, (column + 0.5) / SIDE - 0.5, (row + 0.5) / SIDE - 0.5)
            if 0 <= y < picture.shape[0] and 0 <= x < picture.shape[1]:
                for channel in range(3):
                    colors[row, column, channel] = picture[y, x, channel]
    return colors


def agreement(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """From 0 to 1 for each pair of colours; 0 for NaN."""
    difference = (first - second) * (_LIGHTNESS, 1, 1)
    return np.nan_to_num(1 / (1 + ((difference**2).sum(axis=-1) / _TOLERANCE**2) ** 2))


@piece
def _likeness(
    picture: np.ndarray, belief: np.ndarray, template: np.ndarray, placement: Placement, stride: int
) -> float:
    """Agreement of colours, times similarity of pattern as in SSIM, less how far the object's colours go on outside.

    A template's fourth channel is each sample's weight. `belief` is how surely a pixel's colour is the object's.
    """
    height, width = belief.shape
    cos, sin = np.cos(placement[4]), np.sin(placement[4])
    total, seen = 1e-9, 1e-9
    agreed = own = other = squares = products = 0.0
    for row in range(stride // 2, SIDE, stride):
        for column in range(stride // 2, SIDE, stride):
            weight = template[row, column, 3]
            total += weight
            y, x = _pixel(placement, cos, sin, (column + 0.5) / SIDE - 0.5, (row + 0.5) / SIDE - 0.5)
            if not (0 <= y < height and 0 <= x < width):
                continue
            a, b = _LIGHTNESS * template[row, column, 0], _LIGHTNESS * picture[y, x, 0]
            distance = (a - b) ** 2 + (template[row, column, 1] - picture[y, x, 1]) ** 2
            distance += (template[row, column, 2] - picture[y, x, 2]) ** 2
            agreed += weight / (1 + (distance / _TOLERANCE**2) ** 2)
            seen, own, other = seen + weight, own + weight * a, other + weight * b
            squares, products = squares + weight * (a * a + b * b), products + weight * a * b
    own, other = own / seen, other / seen
    pattern = (2 * (products / seen - own * other) + _PLAIN) / (squares / seen - own * own - other * other + _PLAIN)
    outside = 0.0
    for step in range(5):
        along = 0.2 * step - 0.4
        for u, v in ((along, -_RING), (along, _RING), (-_RING, along), (_RING, along)):
            y, x = _pixel(placement, cos, sin, u, v)
            if 0 <= y < height and 0 <= x < width:
                outside += belief[y, x] / 20
    return agreed / total * (0.35 + 0.65 * max(pattern, 0.0)) * (1 - 0.6 * outside * outside)


@kernel
def search(
    picture: np.ndarray,
    belief: np.ndarray,
    template: np.ndarray,
    start: Placement,
    reach: float,
    pull: float,
    turns: int,
) -> tuple[Placement, float]:
    """The best placement within `reach` sizes of `start`, at so many turns round the circle, and its likeness.

    `pull` is the likeness that a move of one size must gain.
    """
    size = np.sqrt(start[2] * start[3])
    stride = max(0.1 * min(start[2], start[3]), 0.06 * size)
    steps = int(reach * size / stride)
    best, best_value = start, -np.inf
    for turn in range(turns):
        for row in range(-steps, steps + 1):
            for column in range(-steps, steps + 1):
                angle = start[4] + 2 * np.pi * turn / turns
                placement = start[0] + column * stride, start[1] + row * stride, start[2], start[3], angle
                value = _likeness(picture, belief, template, placement, 2) - 0.03 * (turn > 0)
                value -= pull * stride / size * np.hypot(row, column)
                if value > best_value:
                    best, best_value = placement, value
    return _climb(picture, belief, template, best, stride)


@piece
def _climb(
    picture: np.ndarray, belief: np.ndarray, template: np.ndarray, best: Placement, stride: float
) -> tuple[Placement, float]:
    """Hill climbing in ever smaller steps. A change of size or turn must pay, or plain objects would spin."""
    likeness = _likeness(picture, belief, template, best, 1)
    for scale in (0.7, 0.7, 0.7, 0.35, 0.35, 0.17):
        for move in range(8):
            x, y, width, height, angle = best
            step = scale * (1 if move % 2 else -1)
            growth = 1 + 0.08 * step * (move // 2 == 2)
            x, y = x + stride * step * (move // 2 == 0), y + stride * step * (move // 2 == 1)
            placement = x, y, width * growth, height * growth, angle + 0.17 * step * (move // 2 == 3)
            value = _likeness(picture, belief, template, placement, 1)
            if value > likeness + 0.012 * scale * (move >= 4):
                best, likeness = placement, value
    return best, likeness
