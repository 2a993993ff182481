"""How sure each track is: its confidence, and the region that holds its centre 90% of the time."""

import math

import numpy as np

from qqstr_ros.scene.boxes import iou
from qqstr_ros.scene.compiled import Record, piece
from qqstr_ros.scene.limits import UNWATCHED_HALF_LIFE
from qqstr_ros.scene.tracks import State
from qqstr_ros.sra.memory import row_of
from qqstr_ros.sra.selection import corners
from qqstr_ros.srr.graphs import Relation

SIGMAS = 1.95  # on each of two axes, for 90% on both
_COVERED = 0.9
_DEPTH_ERROR = 0.005  # metres


@piece
def own_confidence(node: Record, edges: np.ndarray, chosen: Record, unwatched: float) -> float:
    """That the object is real, and where its row says, given that its container is."""
    agreeing = 0.0
    for edge in edges:
        if chosen.relation == Relation.CONTAINS:
            agrees = edge.relation == Relation.CONTAINS and edge.parent == chosen.parent
        else:
            agrees = edge.branch == chosen.branch or iou(corners(edge.box), corners(edges[0].box)) > 0.2
        agreeing += edge.probability * (agrees or not (edge.in_view or chosen.in_view))
    return min(node.existence * node.presence * agreeing / (1 + unwatched / UNWATCHED_HALF_LIFE), 1.0)


@piece
def write_region(node: Record, edges: np.ndarray, row: Record) -> None:
    """The box round the likeliest hypotheses, each with its spread, that together hold 90% of the weight."""
    leader = edges[0]
    left = top = math.inf
    right = bottom = -math.inf
    weight = 0.0
    for edge in edges:
        if weight > _COVERED:
            break
        weight += edge.probability
        x, y = edge.box[0] + edge.box[2] / 2, edge.box[1] + edge.box[3] / 2
        reach_x, reach_y = SIGMAS * edge.sigma[0], SIGMAS * edge.sigma[1]
        left, top = min(left, x - reach_x), min(top, y - reach_y)
        right, bottom = max(right, x + reach_x), max(bottom, y + reach_y)
    row.region[0], row.region[1], row.region[2], row.region[3] = left, top, right - left, bottom - top
    metres_a_pixel = node.extent[0] / leader.box[2]
    spread = metres_a_pixel * max(right - left, bottom - top) / (2 * SIGMAS)
    row.position_sigma = math.sqrt(spread * spread + _DEPTH_ERROR**2 + (0.1 * node.extent[2]) ** 2)


@piece
def inherit_doubt(rows: np.ndarray, own: np.ndarray, index: int) -> None:
    """What is in a container is no surer, and no better placed, than the container."""
    row = rows[index]
    row.confidence = own[index]
    link = row
    for _ in range(len(rows)):
        if link.state == State.VISIBLE or link.state == State.OCCLUDED:
            break
        parent = row_of(rows, link.parent)
        if parent < 0 or rows[parent].detection >= 0:
            break
        link = rows[parent]
        row.confidence *= own[parent]
