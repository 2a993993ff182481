"""From an object's hypotheses to its state, parent and box, and to the places where it may be."""

import numpy as np

from qqstr_ros.scene.boxes import Box, iou
from qqstr_ros.scene.compiled import Record, piece
from qqstr_ros.scene.tracks import NO_PARENT, State
from qqstr_ros.sra.memory import row_of
from qqstr_ros.srr.graphs import Relation

_WORTH_LISTING = 1e-3


@piece
def state_of(edge: Record) -> int:
    if not edge.in_view:
        return State.OUT_OF_VIEW.value
    if edge.relation == Relation.CONTAINS:
        return State.CARRIED.value if edge.moving else State.CONTAINED.value
    return State.OCCLUDED.value if edge.relation == Relation.OCCLUDES else State.VISIBLE.value


@piece
def corners(box: np.ndarray) -> Box:
    return box[0], box[1], box[0] + box[2], box[1] + box[3]


@piece
def _same_place(a: Record, b: Record) -> bool:
    if a.relation == Relation.CONTAINS or b.relation == Relation.CONTAINS:
        return a.relation == b.relation and a.parent == b.parent
    return a.in_view == b.in_view and a.relation == b.relation and a.parent == b.parent


@piece
def place_probability(edges: np.ndarray, edge: Record) -> float:
    total = 0.0
    for other in edges:
        if _same_place(edge, other):
            total += other.probability
    return total


@piece
def choose(edges: np.ndarray) -> int:
    """The edge that gives the state and parent: the likeliest place among those that agree with the leading box."""
    if edges[0].probability > 0.5:
        return 0
    best, chosen = 0.0, 0
    for index in range(len(edges)):
        if index == 0 or iou(corners(edges[0].box), corners(edges[index].box)) > 0.3:
            probability = place_probability(edges, edges[index])
            if probability > best:
                best, chosen = probability, index
    return chosen


@piece
def write_row(node: Record, leader: Record, chosen: Record, width: float, height: float, row: Record) -> None:
    row.id, row.label, row.detection, row.same_as = node.id, node.label, node.detection, node.same_as
    row.flags, row.scenery, row.role, row.last_seen, row.since = (
        node.flags,
        node.scenery,
        0,
        node.last_seen,
        chosen.since,
    )
    row.presence, row.flicker, row.shift[0], row.shift[1] = node.presence, node.flicker, node.shift[0], node.shift[1]
    row.state = State.LOST.value if node.lost else state_of(chosen)
    row.parent = NO_PARENT if node.lost else chosen.parent
    clip_box(leader, width, height, row.box)
    for axis in range(3):
        row.position[axis], row.extent[axis] = leader.position[axis], node.extent[axis]
        row.orientation[axis] = row.size[axis] = 0.0
    row.orientation[3] = 1.0
    row.velocity[0], row.velocity[1] = leader.velocity[0], leader.velocity[1]


@piece
def break_cycle(rows: np.ndarray, index: int, chosen: Record) -> None:
    """Each object is judged on its own, so two may each seem to hide the other. The largest then has no parent."""
    row, link = rows[index], index
    for _ in range(len(rows)):
        link = row_of(rows, rows[link].parent)
        if link < 0 or rows[link].box[2] * rows[link].box[3] > row.box[2] * row.box[3]:
            return
        if link == index:
            row.parent = chosen.parent = NO_PARENT
            if chosen.relation == Relation.CONTAINS:
                chosen.relation = Relation.OCCLUDES
                row.state = state_of(chosen)
            return


@piece
def clip_box(edge: Record, width: float, height: float, box: np.ndarray) -> None:
    for axis, limit in enumerate((width, height)):
        low, high = edge.box[axis], edge.box[axis] + edge.box[axis + 2]
        box[axis] = min(max(low, 0.0), limit)
        box[axis + 2] = min(max(high, 0.0), limit) - box[axis] if edge.in_view else 0.0


@piece
def write_places(edges: np.ndarray, width: float, height: float, places: np.ndarray) -> int:
    """One place for each container or cover, the likeliest first. Gives their number."""
    count, total = 0, 0.0
    for index in range(len(edges)):
        edge, first = edges[index], 0
        while not _same_place(edges[first], edge):
            first += 1
        probability = place_probability(edges, edge) if first == index else 0.0
        if probability < _WORTH_LISTING:
            continue
        rank = count
        while rank and places[rank - 1].probability < probability:
            places[rank] = places[rank - 1]
            rank -= 1
        place = places[rank]
        place.id, place.parent, place.branch, place.origin = edge.id, edge.parent, edge.branch, edge.origin
        place.state, place.probability = state_of(edge), probability
        clip_box(edge, width, height, place.box)
        for axis in range(3):
            place.position[axis] = edge.position[axis]
        count, total = count + 1, total + probability
    for place in places[:count]:
        place.probability /= total
    return count
