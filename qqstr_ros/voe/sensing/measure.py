"""Kernels that measure each detection's patch: its place, its colour, and what covers or touches it."""

import math

import numpy as np

from qqstr_ros.scene.compiled import Record, kernel, piece
from qqstr_ros.scene.patches import INNER, MARGIN, SIDE
from qqstr_ros.voe.sensing.neighbours import count_contacts, find_cuts, mark_cover, mark_holes
from qqstr_ros.voe.sensing.samples import NOBODY, SELF, Lens, frays, lift, pixel_of, steadied

_FIELDS = (
    "left top right bottom u v area fill depth size blur x y z low_x low_y low_z high_x high_y high_z "
    "cut_left cut_top cut_right cut_bottom covered border held held_unknown seated seat_left seat_right blind "
    "lid_near lid_far overlooked base_hidden blue green red mottle "
    "ground_blue ground_green ground_red brightness ground_brightness"
)
MEASURES = np.dtype([(name, "f8") for name in _FIELDS.split()])


@kernel
def measure(
    patches: np.ndarray, boxes: np.ndarray, lens: Lens, level: np.ndarray, noise: float, grounded: bool
) -> tuple[np.ndarray, np.ndarray]:
    """An array of MEASURES (see Sighting), and for each patch the cells in which something else is in front."""
    found, covers = np.zeros(len(boxes), MEASURES), np.zeros((len(boxes), SIDE, SIDE), np.bool_)
    for index in range(len(boxes)):
        m, patch = found[index], patches[index]
        m.left, m.top = boxes[index, 0], boxes[index, 1]
        m.right, m.bottom = m.left + boxes[index, 2], m.top + boxes[index, 3]
        _outline(m, patch.owner)
        if m.fill == 0:
            continue
        _color(m, patch.owner, patch.color)
        m.depth = _median_depth(patch.owner, patch.depth)
        if m.depth > 0:
            _place(m, lens, level, noise)
            _bounds(m, patch.owner, patch.depth, lens, level)
            _lid(m, patch.owner, patch.depth, lens, level)
            count_contacts(m, patch.owner, patch.depth, lens, level)
        mark_cover(covers[index], m, patch.owner, patch.depth, lens, level, grounded)
        mark_holes(covers[index], m, patch.owner, patch.depth, patch.color)
        find_cuts(m, patch.owner, covers[index])
    return found, covers


@piece
def _is_inner(owner: np.ndarray, row: int, column: int) -> bool:
    beside = owner[row, column - 1] == SELF and owner[row, column + 1] == SELF
    return beside and owner[row, column] == SELF and owner[row - 1, column] == SELF and owner[row + 1, column] == SELF


@piece
def _outline(m: Record, owner: np.ndarray) -> None:
    count = 0
    for row in range(MARGIN, SIDE - MARGIN):
        for column in range(MARGIN, SIDE - MARGIN):
            if owner[row, column] == SELF:
                u, v = pixel_of(m, row, column)
                m.u, m.v, count = m.u + u, m.v + v, count + 1
    m.u, m.v, m.fill = m.u / count, m.v / count, count / INNER**2
    m.area = m.fill * (m.right - m.left) * (m.bottom - m.top)


@piece
def _color(m: Record, owner: np.ndarray, color: np.ndarray) -> None:
    """Mean colours as shares of their sum, which shading leaves alone. Edge pixels are mixed, and count for little."""
    total = ground = weights = around = 0.0
    for row in range(1, SIDE - 1):
        for column in range(1, SIDE - 1):
            blue, green, red = color[row, column, 0] + 4.0, color[row, column, 1] + 4.0, color[row, column, 2] + 4.0
            if owner[row, column] == SELF:
                weight = 1.0 if _is_inner(owner, row, column) else 0.05
                m.blue, m.green, m.red = m.blue + weight * blue, m.green + weight * green, m.red + weight * red
                m.mottle += weight * (blue * blue + green * green + red * red) / (blue + green + red)
                total, weights = total + weight * (blue + green + red), weights + weight
            elif owner[row, column] == NOBODY:
                around += 1
                m.ground_blue, m.ground_green = m.ground_blue + blue, m.ground_green + green
                m.ground_red, ground = m.ground_red + red, ground + blue + green + red
    m.blue, m.green, m.red = m.blue / total, m.green / total, m.red / total
    m.mottle = math.sqrt(max(m.mottle / total - m.blue**2 - m.green**2 - m.red**2, 0.0))
    ground = max(ground, 1.0)
    m.brightness, m.ground_brightness = total / weights, ground / max(around, 1.0)
    m.ground_blue, m.ground_green, m.ground_red = m.ground_blue / ground, m.ground_green / ground, m.ground_red / ground


@kernel
def _median_depth(owner: np.ndarray, depth: np.ndarray) -> float:
    """0 if too little of it is known."""
    known, count, own = np.empty(INNER * INNER), 0, 0
    for row in range(MARGIN, SIDE - MARGIN):
        for column in range(MARGIN, SIDE - MARGIN):
            if owner[row, column] == SELF:
                own += 1
                if depth[row, column]:
                    known[count] = depth[row, column] * 0.001
                    count += 1
    return float(np.median(known[:count])) if count > 0.2 * own else 0.0


@piece
def _place(m: Record, lens: Lens, level: np.ndarray, noise: float) -> None:
    """A compact thing's centre lies about a third of its width behind the surface in view."""
    m.size = math.sqrt((m.right - m.left) / lens[0] * (m.bottom - m.top) / lens[1]) * m.depth
    m.blur = noise * m.depth**2 + 0.0005
    narrow = min((m.right - m.left) / lens[0], (m.bottom - m.top) / lens[1]) * m.depth
    m.x, m.y, m.z = lift(m.u, m.v, m.depth + 0.35 * narrow, lens, level)


@piece
def _bounds(m: Record, owner: np.ndarray, depth: np.ndarray, lens: Lens, level: np.ndarray) -> None:
    """Of the surface in view. Noisy depth frays at the outline, so a sample there takes the depth of one further in."""
    m.low_x = m.low_y = m.low_z = math.inf
    m.high_x = m.high_y = m.high_z = -math.inf
    for row in range(MARGIN, SIDE - MARGIN):
        for column in range(MARGIN, SIDE - MARGIN):
            if owner[row, column] != SELF:
                continue
            z = depth[row, column] * 0.001
            if frays(m):
                z = _middle(z, _inward(m, owner, depth, row, column, 1), _inward(m, owner, depth, row, column, 2))
            if z == 0 or abs(z - m.depth) > 1.2 * m.size + 2.5 * m.blur:
                z = m.depth
            u, v = pixel_of(m, row, column)
            x, y, height = lift(u, v, steadied(m, z), lens, level)
            m.low_x, m.low_y, m.low_z = min(m.low_x, x), min(m.low_y, y), min(m.low_z, height)
            m.high_x, m.high_y, m.high_z = max(m.high_x, x), max(m.high_y, y), max(m.high_z, height)


@piece
def _inward(m: Record, owner: np.ndarray, depth: np.ndarray, row: int, column: int, steps: int) -> float:
    row += steps if 2 * row < SIDE else -steps
    column += steps if 2 * column < SIDE else -steps
    return depth[row, column] * 0.001 if owner[row, column] == SELF else m.depth


@piece
def _middle(a: float, b: float, c: float) -> float:
    return max(min(a, b), min(max(a, b), c))


@piece
def _lid(m: Record, owner: np.ndarray, depth: np.ndarray, lens: Lens, level: np.ndarray) -> None:
    """The y between which its top is seen to be closed: down the middle, the first rows that are at one height."""
    top, m.overlooked = math.nan, level[2, 3] - m.high_z > 0.1 * m.depth
    for row in range(MARGIN, SIDE - MARGIN):
        total, count = 0.0, 0
        for column in range(SIDE // 2 - 4, SIDE // 2 + 4):
            z = depth[row, column] * 0.001
            if owner[row, column] == SELF and abs(z - m.depth) < 2 * m.size:
                total, count = total + z, count + 1
        if count < 5:
            continue
        u, v = pixel_of(m, row, SIDE // 2)
        _, y, height = lift(u, v, total / count, lens, level)
        if math.isnan(top):
            top, m.lid_far = height, y
        if abs(height - top) > 0.03 * m.size + m.blur * abs(level[2, 3] - top) / m.depth:
            return
        m.lid_near = y
