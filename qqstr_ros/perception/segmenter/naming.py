"""Gives the segmenter's objects a detector's names, and makes each person one object."""

from dataclasses import replace

import numpy as np

from qqstr_ros.perception.detectors.classes import FURNITURE
from qqstr_ros.perception.segmenter.agents import PERSON, is_agent
from qqstr_ros.perception.segmenter.keyframe import Keyframe, best_fitting
from qqstr_ros.perception.segmenter.outlines import Instance, Outlines, area_of, share_in
from qqstr_ros.scene.detection_rows import overlaps, take
from qqstr_ros.scene.detections import Detections, Flag

_SURE = 0.7  # a detector's score
_RENAMING = 0.95  # likewise, for a known object: asked every second, it gets some name at last
_SAME = 0.7  # overlap of two boxes of one object
_LEAST_PERSON = 0.01  # share of the picture


def sure_boxes(keyframe: Keyframe, found: Detections) -> tuple[Detections, np.ndarray]:
    """The things that a detector is sure of, and the boxes of people, in working pixels."""
    labels, found = np.array(found.labels, str), replace(found, boxes=found.boxes / keyframe.view.step)
    assert found.scores is not None
    is_sure, is_large = (
        found.scores > _SURE,
        found.boxes[:, 2:].prod(axis=1) > _LEAST_PERSON * keyframe.carried.owners.size,
    )
    things = take(found, is_sure & ~np.isin(labels, [PERSON, *FURNITURE]))
    return things, found.boxes[is_sure & is_large & (labels == PERSON)]


def with_names(outlines: Outlines, things: Detections) -> tuple[Outlines, Detections]:
    """The outlines with their names, and the named boxes that are none of them."""
    same, templates = overlaps(outlines.boxes(), things.boxes) > _SAME, list(outlines.templates)
    for index, row in zip(*np.nonzero(same), strict=True):
        is_sure = things.scores is not None and things.scores[row] > _RENAMING
        if is_sure and things.labels and not (instance := templates[index].instance).label:
            templates[index] = replace(templates[index], instance=replace(instance, label=things.labels[row]))
    return replace(outlines, templates=templates), take(things, ~same.any(axis=0))


def with_people(keyframe: Keyframe, outlines: Outlines, boxes: np.ndarray, shown_from: float) -> Outlines:
    for box, readings in zip(boxes, keyframe.whole.in_boxes(boxes), strict=True):
        fit, reading = best_fitting(readings, box)
        if fit > 0.5 and share_in(reading.mask, keyframe.background) < 0.7:
            outlines = _with_person(outlines, reading.mask, Instance(next(keyframe.numbers), PERSON, 0, shown_from))
    return outlines


def _with_person(outlines: Outlines, mask: np.ndarray, new: Instance) -> Outlines:
    """A shirt, a leg or an arm that was followed alone becomes part of the person. What they hold does not."""
    parts, others = [], []
    for template in sorted(outlines.templates, key=lambda each: -len(each.pixels)):
        instance, own = template.instance, outlines.mask_of(template.instance.number)
        is_held = instance.flags & Flag.TARGET or instance.label or area_of(own) < 0.03 * area_of(mask)
        is_part = share_in(own, mask) > 0.7 and (is_agent(instance) or not is_held)
        if is_part or (is_agent(instance) and share_in(mask, own) > 0.5):
            parts.append(instance)
        else:
            others.append((instance, None))
    # A hand that is all that shows of a person stays a hand.
    is_hand = len(parts) == 1 and parts[0].flags & Flag.HAND and share_in(mask, outlines.mask_of(parts[0].number)) > 0.6
    person = parts[0] if is_hand else replace(parts[0], label=PERSON, flags=0) if parts else new
    return outlines.redrawn([*others, (person, mask)])
