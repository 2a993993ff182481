"""What the analyst carries from frame to frame. None of it is belief, so a restart loses none."""

import numpy as np

from qqstr_ros.scene.compiled import Record, piece

TRAIL = 5  # frames of trajectory that the refiner reads and predicts

MEMO = np.dtype(
    [
        ("id", "i4"),
        ("known", "?"),  # it was there in the last frame too
        ("told", "u1"),  # the story.Whereabouts that the last event gave
        ("told_parent", "i4"),
        ("told_time", "f8"),
        ("pending", "u1"),  # what the next event will give, if it lasts
        ("pending_parent", "i4"),
        ("pending_time", "f8"),
        ("hand", "i4"),  # that the last event left it in, or NO_PARENT
        ("pending_hand", "i4"),
        ("hand_time", "f8"),
        ("watched", "f8"),  # when its place was last in the picture
        ("box", "f8", 4),  # in the last frame
        ("edge", "i4"),  # its leading one
        # For the refiner.
        ("branch", "i4"),  # of the edge that is being refined, or 0
        ("asked", "i4"),  # its row in this frame's features, or -1
        ("still", "i4"),  # frames
        ("refined", "?"),
        ("trail", "f8", (TRAIL, 8)),  # its box and its container's by the rule, the newest first
        ("correction", "f8", 6),  # x, y, log w, log h and sigmas, in its sizes
        ("total", "f8", 6),  # with its containers' corrections; pixels and variances
    ],
    align=True,
)


@piece
def carry_over(nodes: np.ndarray, before: np.ndarray, memos: np.ndarray, time: float) -> None:
    """Give each node its memo from the last frame, or a blank one. Both are in order of id."""
    old = 0
    for index in range(len(nodes)):
        while old < len(before) and before[old].id < nodes[index].id:
            old += 1
        if old < len(before) and before[old].id == nodes[index].id:
            memos[index] = before[old]
            memos[index].known = True
        else:
            _blank(memos[index], nodes[index].id, time)


@piece
def _blank(memo: Record, object_id: int, time: float) -> None:
    memo.id, memo.known, memo.watched, memo.branch = object_id, False, time, 0


@piece
def row_of(rows: np.ndarray, object_id: int) -> int:
    """The index of an id among rows in order of id, or -1."""
    low, high = 0, len(rows)
    while low < high:
        middle = (low + high) // 2
        if rows[middle].id < object_id:
            low = middle + 1
        else:
            high = middle
    return low if low < len(rows) and rows[low].id == object_id else -1
