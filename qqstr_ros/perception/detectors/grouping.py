"""Joins the pieces of the foreground into objects, given the evidence along their borders."""

import numpy as np

from qqstr_ros.scene.compiled import kernel, piece

_FINGER = 0.022  # metres
_SLIVER = 20  # pixels


@kernel
def separated_parts(boxes: np.ndarray, depths: np.ndarray, focal: float) -> np.ndarray:
    """Pairs of pieces that are one object if of one colour: the walls of an open box, or a toy between fingers."""
    pairs, count = np.empty((40 * len(boxes), 2), np.int64), 0
    for a in range(1, len(boxes)):
        for b in range(1, a):
            if count == len(pairs):
                break
            pixel, behind = depths[a] / focal, abs(depths[a] - depths[b])
            across, down = _gap(boxes, a, b, 0), _gap(boxes, a, b, 1)
            small = min(max(boxes[a, 2], boxes[a, 3]), max(boxes[b, 2], boxes[b, 3]))
            large = max(boxes[a, 2], boxes[a, 3], boxes[b, 2], boxes[b, 3])
            overlapping = -across > 0.65 * boxes[a if depths[a] > depths[b] else b, 2] and down <= 1
            fingered = max(across, down) * pixel < _FINGER and small * pixel < 2 * _FINGER and behind < 1.5 * _FINGER
            if (overlapping and behind < large * pixel) or (fingered and min(across, down) < 0):
                pairs[count, 0], pairs[count, 1] = a, b
                count += 1
    return pairs[:count]


@piece
def _gap(boxes: np.ndarray, a: int, b: int, axis: int) -> int:
    """Negative where the boxes overlap."""
    end = min(boxes[a, axis] + boxes[a, axis + 2], boxes[b, axis] + boxes[b, axis + 2])
    return max(boxes[a, axis], boxes[b, axis]) - end


@kernel
def unite(
    pairs: np.ndarray, evidence: np.ndarray, forced: np.ndarray, owners: np.ndarray, areas: np.ndarray, neck: float
) -> tuple[np.ndarray, np.ndarray]:
    """Each piece's group, from 1, and whether it is there by more than being a sliver.

    The two groups with the most evidence between them join next, while it is more than `neck` times the smaller's
    side. Evidence adds up over their
    whole border, so one misleading stretch joins nothing. Groups of two known owners join only if forced.
    """
    count = len(areas)
    parents, owners, areas = np.arange(count), owners.copy(), areas.copy()
    pairs, evidence, forced = pairs.copy(), evidence.copy(), forced.copy()
    firm, slots = np.ones(count, np.bool_), np.full(count, -1)
    edges = len(pairs)
    for slivers in (False, True):
        for node in range(count):
            firm[node] = areas[_root(parents, node)] >= _SLIVER
        while True:
            best = -1
            for edge in range(edges):
                a, b = pairs[edge, 0], pairs[edge, 1]
                free = forced[edge] or owners[a] == owners[b] or min(owners[a], owners[b]) == 0
                wanted = (
                    min(areas[a], areas[b]) < _SLIVER
                    if slivers
                    else free and evidence[edge] > neck * np.sqrt(min(areas[a], areas[b]))
                )
                if wanted and a != b and (best < 0 or evidence[edge] > evidence[best]):
                    best = edge
            if best < 0:
                break
            a, b = pairs[best, 0], pairs[best, 1]
            a, b = (a, b) if areas[a] >= areas[b] else (b, a)
            parents[b], owners[a], areas[a] = a, owners[a] or owners[b], areas[a] + areas[b]
            edges = _contract(pairs, evidence, forced, edges, a, b, slots)
    groups, total = np.zeros(count, np.int32), 0
    for node in range(1, count):
        root = _root(parents, node)
        if groups[root] == 0:
            total += 1
            groups[root] = total
        groups[node] = groups[root]
        firm[node] |= node == root
    return groups, firm


@piece
def _root(parents: np.ndarray, node: int) -> int:
    while parents[node] != node:
        node = parents[node]
    return node


@piece
def _contract(
    pairs: np.ndarray, evidence: np.ndarray, forced: np.ndarray, edges: int, kept: int, gone: int, slots: np.ndarray
) -> int:
    """Hand one group's borders to another, adding up those with the same neighbour; returns how many are left."""
    left = 0
    for node in range(len(slots)):
        slots[node] = -1
    for edge in range(edges):
        a = kept if pairs[edge, 0] == gone else pairs[edge, 0]
        b = kept if pairs[edge, 1] == gone else pairs[edge, 1]
        if a == b:
            continue
        if kept in (a, b):
            other = a + b - kept
            if slots[other] >= 0:
                evidence[slots[other]] += evidence[edge]
                forced[slots[other]] |= forced[edge]
                continue
            slots[other] = left
        pairs[left, 0], pairs[left, 1], evidence[left], forced[left] = a, b, evidence[edge], forced[edge]
        left += 1
    return left
