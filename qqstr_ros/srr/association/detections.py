"""Cleans a frame's detections, puts them in an order of their own, and notes what overlaps what."""

import math

import numpy as np

from qqstr_ros.scene.boxes import Box, area, grown, iou, ramp, share_inside
from qqstr_ros.scene.compiled import piece
from qqstr_ros.scene.records import Rows
from qqstr_ros.srr.association.records import Detection, Extra, Label
from qqstr_ros.srr.depth import height_at, is_blocked, surface_at, tolerance_at
from qqstr_ros.srr.grid import Grid, build, insert, overlapping
from qqstr_ros.srr.measures import HAND, PIECE, box_of
from qqstr_ros.srr.records import NOBODY, Track, World

DROP_REASONS = (
    "box not finite",
    "box empty or negative",
    "box outside the picture",
    "score not finite",
    "past srr.capacity",
)
FAINT = 0.25  # a score that can only continue a track
_SMALLEST = 1e-3  # pixels


@piece
def take_detections(
    world: World,
    boxes: np.ndarray,
    scores: np.ndarray,
    labels: np.ndarray,
    words: Rows[Label],
    extras: Rows[Extra],
    detections: Rows[Detection],
    rows: np.ndarray,
) -> int:
    """Make a detection of each good detection, and give the number of bad ones."""
    _rank(world, boxes, scores, labels, words, rows)
    for index in range(world.detections):
        detection, row = detections[index], rows[index]
        detection.row, detection.label = row, labels[row]
        _load(world, detection, boxes[row], scores[row], words[labels[row]], extras[row])
    _rescale_scores(world, detections[: world.detections])
    return len(boxes) - world.detections


@piece
def _rank(
    world: World, boxes: np.ndarray, scores: np.ndarray, labels: np.ndarray, words: Rows[Label], rows: np.ndarray
) -> None:
    """Put the good detections' rows into `rows`, best first, whatever order they came in, and count the bad ones."""
    for reason in range(len(world.dropped)):
        world.dropped[reason] = 0
    count = 0
    for row in range(len(boxes)):
        reason = _fault(world, boxes[row], scores[row])
        if reason == NOBODY:
            rows[count] = row
            count += 1
        else:
            world.dropped[reason] += 1
    world.detections = count
    for gap in (301, 57, 10, 4, 1):  # Shell's sort
        for start in range(gap, count):
            row, place = rows[start], start
            while place >= gap and _precedes(boxes, scores, labels, words, row, rows[place - gap]):
                rows[place] = rows[place - gap]
                place -= gap
            rows[place] = row


@piece
def _fault(world: World, box: np.ndarray, score: float) -> int:
    if not math.isfinite(box[0] + box[1] + box[2] + box[3]):
        return 0
    if min(box[2], box[3]) < _SMALLEST:
        return 1
    if min(box[0] + box[2], box[1] + box[3], world.picture[0] - box[0], world.picture[1] - box[1]) < _SMALLEST:
        return 2
    return NOBODY if math.isfinite(score) else 3


@piece
def _precedes(boxes: np.ndarray, scores: np.ndarray, labels: np.ndarray, words: Rows[Label], a: int, b: int) -> bool:
    if scores[a] != scores[b]:
        return scores[a] > scores[b]
    for field in range(4):
        if boxes[a, field] != boxes[b, field]:
            return boxes[a, field] < boxes[b, field]
    return words[labels[a]].key < words[labels[b]].key


@piece
def _load(world: World, detection: Detection, box: np.ndarray, score: float, word: Label, extra: Extra) -> None:
    for axis in range(2):
        # Detectors may box past the border, but not by more than the picture again.
        low = max(box[axis], -world.picture[axis])
        high = min(box[axis] + box[axis + 2], 2 * world.picture[axis])
        detection.center[axis], detection.size[axis] = (low + high) / 2, high - low
    detection.score = min(max(score, 0.0), 1.0)
    detection.flags = (extra.flags if world.has_extras else 0) | (HAND if word.hand else 0)
    detection.instance = extra.instance if world.has_extras else 0
    detection.depth = extra.center[2] if world.has_extras and 0 < extra.center[2] < math.inf else 0.0
    detection.owner = detection.won = NOBODY
    detection.scenery, detection.container_odds = False, word.container_odds > 0 or detection.flags & ~PIECE != 0


@piece
def _rescale_scores(world: World, detections: Rows[Detection]) -> None:
    """Some detectors are never sure. Their scores count against their own best."""
    if len(detections):
        world.top_score = max(detections[0].score, world.top_score * (1 - 0.01 * world.dt))
    for detection in detections:
        detection.score = min(detection.score / min(max(world.top_score + 0.15, 0.4), 1.0), 1.0)


@piece
def survey(
    world: World, detections: Rows[Detection], tracks: Rows[Track], slots: np.ndarray, grid: Grid, depth: np.ndarray
) -> None:
    """Index the detections, mark those that show known scenery, and note what overlaps each."""
    grid.count = 0
    for index in range(len(detections)):
        insert(grid, index, box_of(detections[index]))
    build(grid, world.picture)
    for slot in slots:
        if tracks[slot].scenery:
            box = box_of(tracks[slot])
            for index in overlapping(grid, box):
                detections[index].scenery |= iou(box, box_of(detections[index])) > 0.4
    for index in range(len(detections)):
        _note_overlaps(world, detections, index, grid, depth)


@piece
def _note_overlaps(world: World, detections: Rows[Detection], index: int, grid: Grid, depth: np.ndarray) -> None:
    """Find whether a detection doubles another, and which of its edges may be cuts."""
    detection = detections[index]
    box = box_of(detection)
    reach = 0.12 * max(detection.size[0], detection.size[1]) + 1.0
    detection.double = detection.part = detection.crowding = 0.0
    detection.attached = False
    for axis in range(2):
        detection.clear[axis, 0] = detection.clear[axis, 1] = 0
        margin = 1.5 + 2.5 * world.noise * detection.size[axis]
        detection.cover[axis, 0] = detection.blocked[axis, 0] = abs(box[axis]) < margin
        detection.cover[axis, 1] = detection.blocked[axis, 1] = abs(world.picture[axis] - box[axis + 2]) < margin
    for neighbour in overlapping(grid, grown(box, reach, reach)):
        other = detections[neighbour]
        if neighbour == index:
            continue
        other_box = box_of(other)
        overlap = iou(box, other_box)
        detection.crowding = max(detection.crowding, overlap * (other.score > 0.5 * detection.score))
        if neighbour < index:
            detection.double = max(detection.double, overlap)
        if (
            other.label == detection.label
            and other.score > FAINT
            and not world.amodal
            and 1 < area(other_box) / area(box) < 6
        ):
            detection.part = max(detection.part, share_inside(box, other_box))
        if world.amodal or not _may_cover(world, other, detection):
            continue
        for axis in range(2):
            for side in range(2):
                cover = ramp(share_inside(_strip(box, axis, side, reach), other_box), 0.2, 0.6)
                cover *= _side_odds(other, detection, axis, side)
                detection.cover[axis, side] = max(detection.cover[axis, side], cover)
    if detection.depth > 0 and depth.size:
        _note_nearer_surfaces(world, detection, depth, reach)


@piece
def _may_cover(world: World, other: Detection, detection: Detection) -> bool:
    behind = detection.depth > 0 and other.depth > 1.3 * detection.depth
    if area(box_of(other)) > 0.25 * world.picture[0] * world.picture[1] and not other.container_odds:
        behind |= share_inside(box_of(detection), box_of(other)) > 0.95  # scenery that is not yet known as such
    return not (other.scenery or other.score < FAINT or behind or iou(box_of(detection), box_of(other)) > 0.8)


@piece
def _side_odds(other: Detection, detection: Detection, axis: int, side: int) -> float:
    """A box's rim is emptier than its middle, so it more likely cuts the end that faces its centre."""
    towards = (other.center[axis] - detection.center[axis]) * (2 * side - 1) / other.size[axis]
    return 0.35 + 0.65 * ramp(towards, -0.2, 0.0)


@piece
def strip_cover(
    world: World, detections: Rows[Detection], index: int, grid: Grid, axis: int, side: int, length: float
) -> float:
    """0 to 1: how fully other boxes cover the strip of this length beyond one edge of a detection."""
    strip = _strip(box_of(detections[index]), axis, side, length)
    share = odds = 0.0
    for neighbour in overlapping(grid, strip):
        if neighbour != index and _may_cover(world, detections[neighbour], detections[index]):
            share += share_inside(strip, box_of(detections[neighbour]))
            odds = max(odds, _side_odds(detections[neighbour], detections[index], axis, side))
    return odds * ramp(share, 0.4, 0.85)


@piece
def _note_nearer_surfaces(world: World, detection: Detection, depth: np.ndarray, reach: float) -> None:
    radius = 0.5 * max(detection.size[0], detection.size[1]) * detection.depth / world.focal[0]
    cell = world.picture[0] / depth.shape[1]
    for axis in range(2):
        for side in range(2):
            strip = _strip(box_of(detection), axis, side, reach + 2 * cell)
            # The table just below an object is nearer than its centre, by up to a radius.
            nearest = detection.depth - (2.0 if axis == side == 1 else 1.0) * radius
            if is_blocked(world, depth, (strip[0] + strip[2]) / 2, (strip[1] + strip[3]) / 2, nearest):
                detection.cover[axis, side] = detection.blocked[axis, side] = 1
            if _clear_share(world, depth, strip, axis, detection.depth + radius) > 0.55:
                detection.cover[axis, side], detection.blocked[axis, side], detection.clear[axis, side] = 0, 0, 1


@piece
def _clear_share(world: World, depth: np.ndarray, strip: Box, axis: int, farthest: float) -> float:
    """The share of a strip's middle line that shows the support, which hides nothing, or what lies behind."""
    clear = 0
    for step in range(7):
        along = (step + 0.5) / 7
        x = strip[0] + (strip[2] - strip[0]) * (along if axis else 0.5)
        y = strip[1] + (strip[3] - strip[1]) * (0.5 if axis else along)
        surface = surface_at(world, depth, x, y)
        clear += surface > farthest or (surface > 0 and height_at(world, x, y, surface) < tolerance_at(world, surface))
    return clear / 7


@piece
def _strip(box: Box, axis: int, side: int, reach: float) -> Box:
    """The strip just beyond one edge."""
    if axis == 0:
        return (box[2], box[1], box[2] + reach, box[3]) if side else (box[0] - reach, box[1], box[0], box[3])
    return (box[0], box[3], box[2], box[3] + reach) if side else (box[0], box[1] - reach, box[2], box[1])
