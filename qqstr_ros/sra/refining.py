"""Prepares the diffusion refiner's input for contained objects, and applies its answer.

The rule keeps an object's place relative to its container's box. The refiner has learned what the rule cannot know:
how boxes lean and stretch in perspective, where a container's floor lies, and how a noisy one lags.
"""

import math

import numpy as np

from qqstr_ros.scene.compiled import Record, kernel, piece
from qqstr_ros.scene.detections import Flag
from qqstr_ros.sra.doubt import SIGMAS
from qqstr_ros.sra.memory import TRAIL, carry_over, row_of
from qqstr_ros.srr.graphs import Relation

_SUMMARY = 26
CONDITION = _SUMMARY + 8 * (TRAIL - 1)
TRAJECTORY = 4 * TRAIL  # corrections of x, y, log w and log h, in the object's sizes, the newest frame first
ANSWER = TRAJECTORY + 2  # then the logarithm of the error in x and y that is seldom passed

_DROPPED_SPREAD = 1.6  # on new scenes, a dropped object lies further off than the refiner expects
_HAND = int(Flag.HAND)


@kernel
def gather(
    nodes: np.ndarray,
    edges: np.ndarray,
    before: np.ndarray,
    memos: np.ndarray,
    time: float,
    lens: tuple[float, float, float],
    features: np.ndarray,
) -> int:
    """Carry the memos over, and fill a row of features for each contained object that moves. Gives their number."""
    carry_over(nodes, before, memos, time)
    first = count = 0
    for index in range(len(nodes)):
        memos[index].edge, memos[index].asked = first, -1
        first += nodes[index].edges
    for index in range(len(nodes)):
        memo, edge = memos[index], edges[memos[index].edge]
        parent = row_of(nodes, edge.parent) if edge.relation == Relation.CONTAINS and edge.entry[2] > 0 else -1
        if parent < 0 or not edge.in_view or math.isfinite(edge.position[2]):  # depth places it better
            memo.branch = 0
            continue
        container = edges[memos[parent].edge]
        if memo.branch != edge.branch:
            memo.branch, memo.refined, memo.still = edge.branch, False, 0
        _extend_trail(memo, edge, container)
        memo.still = 0 if edge.moving or _has_shifted(memo) else memo.still + 1
        if memo.still < 3 and count < len(features):
            _describe(nodes[index], edge, nodes[parent], container, memo, lens, features[count])
            memo.asked = count
            count += 1
    return count


@piece
def _extend_trail(memo: Record, edge: Record, container: Record) -> None:
    for age in range(TRAIL - 1, -1, -1):
        for field in range(4):
            fresh = age == 0 or not memo.refined
            memo.trail[age, field] = edge.box[field] if fresh else memo.trail[age - 1, field]
            memo.trail[age, field + 4] = container.box[field] if fresh else memo.trail[age - 1, field + 4]


@piece
def _has_shifted(memo: Record) -> bool:
    return abs(memo.trail[0, 1] - memo.trail[1, 1]) + abs(memo.trail[0, 0] - memo.trail[1, 0]) > 0.1 * memo.trail[0, 2]


@piece
def _describe(
    node: Record, edge: Record, parent: Record, container: Record, memo: Record, lens: tuple, row: np.ndarray
) -> None:
    x, y, w, h = container.box[0], container.box[1], container.box[2], container.box[3]
    focal, middle_x, middle_y = lens
    own, entry = edge.box, edge.entry
    bearing, entry_bearing = (x + w / 2 - middle_x) / focal, (entry[0] + entry[2] / 2 - middle_x) / focal
    dip, entry_dip = (y + h - middle_y) / focal, (entry[1] + entry[3] - middle_y) / focal
    summary = (
        3 * (own[0] + own[2] / 2 - x - w / 2) / w,
        3 * (y + h - own[1] - own[3]) / w,
        math.log(w / own[2]),
        math.log(h / own[3]),
        2 * math.log(h / w),
        2 * math.log(own[3] / own[2]),
        5 * math.log(w / entry[2]),
        5 * math.log(h / entry[3]),
        3 * bearing,
        3 * entry_bearing,
        3 * (bearing - entry_bearing),
        3 * (abs(bearing) - abs(entry_bearing)),
        3 * dip,
        8 * (dip - entry_dip),
        4 * w / focal,
        3 * edge.opening,
        1.0 * (edge.opening > 0),
        1.0 * (parent.flags & _HAND != 0),
        1.0 * (parent.detection < 0),
        1.0 * (container.relation == Relation.CONTAINS),
        1.0 * edge.moving,
        50 * parent.noise,
        50 * node.noise,
        5 * edge.sigma[0] / own[2],
        5 * edge.sigma[1] / own[3],
        2.0 / math.sqrt(own[2]),  # whole pixels matter to small things
    )
    for index in range(_SUMMARY):
        row[index] = min(max(summary[index], -4.0), 4.0)
    for age in range(1, TRAIL):
        for field in range(8):
            step = (memo.trail[age, field] - memo.trail[0, field]) / (own[2] * age)
            row[_SUMMARY + 8 * (age - 1) + field] = 4 * step / (1 + 2 * abs(step))


@piece
def apply(nodes: np.ndarray, edges: np.ndarray, memos: np.ndarray, answers: np.ndarray) -> None:
    """Correct the edges. What stands still keeps its last correction, and contents share their container's."""
    for memo in memos:
        if memo.asked >= 0 and len(answers):
            memo.refined = True
            for field in range(4):
                memo.correction[field] = answers[memo.asked, field]
            for axis in range(2):
                memo.correction[4 + axis] = math.exp(answers[memo.asked, TRAJECTORY + axis]) / SIGMAS
    for index in range(len(nodes)):
        memo = memos[index]
        if memo.branch and memo.refined:
            _inherit(nodes, edges, memos, index)
    for index in range(len(nodes)):
        memo = memos[index]
        if memo.branch and memo.refined:
            _correct(edges[memo.edge], memo)


@piece
def _inherit(nodes: np.ndarray, edges: np.ndarray, memos: np.ndarray, index: int) -> None:
    memo, link = memos[index], memos[index]
    for field in range(6):
        memo.total[field] = 0.0
    for _ in range(len(nodes)):
        edge = edges[link.edge]
        for axis in range(2):
            memo.total[axis] += link.correction[axis] * edge.box[2 + axis]
            memo.total[2 + axis] += link.correction[2 + axis]
            sigma = link.correction[4 + axis] * (_DROPPED_SPREAD if edge.opening else 1.0)
            memo.total[4 + axis] += (sigma * edge.box[2 + axis]) ** 2
        link = memos[row_of(nodes, edge.parent)]
        if not (link.branch and link.refined):
            break


@piece
def _correct(edge: Record, memo: Record) -> None:
    for axis in range(2):
        size = edge.box[2 + axis] * math.exp(memo.total[2 + axis])
        edge.box[axis] += memo.total[axis] + (edge.box[2 + axis] - size) / 2
        edge.box[2 + axis], edge.sigma[axis] = size, math.sqrt(memo.total[4 + axis])
