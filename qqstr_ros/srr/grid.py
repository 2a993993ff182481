"""Finds the boxes that overlap a box without trying them all.

Each column and row of the picture has two bit sets: the boxes that start at or before it, and those that end at or
after it. Four ANDs then give the candidates, 64 boxes at a time.
"""

from typing import Annotated, Any

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import register_jitable

from qqstr_ros.scene.boxes import Box
from qqstr_ros.scene.compiled import piece
from qqstr_ros.scene.records import Vector2

_lowest_bit: Any = trailing_zeros  # numba types an intrinsic by the function that builds it

_CELLS = 24
_WORDS = 400  # room for the largest capacity and a full frame besides
_ROOM = 64 * _WORDS
_FEW = 12  # up to here, trying every box is quicker


class Grid:
    count: Annotated[int, "i8"]
    scale: Vector2
    bits: Annotated[np.ndarray, ("u8", (_WORDS, 4, _CELLS))]
    boxes: Annotated[np.ndarray, ("f8", (_ROOM, 4))]
    items: Annotated[np.ndarray, ("i4", _ROOM)]
    found: Annotated[np.ndarray, ("i4", _ROOM)]


@piece
def insert(grid: Grid, item: int, box: Box) -> None:
    if grid.count < _ROOM:
        grid.items[grid.count] = item
        for side in range(4):
            grid.boxes[grid.count, side] = box[side]
        grid.count += 1


@piece
def build(grid: Grid, picture: np.ndarray) -> None:
    """Index what has been inserted since `count` was set to 0."""
    if grid.count <= _FEW:
        return
    bits = grid.bits
    for axis in range(2):
        grid.scale[axis] = _CELLS / picture[axis]
    for word in range((grid.count + 63) // 64):
        for side in range(4):
            for cell in range(_CELLS):
                bits[word, side, cell] = 0
            for index in range(64 * word, min(64 * word + 64, grid.count)):
                bits[word, side, _cell(grid, side, grid.boxes[index, side])] |= np.uint64(1) << np.uint64(index % 64)
        for axis in range(2):
            for cell in range(1, _CELLS):
                bits[word, axis, cell] |= bits[word, axis, cell - 1]
                bits[word, axis + 2, _CELLS - 1 - cell] |= bits[word, axis + 2, _CELLS - cell]


@register_jitable(_nrt=True)  # a piece may not return a view
def overlapping(grid: Grid, box: Box) -> np.ndarray:
    """The items whose boxes overlap this one, in order of insertion. Valid until the grid's next query."""
    found = 0
    for word in range((grid.count + 63) // 64):
        if grid.count <= _FEW:
            candidates = (np.uint64(1) << np.uint64(grid.count)) - np.uint64(1)
        else:
            candidates = ~np.uint64(0)
            for side in range(4):
                candidates &= grid.bits[word, side, _cell(grid, side, box[(side + 2) % 4])]
        while candidates:
            index = 64 * word + np.int64(_lowest_bit(candidates))
            candidates &= candidates - np.uint64(1)
            other = grid.boxes[index]
            if other[0] < box[2] and other[2] > box[0] and other[1] < box[3] and other[3] > box[1]:
                grid.found[found] = grid.items[index]
                found += 1
    return grid.found[:found]


@piece
def _cell(grid: Grid, side: int, coordinate: float) -> int:
    return int(min(max(coordinate * grid.scale[side % 2], 0.0), _CELLS - 1.0))
