"""Kernels that find what touches and what covers an outline."""

import math

import numpy as np

from qqstr_ros.perception.shapes.samples import NOBODY, OTHER, OUTSIDE, SELF, Lens, frays, lift, pixel_of, steadied
from qqstr_ros.scene.compiled import piece
from qqstr_ros.scene.patches import INNER, MARGIN, SIDE
from qqstr_ros.scene.shapes import Shape

_STEPS = ((-1, 0), (0, -1), (1, 0), (0, 1))  # left, up, right, down


@piece
def count_contacts(shape: Shape, owner: np.ndarray, depth: np.ndarray, lens: Lens, level: np.ndarray) -> None:
    """Count the neighbours at its depth: above its base they may hold it, and level with its base they may seat it.

    Next to the outline only another segment counts, as noisy depth smears the object itself over its background.
    What holds it goes on to the rim of the patch, as that fringe does not.
    """
    shape.seat_left, shape.seat_right = math.inf, -math.inf
    slack = shape.noise * abs(level[2, 3] - shape.low_z) / shape.depth + shape.depth / lens[1]
    across = min(MARGIN, math.ceil(2.5 * INNER / (shape.right - shape.left)))
    down = min(MARGIN, math.ceil(2.5 * INNER / (shape.bottom - shape.top)))
    beneath = 0
    for row in range(MARGIN, SIDE - MARGIN):
        for column in range(MARGIN, SIDE - MARGIN):
            if owner[row, column] != SELF:
                continue
            for step_x, step_y in _STEPS:
                r, c = row + step_y, column + step_x
                if owner[r, c] == SELF:
                    continue
                if owner[r, c] != OTHER or depth[r, c] == 0:
                    reach = (down if step_y else across) if step_y > 0 or owner[r, c] == OTHER else MARGIN
                    r, c = row + step_y * reach, column + step_x * reach
                beneath += step_y > 0
                if depth[r, c] == 0 or owner[r, c] == OUTSIDE:
                    shape.blind += step_y > 0
                    shape.held += owner[r, c] == OTHER and step_y <= 0
                elif owner[r, c] == OTHER or not _beside_self(owner, r, c, across - 1, down - 1):
                    z = (
                        _other_depth(owner, depth, r, c)
                        if owner[r, c] == OTHER and frays(shape)
                        else depth[r, c] * 0.001
                    )
                    _touch(shape, pixel_of(shape, r, c), z, owner[r, c], step_y > 0, slack, lens, level)
    shape.blind /= max(beneath, 1)


@piece
def _beside_self(owner: np.ndarray, row: int, column: int, across: int, down: int) -> bool:
    for r in range(max(row - down, 0), min(row + down + 1, SIDE)):
        for c in range(max(column - across, 0), min(column + across + 1, SIDE)):
            if owner[r, c] == SELF:
                return True
    return False


@piece
def _other_depth(owner: np.ndarray, depth: np.ndarray, row: int, column: int) -> float:
    """The mean over a few samples of the other segment around a cell; 0 if none is known."""
    total, count = 0.0, 0
    for r in range(max(row - 2, 0), min(row + 3, SIDE), 2):
        for c in range(max(column - 2, 0), min(column + 3, SIDE), 2):
            if owner[r, c] == OTHER and depth[r, c]:
                total, count = total + depth[r, c] * 0.001, count + 1
    return total / max(count, 1)


@piece
def _touch(
    shape: Shape,
    pixel: tuple[float, float],
    z: float,
    whose: int,
    below: bool,
    slack: float,
    lens: Lens,
    level: np.ndarray,
) -> None:
    if not -0.8 * shape.size - 2 * shape.noise < z - shape.depth < 0.9 * shape.size + 2 * shape.noise:
        return
    above = lift(pixel[0], pixel[1], z, lens, level)[2] - shape.low_z
    if above > 0.25 * (shape.high_z - shape.low_z) + 2 * slack and not below:
        shape.held += 1 + 2 * (
            pixel[1] < shape.top and (whose == OTHER or shape.noise < 0.03 * shape.size)
        )  # a thin pole has few samples
        shape.held_unknown += whose == NOBODY
    elif above > -0.2 * shape.size - 2 * slack:
        shape.seated += 1
        x = lift(pixel[0], pixel[1], steadied(shape, z), lens, level)[0]
        shape.seat_left, shape.seat_right = min(shape.seat_left, x), max(shape.seat_right, x)


@piece
def mark_cover(
    cover: np.ndarray, shape: Shape, owner: np.ndarray, depth: np.ndarray, lens: Lens, level: np.ndarray, grounded: bool
) -> None:
    """The surface that it stands on is in front of its base, and covers nothing."""
    sliver = min(shape.right - shape.left, shape.bottom - shape.top) < 5  # its own depth is not to be trusted
    for row in range(SIDE):
        for column in range(SIDE):
            whose, z = owner[row, column], depth[row, column] * 0.001
            if whose == OTHER and frays(shape):
                z = _other_depth(owner, depth, row, column)
            if whose == OUTSIDE or z == 0 or shape.depth == 0 or sliver:
                cover[row, column] = whose in (OUTSIDE, OTHER) or (whose == NOBODY and 0 < z < 0.8 * shape.depth)
            elif whose != SELF and z < shape.depth + (
                0.25 * shape.size + shape.noise if whose == OTHER else -0.6 * shape.size - 3 * shape.noise
            ):
                u, v = pixel_of(shape, row, column)
                above = lift(u, v, z, lens, level)[2] - shape.low_z
                base = 0.1 * shape.size + 2 * shape.noise * abs(level[2, 3] - shape.low_z) / shape.depth
                lowest = -0.6 * shape.size - base if row >= SIDE - MARGIN else -base
                under = 2 * row > SIDE and (lowest < above <= base or above + shape.low_z <= base)
                cover[row, column] = not (grounded and under)
                if row == SIDE - MARGIN and owner[row - 1, column] == SELF and above + shape.low_z > 2 * base:
                    shape.base_hidden += z < shape.depth - 0.8 * shape.size


@piece
def mark_holes(cover: np.ndarray, shape: Shape, owner: np.ndarray, depth: np.ndarray, color: np.ndarray) -> None:
    """An outline that was found in the depth ends at a hole, though the thing's colour goes on."""
    for row in range(SIDE):
        for column in range(SIDE):
            if shape.depth and not depth[row, column] and owner[row, column] == NOBODY:
                blue, green, red = color[row, column, 0] + 4.0, color[row, column, 1] + 4.0, color[row, column, 2] + 4.0
                total = blue + green + red
                own = abs(blue / total - shape.blue) + abs(red / total - shape.red)
                cover[row, column] = 4 * own < abs(shape.ground_blue - shape.blue) + abs(shape.ground_red - shape.red)


@piece
def find_cuts(shape: Shape, owner: np.ndarray, cover: np.ndarray) -> None:
    edges = 0
    for row in range(MARGIN, SIDE - MARGIN):
        for column in range(MARGIN, SIDE - MARGIN):
            for step_x, step_y in _STEPS:
                beyond = owner[row + step_y, column + step_x]
                if owner[row, column] == SELF and beyond != SELF:
                    edges, shape.covered = edges + 1, shape.covered + cover[row + step_y, column + step_x]
                    shape.border |= beyond == OUTSIDE
    shape.covered /= max(edges, 1)
    shape.cut_left, shape.cut_right = _is_cut(owner.T, cover.T, -1), _is_cut(owner.T, cover.T, 1)
    shape.cut_top, shape.cut_bottom = _is_cut(owner, cover, -1), _is_cut(owner, cover, 1)


@piece
def _is_cut(owner: np.ndarray, cover: np.ndarray, outward: int) -> bool:
    """Whether its first or last row ends at cover: most of the row, or the flank of a tip."""
    row, ends, hidden, flanks = MARGIN if outward < 0 else SIDE - MARGIN - 1, 0, 0, 0
    for column in range(MARGIN, SIDE - MARGIN):
        if owner[row, column] == SELF:
            ends, hidden = ends + 1, hidden + cover[row + outward, column]
            flanks += cover[row, column - 1] or cover[row, column + 1]
    return 2 * hidden > ends or (flanks > 0 and 3 * ends < INNER)
