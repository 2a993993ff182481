"""Kernels that measure each detection's patch: its place, its colour, and what covers or touches it."""

import math

import numpy as np

from qqstr_ros.perception.shapes.neighbours import count_contacts, find_cuts, mark_cover, mark_holes
from qqstr_ros.perception.shapes.samples import NOBODY, SELF, Lens, frays, lift, pixel_of, steadied
from qqstr_ros.scene.compiled import kernel, piece
from qqstr_ros.scene.noise import sample_error
from qqstr_ros.scene.patches import INNER, MARGIN, SIDE
from qqstr_ros.scene.shapes import SHAPE, Shape


@kernel
def measure(
    patches: np.ndarray,
    boxes: np.ndarray,
    centers: np.ndarray,
    lens: Lens,
    level: np.ndarray,
    noise: float,
    cell: float,
    number: int,
) -> tuple[np.ndarray, np.ndarray]:
    """`cell` is the pixels across a cell of the coarse depth map, and `number` names the level frame."""
    found, covers = np.zeros(len(boxes), SHAPE), np.zeros((len(boxes), SIDE, SIDE), np.bool_)
    for index in range(len(boxes)):
        shape, patch = found[index], patches[index]
        shape.left, shape.top = boxes[index, 0], boxes[index, 1]
        shape.right, shape.bottom = shape.left + boxes[index, 2], shape.top + boxes[index, 3]
        shape.level = number
        _outline(shape, patch.owner)
        if shape.area <= 0:
            continue
        _color(shape, patch.owner, patch.color)
        shape.depth, shape.farthest = _depths(patch.owner, patch.depth)
        if shape.depth > 0:
            _place(shape, centers[index], lens, level, noise)
            shape.floor_margin = 2.2 * shape.noise * abs(level[2, 3]) / shape.depth + cell * shape.depth / lens[1] / 2
            _bounds(shape, patch.owner, patch.depth, lens, level)
            _lid(shape, patch.owner, patch.depth, lens, level)
            count_contacts(shape, patch.owner, patch.depth, lens, level)
        mark_cover(covers[index], shape, patch.owner, patch.depth, lens, level, number > 0)
        mark_holes(covers[index], shape, patch.owner, patch.depth, patch.color)
        find_cuts(shape, patch.owner, covers[index])
    return found, covers


@piece
def _is_inner(owner: np.ndarray, row: int, column: int) -> bool:
    beside = owner[row, column - 1] == SELF and owner[row, column + 1] == SELF
    return beside and owner[row, column] == SELF and owner[row - 1, column] == SELF and owner[row + 1, column] == SELF


@piece
def _outline(shape: Shape, owner: np.ndarray) -> None:
    count = 0
    for row in range(MARGIN, SIDE - MARGIN):
        for column in range(MARGIN, SIDE - MARGIN):
            if owner[row, column] == SELF:
                u, v = pixel_of(shape, row, column)
                shape.u, shape.v, count = shape.u + u, shape.v + v, count + 1
    shape.u, shape.v, shape.fill = shape.u / max(count, 1), shape.v / max(count, 1), count / INNER**2
    shape.area = shape.fill * (shape.right - shape.left) * (shape.bottom - shape.top)


@piece
def _color(shape: Shape, owner: np.ndarray, color: np.ndarray) -> None:
    """Mean colours as shares of their sum, which shading leaves alone. Edge pixels are mixed, and count for little."""
    total = ground = weights = around = 0.0
    for row in range(1, SIDE - 1):
        for column in range(1, SIDE - 1):
            blue, green, red = color[row, column, 0] + 4.0, color[row, column, 1] + 4.0, color[row, column, 2] + 4.0
            if owner[row, column] == SELF:
                weight = 1.0 if _is_inner(owner, row, column) else 0.05
                shape.blue, shape.green, shape.red = (
                    shape.blue + weight * blue,
                    shape.green + weight * green,
                    shape.red + weight * red,
                )
                shape.mottle += weight * (blue * blue + green * green + red * red) / (blue + green + red)
                total, weights = total + weight * (blue + green + red), weights + weight
            elif owner[row, column] == NOBODY:
                around += 1
                shape.ground_blue, shape.ground_green = shape.ground_blue + blue, shape.ground_green + green
                shape.ground_red, ground = shape.ground_red + red, ground + blue + green + red
    shape.blue, shape.green, shape.red = shape.blue / total, shape.green / total, shape.red / total
    shape.mottle = math.sqrt(max(shape.mottle / total - shape.blue**2 - shape.green**2 - shape.red**2, 0.0))
    ground = max(ground, 1.0)
    shape.brightness, shape.ground_brightness = total / weights, ground / max(around, 1.0)
    shape.ground_blue, shape.ground_green, shape.ground_red = (
        shape.ground_blue / ground,
        shape.ground_green / ground,
        shape.ground_red / ground,
    )


@kernel
def _depths(owner: np.ndarray, depth: np.ndarray) -> tuple[float, float]:
    """The median, and the greatest but for strays; 0 if too little of it is known."""
    known, count, own = np.empty(INNER * INNER), 0, 0
    for row in range(MARGIN, SIDE - MARGIN):
        for column in range(MARGIN, SIDE - MARGIN):
            if owner[row, column] == SELF:
                own += 1
                if depth[row, column]:
                    known[count] = depth[row, column] * 0.001
                    count += 1
    known[:count].sort()
    return (known[count // 2], 2 * known[3 * count // 4] - known[count // 2]) if count > 0.2 * own else (0.0, 0.0)


@piece
def _place(shape: Shape, center: np.ndarray, lens: Lens, level: np.ndarray, noise: float) -> None:
    shape.size = math.sqrt((shape.right - shape.left) / lens[0] * (shape.bottom - shape.top) / lens[1]) * shape.depth
    shape.noise = sample_error(shape.depth, noise)
    shape.x, shape.y, shape.z = lift(shape.u, shape.v, center[2] if center[2] > 0 else shape.depth, lens, level)


@piece
def _bounds(shape: Shape, owner: np.ndarray, depth: np.ndarray, lens: Lens, level: np.ndarray) -> None:
    """Of the surface in view. Noisy depth frays at the outline, so a sample there takes the depth of one further in."""
    shape.low_x = shape.low_y = shape.low_z = math.inf
    shape.high_x = shape.high_y = shape.high_z = -math.inf
    for row in range(MARGIN, SIDE - MARGIN):
        for column in range(MARGIN, SIDE - MARGIN):
            if owner[row, column] != SELF:
                continue
            z = depth[row, column] * 0.001
            if frays(shape):
                z = _middle(
                    z, _inward(shape, owner, depth, row, column, 1), _inward(shape, owner, depth, row, column, 2)
                )
            if z == 0 or abs(z - shape.depth) > 1.2 * shape.size + 2.5 * shape.noise:
                z = shape.depth
            u, v = pixel_of(shape, row, column)
            x, y, height = lift(u, v, steadied(shape, z), lens, level)
            shape.low_x, shape.low_y, shape.low_z = min(shape.low_x, x), min(shape.low_y, y), min(shape.low_z, height)
            shape.high_x, shape.high_y, shape.high_z = (
                max(shape.high_x, x),
                max(shape.high_y, y),
                max(shape.high_z, height),
            )


@piece
def _inward(shape: Shape, owner: np.ndarray, depth: np.ndarray, row: int, column: int, steps: int) -> float:
    row += steps if 2 * row < SIDE else -steps
    column += steps if 2 * column < SIDE else -steps
    return depth[row, column] * 0.001 if owner[row, column] == SELF else shape.depth


@piece
def _middle(a: float, b: float, c: float) -> float:
    return max(min(a, b), min(max(a, b), c))


@piece
def _lid(shape: Shape, owner: np.ndarray, depth: np.ndarray, lens: Lens, level: np.ndarray) -> None:
    """The y between which its top is seen to be closed: down the middle, the first rows that are at one height."""
    top = math.nan
    for row in range(MARGIN, SIDE - MARGIN):
        total, count = 0.0, 0
        for column in range(SIDE // 2 - 4, SIDE // 2 + 4):
            z = depth[row, column] * 0.001
            if owner[row, column] == SELF and abs(z - shape.depth) < 2 * shape.size:
                total, count = total + z, count + 1
        if count < 5:
            continue
        u, v = pixel_of(shape, row, SIDE // 2)
        _, y, height = lift(u, v, total / count, lens, level)
        if math.isnan(top):
            top, shape.lid_far = height, y
        if abs(height - top) > 0.03 * shape.size + shape.noise * abs(level[2, 3] - top) / shape.depth:
            return
        shape.lid_near = y
