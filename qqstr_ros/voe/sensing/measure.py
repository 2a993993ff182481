"""Kernels that measure each detection's patch: its place, its colour, and what covers or touches it."""

import math

import numpy as np

from qqstr_ros.scene.compiled import Record, kernel, piece
from qqstr_ros.scene.patches import INNER, MARGIN, SIDE, Owner

_FIELDS = (
    "left top right bottom u v area fill depth size blur x y z low_x low_y low_z high_x high_y high_z "
    "cut_left cut_top cut_right cut_bottom covered border held held_unknown seated seat_left seat_right blind "
    "lid_near lid_far overlooked base_hidden blue green red mottle "
    "ground_blue ground_green ground_red brightness ground_brightness"
)
MEASURES = np.dtype([(name, "f8") for name in _FIELDS.split()])

_SELF, _OTHER, _OUTSIDE, _NOBODY = int(Owner.SELF), int(Owner.OTHER), int(Owner.OUTSIDE), int(Owner.NOBODY)
_STEPS = ((-1, 0), (0, -1), (1, 0), (0, 1))  # left, up, right, down

Lens = tuple[float, float, float, float]  # fx, fy, cx, cy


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
            _contacts(m, patch.owner, patch.depth, lens, level)
        _mark_cover(covers[index], m, patch.owner, patch.depth, lens, level, grounded)
        _mark_holes(covers[index], m, patch.owner, patch.depth, patch.color)
        _cuts(m, patch.owner, covers[index])
    return found, covers


@piece
def _pixel(m: Record, row: int, column: int) -> tuple[float, float]:
    u = math.floor(m.left + (m.right - m.left) * (column - MARGIN + 0.5) / INNER)
    return u, math.floor(m.top + (m.bottom - m.top) * (row - MARGIN + 0.5) / INNER)


@piece
def _lift(u: float, v: float, z: float, lens: Lens, level: np.ndarray) -> tuple[float, float, float]:
    x, y = (u - lens[2]) / lens[0] * z, (v - lens[3]) / lens[1] * z
    return (
        level[0, 0] * x + level[0, 1] * y + level[0, 2] * z + level[0, 3],
        level[1, 0] * x + level[1, 1] * y + level[1, 2] * z + level[1, 3],
        level[2, 0] * x + level[2, 1] * y + level[2, 2] * z + level[2, 3],
    )


@piece
def _steadied(m: Record, z: float) -> float:
    """A depth, moved towards the median by as much as noise may have moved it away."""
    return z - max(min(z - m.depth, 1.5 * m.blur), -1.5 * m.blur)


@piece
def _is_inner(owner: np.ndarray, row: int, column: int) -> bool:
    beside = owner[row, column - 1] == _SELF and owner[row, column + 1] == _SELF
    return (
        beside and owner[row, column] == _SELF and owner[row - 1, column] == _SELF and owner[row + 1, column] == _SELF
    )


@piece
def _outline(m: Record, owner: np.ndarray) -> None:
    count = 0
    for row in range(MARGIN, SIDE - MARGIN):
        for column in range(MARGIN, SIDE - MARGIN):
            if owner[row, column] == _SELF:
                u, v = _pixel(m, row, column)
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
            if owner[row, column] == _SELF:
                weight = 1.0 if _is_inner(owner, row, column) else 0.05
                m.blue, m.green, m.red = m.blue + weight * blue, m.green + weight * green, m.red + weight * red
                m.mottle += weight * (blue * blue + green * green + red * red) / (blue + green + red)
                total, weights = total + weight * (blue + green + red), weights + weight
            elif owner[row, column] == _NOBODY:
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
            if owner[row, column] == _SELF:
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
    m.x, m.y, m.z = _lift(m.u, m.v, m.depth + 0.35 * narrow, lens, level)


@piece
def _bounds(m: Record, owner: np.ndarray, depth: np.ndarray, lens: Lens, level: np.ndarray) -> None:
    """Of the surface in view. Noisy depth frays at the outline, so a sample there takes the depth of one further in."""
    m.low_x = m.low_y = m.low_z = math.inf
    m.high_x = m.high_y = m.high_z = -math.inf
    for row in range(MARGIN, SIDE - MARGIN):
        for column in range(MARGIN, SIDE - MARGIN):
            if owner[row, column] != _SELF:
                continue
            z = depth[row, column] * 0.001
            if _frays(m):
                z = _middle(z, _inward(m, owner, depth, row, column, 1), _inward(m, owner, depth, row, column, 2))
            if z == 0 or abs(z - m.depth) > 1.2 * m.size + 2.5 * m.blur:
                z = m.depth
            u, v = _pixel(m, row, column)
            x, y, height = _lift(u, v, _steadied(m, z), lens, level)
            m.low_x, m.low_y, m.low_z = min(m.low_x, x), min(m.low_y, y), min(m.low_z, height)
            m.high_x, m.high_y, m.high_z = max(m.high_x, x), max(m.high_y, y), max(m.high_z, height)


@piece
def _frays(m: Record) -> bool:
    return m.blur > 0.0005 + 0.0007 * m.depth**2


@piece
def _inward(m: Record, owner: np.ndarray, depth: np.ndarray, row: int, column: int, steps: int) -> float:
    row += steps if 2 * row < SIDE else -steps
    column += steps if 2 * column < SIDE else -steps
    return depth[row, column] * 0.001 if owner[row, column] == _SELF else m.depth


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
            if owner[row, column] == _SELF and abs(z - m.depth) < 2 * m.size:
                total, count = total + z, count + 1
        if count < 5:
            continue
        u, v = _pixel(m, row, SIDE // 2)
        _, y, height = _lift(u, v, total / count, lens, level)
        if math.isnan(top):
            top, m.lid_far = height, y
        if abs(height - top) > 0.03 * m.size + m.blur * abs(level[2, 3] - top) / m.depth:
            return
        m.lid_near = y


@piece
def _contacts(m: Record, owner: np.ndarray, depth: np.ndarray, lens: Lens, level: np.ndarray) -> None:
    """Count the neighbours at its depth: above its base they may hold it, and level with its base they may seat it.

    Next to the outline only another segment counts, as noisy depth smears the thing itself over its background.
    """
    m.seat_left, m.seat_right = math.inf, -math.inf
    slack = m.blur * abs(level[2, 3] - m.low_z) / m.depth + m.depth / lens[1]
    across = min(MARGIN, math.ceil(2.5 * INNER / (m.right - m.left)))
    down = min(MARGIN, math.ceil(2.5 * INNER / (m.bottom - m.top)))
    beneath = 0
    for row in range(MARGIN, SIDE - MARGIN):
        for column in range(MARGIN, SIDE - MARGIN):
            if owner[row, column] != _SELF:
                continue
            for step_x, step_y in _STEPS:
                r, c = row + step_y, column + step_x
                if owner[r, c] == _SELF:
                    continue
                if owner[r, c] != _OTHER or depth[r, c] == 0:
                    r, c = row + step_y * down, column + step_x * across
                beneath += step_y > 0
                if depth[r, c] == 0 or owner[r, c] == _OUTSIDE:
                    m.blind += step_y > 0
                    m.held += owner[r, c] == _OTHER and step_y <= 0
                elif owner[r, c] == _OTHER or not _beside_self(owner, r, c, across - 1, down - 1):
                    z = _other_depth(owner, depth, r, c) if owner[r, c] == _OTHER and _frays(m) else depth[r, c] * 0.001
                    _touch(m, _pixel(m, r, c), z, owner[r, c], step_y > 0, slack, lens, level)
    m.blind /= max(beneath, 1)


@piece
def _beside_self(owner: np.ndarray, row: int, column: int, across: int, down: int) -> bool:
    for r in range(max(row - down, 0), min(row + down + 1, SIDE)):
        for c in range(max(column - across, 0), min(column + across + 1, SIDE)):
            if owner[r, c] == _SELF:
                return True
    return False


@piece
def _other_depth(owner: np.ndarray, depth: np.ndarray, row: int, column: int) -> float:
    """The mean over a few samples of the other segment around a cell; 0 if none is known."""
    total, count = 0.0, 0
    for r in range(max(row - 2, 0), min(row + 3, SIDE), 2):
        for c in range(max(column - 2, 0), min(column + 3, SIDE), 2):
            if owner[r, c] == _OTHER and depth[r, c]:
                total, count = total + depth[r, c] * 0.001, count + 1
    return total / max(count, 1)


@piece
def _touch(
    m: Record,
    pixel: tuple[float, float],
    z: float,
    whose: int,
    below: bool,
    slack: float,
    lens: Lens,
    level: np.ndarray,
) -> None:
    if not -0.8 * m.size - 2 * m.blur < z - m.depth < 0.9 * m.size + 2 * m.blur:
        return
    above = _lift(pixel[0], pixel[1], z, lens, level)[2] - m.low_z
    if above > 0.25 * (m.high_z - m.low_z) + 2 * slack and not below:
        m.held += 1 + 2 * (whose == _OTHER and pixel[1] < m.top)  # a thin pole has few samples
        m.held_unknown += whose == _NOBODY
    elif above > -0.2 * m.size - 2 * slack:
        m.seated += 1
        x = _lift(pixel[0], pixel[1], _steadied(m, z), lens, level)[0]
        m.seat_left, m.seat_right = min(m.seat_left, x), max(m.seat_right, x)


@piece
def _mark_cover(
    cover: np.ndarray, m: Record, owner: np.ndarray, depth: np.ndarray, lens: Lens, level: np.ndarray, grounded: bool
) -> None:
    """The surface that it stands on is in front of its base, and covers nothing."""
    sliver = min(m.right - m.left, m.bottom - m.top) < 5  # its own depth is not to be trusted
    for row in range(SIDE):
        for column in range(SIDE):
            whose, z = owner[row, column], depth[row, column] * 0.001
            if whose == _OTHER and _frays(m):
                z = _other_depth(owner, depth, row, column)
            if whose == _OUTSIDE or z == 0 or m.depth == 0 or sliver:
                cover[row, column] = whose in (_OUTSIDE, _OTHER)
            elif whose != _SELF and z < m.depth + (
                0.25 * m.size + m.blur if whose == _OTHER else -0.6 * m.size - 3 * m.blur
            ):
                u, v = _pixel(m, row, column)
                above = _lift(u, v, z, lens, level)[2] - m.low_z
                base = 0.1 * m.size + 2 * m.blur * abs(level[2, 3] - m.low_z) / m.depth
                lowest = -0.6 * m.size - base if row >= SIDE - MARGIN else -base
                under = 2 * row > SIDE and (lowest < above <= base or above + m.low_z <= base)
                cover[row, column] = not (grounded and under)
                if row == SIDE - MARGIN and owner[row - 1, column] == _SELF and above + m.low_z > 2 * base:
                    m.base_hidden += z < m.depth - 0.8 * m.size


@piece
def _mark_holes(cover: np.ndarray, m: Record, owner: np.ndarray, depth: np.ndarray, color: np.ndarray) -> None:
    """An outline that was found in the depth ends at a hole, though the thing's colour goes on."""
    for row in range(SIDE):
        for column in range(SIDE):
            if m.depth and not depth[row, column] and owner[row, column] == _NOBODY:
                blue, green, red = color[row, column, 0] + 4.0, color[row, column, 1] + 4.0, color[row, column, 2] + 4.0
                total = blue + green + red
                own = abs(blue / total - m.blue) + abs(red / total - m.red)
                cover[row, column] = 4 * own < abs(m.ground_blue - m.blue) + abs(m.ground_red - m.red)


@piece
def _cuts(m: Record, owner: np.ndarray, cover: np.ndarray) -> None:
    edges = 0
    for row in range(MARGIN, SIDE - MARGIN):
        for column in range(MARGIN, SIDE - MARGIN):
            for step_x, step_y in _STEPS:
                beyond = owner[row + step_y, column + step_x]
                if owner[row, column] == _SELF and beyond != _SELF:
                    edges, m.covered = edges + 1, m.covered + cover[row + step_y, column + step_x]
                    m.border = max(m.border, 1.0 * (beyond == _OUTSIDE))
    m.covered /= max(edges, 1)
    m.cut_left, m.cut_right = _is_cut(owner.T, cover.T, -1), _is_cut(owner.T, cover.T, 1)
    m.cut_top, m.cut_bottom = _is_cut(owner, cover, -1), _is_cut(owner, cover, 1)


@piece
def _is_cut(owner: np.ndarray, cover: np.ndarray, outward: int) -> bool:
    """Whether its first or last row ends at cover: most of the row, or the flank of a tip."""
    row, ends, hidden, flanks = MARGIN if outward < 0 else SIDE - MARGIN - 1, 0, 0, 0
    for column in range(MARGIN, SIDE - MARGIN):
        if owner[row, column] == _SELF:
            ends, hidden = ends + 1, hidden + cover[row + outward, column]
            flanks += cover[row, column - 1] or cover[row, column + 1]
    return 2 * hidden > ends or (flanks > 0 and 3 * ends < INNER)
