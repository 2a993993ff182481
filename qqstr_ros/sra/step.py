"""One frame of SRA."""

import numpy as np

from qqstr_ros.scene.compiled import kernel
from qqstr_ros.sra.doubt import inherit_doubt, own_confidence, write_region
from qqstr_ros.sra.handling import tell_handling
from qqstr_ros.sra.refining import apply
from qqstr_ros.sra.selection import break_cycle, choose, write_places, write_row
from qqstr_ros.sra.story import tell


@kernel
def analyse(
    nodes: np.ndarray,
    edges: np.ndarray,
    memos: np.ndarray,
    answers: np.ndarray,
    time: float,
    width: float,
    height: float,
    rows: np.ndarray,
    places: np.ndarray,
    tellings: np.ndarray,
) -> tuple[int, int]:
    """Fill in the tracks, places and events, and give the numbers of the last two."""
    edges = edges.copy()
    apply(nodes, edges, memos, answers)
    chosen, own = np.empty(len(nodes), np.int64), np.empty(len(nodes))
    place_count = event_count = 0
    for index in range(len(nodes)):
        node, memo = nodes[index], memos[index]
        beam = edges[memo.edge : memo.edge + node.edges]
        chosen[index] = memo.edge + choose(beam)
        edge = edges[chosen[index]]
        if edge.in_view:
            memo.watched = time
        write_row(node, beam[0], edge, width, height, rows[index])
        write_region(node, beam, rows[index])
        own[index] = own_confidence(node, beam, edge, time - memo.watched)
        if node.detection < 0 and not node.lost:
            place_count += write_places(beam, width, height, places[place_count:])
    for index in range(len(nodes)):
        break_cycle(rows, index, edges[chosen[index]])
    for index in range(len(nodes)):
        inherit_doubt(rows, own, index)
        event_count += tell(nodes[index], edges[chosen[index]], rows[index], memos[index], time, tellings[event_count])
        edge = edges[chosen[index]]
        event_count += tell_handling(nodes, nodes[index], edge, memos[index], time, tellings[event_count])
        for field in range(4):
            memos[index].box[field] = rows[index].box[field]
    return place_count, event_count
