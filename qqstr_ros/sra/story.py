"""Decides when an object's whereabouts have changed for long enough to be told as an event."""

from enum import IntEnum

import numpy as np

from qqstr_ros.scene.boxes import grown, share_inside
from qqstr_ros.scene.compiled import Record, piece
from qqstr_ros.scene.tracks import NO_PARENT, State
from qqstr_ros.sra.selection import corners
from qqstr_ros.srr.graphs import Relation


class Whereabouts(IntEnum):
    SEEN = 0
    BEHIND = 1
    INSIDE = 2
    AWAY = 3
    MISSING = 4


class Turn(IntEnum):
    ENTERED = 0
    MOVED_ON = 1  # to new whereabouts
    RECONSIDERED = 2  # it was in the new whereabouts all along
    CAME_BACK = 3
    CAME_BACK_ELSEWHERE = 4
    MERGED = 5
    FORGOTTEN = 6
    TAKEN = 7  # by after_parent
    PUT_DOWN = 8  # by before_parent, into after_parent if there is one


# One event, before it is put into words.
TELLING = np.dtype(
    [
        ("turn", "i4"),
        ("id", "i4"),
        ("before", "i4"),  # Whereabouts
        ("before_parent", "i4"),
        ("after", "i4"),
        ("after_parent", "i4"),
        ("time", "f8"),  # when it happened, which may be a little before it is told
        ("confidence", "f8"),
    ],
    align=True,
)

_LASTS = (0.0, 0.4, 0.2, 0.2, 0.0)  # seconds, by Whereabouts
_MISSING_AFTER = 1.0


@piece
def whereabouts_of(node: Record, chosen: Record, time: float) -> int:
    if chosen.relation == Relation.NONE and chosen.in_view and node.presence > 0.1:
        return Whereabouts.SEEN.value
    if node.presence < 0.1 and time - node.last_seen > _MISSING_AFTER:
        return Whereabouts.MISSING.value
    if chosen.relation == Relation.CONTAINS:
        return Whereabouts.INSIDE.value
    return Whereabouts.BEHIND.value if chosen.in_view else Whereabouts.AWAY.value


@piece
def tell(node: Record, chosen: Record, row: Record, memo: Record, time: float, telling: Record) -> bool:
    """Fill in the object's event for this frame, and say whether there is one."""
    now = whereabouts_of(node, chosen, time)
    parent = chosen.parent if now == Whereabouts.INSIDE else NO_PARENT
    if not memo.known:
        memo.told, memo.told_parent, memo.told_time = now, chosen.parent, time
    if not memo.known or now != memo.pending or parent != memo.pending_parent:
        memo.pending, memo.pending_parent, memo.pending_time = now, parent, time
    telling.id, telling.before, telling.before_parent = node.id, memo.told, memo.told_parent
    telling.after, telling.after_parent, telling.time = now, chosen.parent, time
    telling.confidence = 1 - node.presence if now == Whereabouts.MISSING else row.confidence
    if node.lost:
        telling.turn, telling.after_parent = (Turn.MERGED if node.same_as else Turn.FORGOTTEN), node.same_as
        return not node.is_new and (node.same_as != 0 or memo.told < Whereabouts.AWAY)
    if node.is_new:
        telling.turn = Turn.ENTERED
        return True
    if now == memo.told and (now != Whereabouts.INSIDE or parent == memo.told_parent):
        return False
    if now == Whereabouts.SEEN:
        if node.detection < 0:
            return False
        telling.turn = Turn.CAME_BACK if _is_where_expected(memo, row) else Turn.CAME_BACK_ELSEWHERE
    elif time - memo.pending_time < _LASTS[now] - 1e-6:
        return False
    else:
        first = memo.told == Whereabouts.SEEN
        telling.time = node.last_seen if first else max(chosen.since, node.last_seen)
        withdrawn = memo.told == Whereabouts.INSIDE and chosen.since < memo.told_time and now != Whereabouts.MISSING
        telling.turn = Turn.RECONSIDERED if withdrawn else Turn.MOVED_ON
    memo.told, memo.told_parent, memo.told_time = now, chosen.parent, time
    return True


@piece
def _is_where_expected(memo: Record, row: Record) -> bool:
    if memo.told != Whereabouts.INSIDE or memo.box[2] == 0 or row.state != State.VISIBLE:
        return True
    reach = 2 * max(memo.box[2], memo.box[3])
    return share_inside(corners(row.box), grown(corners(memo.box), reach, reach)) > 0
