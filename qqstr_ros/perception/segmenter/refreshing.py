"""Draws the objects anew. Memory attention costs by the object, so each is prompted by its carried mask."""

import numpy as np

from qqstr_ros.perception.appearance.tones import color_bins, color_shares
from qqstr_ros.perception.segmenter.agents import is_agent
from qqstr_ros.perception.segmenter.candidates import LEAST_AREA
from qqstr_ros.perception.segmenter.carrying import still_part
from qqstr_ros.perception.segmenter.flooding import flooded
from qqstr_ros.perception.segmenter.keyframe import Keyframe, Reading
from qqstr_ros.perception.segmenter.known import Known
from qqstr_ros.perception.segmenter.likeness import color_share, colors_of
from qqstr_ros.perception.segmenter.outlines import (
    Drawn,
    Template,
    area_of,
    box_of,
    deepest_point,
    grown,
    overlap,
    share_in,
)
from qqstr_ros.perception.segmenter.recalling import recalled

_UNDISTURBED = 0.85  # share of its pixels that are as they were
_ELSEWHERE = 0.25  # likewise, that have moved
_LEVEL = 0.98  # times its distance, from which something beside it may be more of it
_FAMILIAR = 0.4  # share of a mask that must have the object's colours
_REACH = 0.15  # share of its distance by which an agent may grow away from the camera at once
_UNCONFIRMED = 0.8  # seconds for which a mask is carried that the model does not bear out
_SHRUNK, _PARTIAL, _SWOLLEN = 0.6, 0.8, 1.15  # times its whole area


def refreshed(keyframe: Keyframe, templates: list[Template], known: dict[int, Known]) -> Drawn:
    """Each object's mask in this picture, the smallest first, so that a hand does not take what it holds."""
    carried = keyframe.carried
    news = keyframe.changed & (carried.owners == 0)
    drawn: Drawn = []
    stayed: Drawn = []
    asked, slipped = [], []
    for template in sorted(templates, key=lambda each: (is_agent(each.instance), len(each.pixels))):
        mask = carried.mask_of(template.instance.number)
        own, whole = known[template.instance.number], known[template.instance.number].whole
        is_quiet = area_of(grown(mask, 2) & news) < 0.05 * len(template.pixels)
        is_calm = is_quiet and own.is_sure and template.fit > _UNDISTURBED and not template.shift.any()
        own.confirmed = keyframe.time if own.is_sure else own.confirmed
        if not (is_calm and template.pixels is whole.pixels) and (still := _stayed(keyframe, own)) is not None:
            stayed.append((template.instance, still))
            own.is_sure = True
        elif is_calm:
            drawn.append((template.instance, None))
        elif (expected := template.mask()).any():
            asked.append((template, mask if area_of(mask) > 0.1 * len(template.pixels) else None, expected))
    hints = [expected if mask is None else mask for _, mask, expected in asked]
    boxes = keyframe.whole.in_boxes(
        np.array([box_of(hint) for hint in hints]) + np.array([-1, -1, 2, 2]) if hints else np.empty((0, 4))
    )
    points = keyframe.whole.at_points(np.array([deepest_point(hint)[0] for hint in hints]))
    for (template, kept, expected), *answers in zip(asked, boxes, points, strict=True):
        readings, own = [reading for answer in answers for reading in answer], known[template.instance.number]
        found = (
            _relit(keyframe, template, expected, readings)
            if kept is None
            else _continued(keyframe, own, template, kept, expected, readings)
        )
        if found is not None and own.rules_out(keyframe, found):
            continue
        is_trusted = own.is_sure or keyframe.time - own.confirmed < _UNCONFIRMED
        if found is not None and is_trusted and area_of(found) >= LEAST_AREA / 3:
            drawn.append((template.instance, found))
        if found is None or not own.is_sure or area_of(found) < _SHRUNK * len(own.whole.pixels):
            slipped.append(template)
    return stayed + _with_recalled(keyframe, drawn, stayed, slipped, known)


def _with_recalled(
    keyframe: Keyframe, drawn: Drawn, stayed: Drawn, slipped: list[Template], known: dict[int, Known]
) -> Drawn:
    loose = {each.instance.number: each.instance for each in slipped}
    held = [(it, mask) for it, mask in stayed + drawn if not (it.number in loose or is_agent(it))]
    kept = {instance.number for instance, _ in drawn}

    def urgency(template: Template) -> tuple[bool, bool, float]:
        return template.instance.number in kept, is_agent(template.instance), known[template.instance.number].recalled

    found = recalled(keyframe, sorted(slipped, key=urgency), known, keyframe.carried.redrawn(held).owners > 0)
    for number in found:
        known[number].is_sure = True
    drawn = [(it, mask) for it, mask in drawn if it.number not in found]
    return sorted([*((loose[number], mask) for number, mask in found.items()), *drawn], key=lambda it: is_agent(it[0]))


def _stayed(keyframe: Keyframe, known: Known) -> np.ndarray | None:
    """While things pass before an object that stays put, its old outline is better than any new one.

    Not so if more of it may just have come into view, or if it was carried elsewhere: what comes nearer covers its
    own old place.
    """
    whole = known.whole
    if (
        is_agent(whole.instance)
        or keyframe.last is None
        or known.has_left
        or (still := still_part(whole, keyframe.view)) is None
    ):
        return None
    carried = keyframe.carried.mask_of(whole.instance.number)
    elsewhere = area_of(carried & ~grown(still, 1))
    if elsewhere > max(_ELSEWHERE * len(whole.pixels), area_of(still & ~carried)) and not known.rules_out(
        keyframe, carried
    ):
        return None
    beside = grown(still, 3) & ~grown(whole.mask(shifted=False), 1) & keyframe.changed
    depth = keyframe.view.soft[1]
    level = np.minimum(keyframe.last.soft[1], _LEVEL * depth.min(where=still & (depth > 0), initial=np.inf))
    uncovered = beside & (depth >= level) & _familiar(keyframe, whole)
    return None if area_of(uncovered) > 0.03 * len(whole.pixels) else still


def _familiar(keyframe: Keyframe, template: Template) -> np.ndarray:
    """The raised pixels that have one of its colours."""
    shares = color_shares(template.view.like(keyframe.view), template.mask(shifted=False))
    return (shares > 0.01)[color_bins(keyframe.view.like(template.view))] & keyframe.view.raised


def _continued(
    keyframe: Keyframe,
    known: Known,
    template: Template,
    mask: np.ndarray,
    expected: np.ndarray,
    readings: list[Reading],
) -> np.ndarray | None:
    """The reading that keeps what was carried, and adds only what was expected, has just changed or was its own."""
    others = (keyframe.carried.owners > 0) & ~mask
    free = grown(expected | keyframe.changed, 2) & ~others & ~mask
    model = template if is_agent(template.instance) else known.whole
    colors = colors_of(model.view, model.mask(shifted=False))
    familiar = _familiar(keyframe, model) & ~others & (area_of(mask) < _PARTIAL * len(model.pixels))

    alien = _alien(keyframe, known) & (not is_agent(template.instance))
    familiar &= ~alien

    def merit(reading: Reading) -> float:
        regains = area_of(reading.mask) < _SWOLLEN * len(model.pixels)
        agreement = overlap(
            reading.mask & ~(free | (familiar & ~mask) if regains else free), mask & ~(alien & ~reading.mask)
        )
        if agreement < 0.4:
            return 0.0
        added = reading.mask & ~mask & ~others
        strange = (
            share_in(reading.mask, added) * (1 - color_share(colors_of(keyframe.view, added), colors))
            if added.any()
            else 0
        )
        return (
            agreement
            + reading.quality / 2
            - share_in(reading.mask, alien)
            - (0.5 if is_agent(template.instance) else 2.0) * strange
        )

    best = max(readings, key=merit)
    known.is_sure = merit(best) > 0.8
    found = best.mask & ~others if known.is_sure else mask
    if is_agent(template.instance):  # the model may answer with one link of an arm
        found = (found & ~_left_behind(keyframe, mask)) | (mask & ~grown(~mask, 1))
    elif not found.any() or color_share(colors_of(keyframe.view, found), colors) < _FAMILIAR:
        return _relit(keyframe, template, expected, readings)  # or else it has slid onto something
    elif area_of(regained := flooded(keyframe, found, familiar)) < _SWOLLEN * len(model.pixels):
        found = regained
    if known.first.stands or share_in(mask, keyframe.background) < 0.2:
        # In a room the planes come and go, so what has not changed stays the object's.
        return found & (~keyframe.background | (template.mask(shifted=False) & ~keyframe.changed))
    return found


def _left_behind(keyframe: Keyframe, mask: np.ndarray) -> np.ndarray:
    """The pixels well beyond an agent: what it has just uncovered has changed as much as it has."""
    depth = keyframe.view.soft[1]
    own = depth[mask & (depth > 0)]
    return depth > (1 + _REACH) * np.percentile(own, 90) if len(own) else np.zeros_like(mask)


def _alien(keyframe: Keyframe, known: Known) -> np.ndarray:
    """The pixels whose colour is likelier of what lay round the object, when it was found, than of the object."""
    first, shape = known.first.view.like(keyframe.view), known.first.mask(shifted=False)
    around = color_shares(first, grown(shape, 10) & ~grown(shape, 2))
    return (around > 2 * color_shares(first, shape) + 0.002)[color_bins(keyframe.view.like(first))]


def _relit(keyframe: Keyframe, template: Template, expected: np.ndarray, readings: list[Reading]) -> np.ndarray | None:
    """None of its pixels is as it was. If the same shape is at the same distance, only the light has changed."""
    best = max(readings, key=lambda reading: overlap(reading.mask, expected))
    then, now = template.view.soft[1][template.mask(shifted=False)], keyframe.view.soft[1][best.mask]
    is_there = not (then.any() and now.any()) or abs(np.median(then[then > 0]) / np.median(now[now > 0]) - 1) < 0.02
    is_relit = keyframe.changed.mean() > 0.5 and not keyframe.request.camera_moves
    return best.mask if is_relit and is_there and overlap(best.mask, expected) > 0.7 else None
