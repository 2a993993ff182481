"""Decides when a hand or gripper has taken an object, and when it has put it down."""

import numpy as np

from qqstr_ros.scene.compiled import Record, piece
from qqstr_ros.scene.detections import Flag
from qqstr_ros.scene.tracks import NO_PARENT
from qqstr_ros.sra.memory import row_of
from qqstr_ros.sra.story import Turn
from qqstr_ros.srr.graphs import Relation

_HAND = int(Flag.HAND)
_TAKING, _PUTTING = 0.2, 0.4  # seconds for which a change must last


@piece
def tell_handling(nodes: np.ndarray, node: Record, chosen: Record, memo: Record, time: float, telling: Record) -> bool:
    """Fill in the object's event for this frame, and say whether there is one."""
    parent = NO_PARENT if chosen.relation == Relation.OCCLUDES else chosen.parent
    row = -1 if parent == NO_PARENT else row_of(nodes, parent)
    hand = parent if row >= 0 and nodes[row].flags & _HAND else NO_PARENT
    if not memo.known:
        memo.hand = memo.pending_hand = NO_PARENT
    if hand != memo.pending_hand:
        memo.pending_hand, memo.hand_time = hand, time
    if hand == memo.hand or node.lost or time - memo.hand_time < (_PUTTING if hand == NO_PARENT else _TAKING) - 1e-6:
        return False
    telling.turn = Turn.PUT_DOWN if hand == NO_PARENT else Turn.TAKEN
    telling.id, telling.before_parent, telling.after_parent = node.id, memo.hand, parent
    telling.before, telling.after, telling.time = 0, 0, memo.hand_time
    telling.confidence, memo.hand = node.existence * node.presence * chosen.probability, hand
    # A hand that is lost from sight has put nothing down, and what is missing was not seen to be put anywhere.
    return hand != NO_PARENT or (node.presence > 0.5 and (chosen.in_view or row_of(nodes, telling.before_parent) >= 0))
