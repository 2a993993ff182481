"""Finds new objects. Depth, colour and detectors propose, SAM outlines, and a judge chooses."""

from itertools import chain, repeat

import numpy as np
from scipy.special import expit

from qqstr_ros.perception.segmenter.candidates import LEAST_AREA, Candidate, Terrain, candidates_at, describe
from qqstr_ros.perception.segmenter.keyframe import Window, best_fitting
from qqstr_ros.perception.segmenter.outlines import Outlines, area_of, box_of, grown, overlap, share_in
from qqstr_ros.perception.segmenter.proposals import Proposals
from qqstr_ros.scene.detections import Detections
from qqstr_ros.scene.network import Model

LIKELY = 0.35  # the least merit of an object
_WHOLE = 0.6  # likewise, of a sure one
# Log-odds for what the judge, which learned from simulated tables, has not met.
_NAMED, _SEGMENT, _ELSEWHERE = 1.0, 1.0, -3.0
_JUDGED, _PROPOSED = 0.7, 1.5  # weights of two opinions, by logistic regression on real tables
_SCRAP = 0.15  # share of a neighbour's area
_SHARED = 0.3  # share of a mask that may be another object's


def judged(
    window: Window, terrain: Terrain, seeds: np.ndarray, named: Detections, proposals: Proposals | None, judge: Model
) -> list[Candidate]:
    """Candidates with their merits, the best first. `named` is in the view's pixels."""
    candidates = candidates_at(window, terrain, seeds)
    boxes = named.boxes if proposals is None else np.r_[named.boxes, proposals.likeliest]
    labels = chain(named.labels or (), repeat(""))
    for box, readings, label in zip(boxes, window.in_boxes(boxes), labels, strict=False):
        fit, reading = best_fitting(readings, box)
        if fit > 0.6 and area_of(reading.mask) >= LEAST_AREA and (label or not window.cuts(reading.mask)):
            twin = next((each for each in candidates if overlap(each.mask, reading.mask) > 0.8), None)
            if twin is None:
                candidates.append(twin := Candidate.of(reading))
            twin.label = twin.label or label
    if not candidates:
        return []
    logits = judge(describe(candidates, terrain))[:, 0]
    if proposals is not None:
        logits = logits * _JUDGED * (1 - terrain.crowding(window))
        logits += _PROPOSED * proposals.support(np.array([box_of(each.mask) for each in candidates]))
    for each, logit in zip(candidates, logits, strict=True):
        prior = _NAMED * bool(each.label) + _SEGMENT * (each.stability == 0) + _ELSEWHERE * _is_elsewhere(each, terrain)
        each.merit = float(expit(logit + prior))
    return sorted(candidates, key=lambda each: -each.merit)


def _is_elsewhere(candidate: Candidate, terrain: Terrain) -> bool:
    """It neither stands on the support nor lies on it: a picture on the wall, or the room beyond the table."""
    if terrain.surfaces is None or share_in(candidate.mask, terrain.raised) >= 0.3:
        return False
    return share_in(grown(candidate.mask, 5) & ~candidate.mask, terrain.support) < 0.5


def chosen(candidates: list[Candidate], owned: np.ndarray, segments: np.ndarray) -> list[Candidate]:
    """Greedily, as a pixel belongs to one object."""
    kept: list[Candidate] = []
    for each in candidates:
        if each.merit > LIKELY and share_in(each.mask, owned) < _SHARED:
            if any(share_in(other.mask, each.mask) > 0.8 for other in kept):
                continue
            owned = owned | each.mask
            if half := next((other for other in kept if _are_halves(each.mask, other.mask, segments)), None):
                half.mask = half.mask | each.mask
            else:
                kept.append(each)
    return [each for each in kept if each.merit > _WHOLE or not any(_is_scrap(each.mask, it.mask) for it in kept)]


def _is_scrap(mask: np.ndarray, other: np.ndarray) -> bool:
    return area_of(mask) < _SCRAP * area_of(other) and bool((grown(mask, 2) & other).any())


def made_whole(outlines: Outlines, candidates: list[Candidate]) -> Outlines:
    """An object that is the larger part of a sure candidate gets the rest, which would else be a second object."""
    for each in (each for each in candidates if each.merit > _WHOLE):
        shared = np.bincount(outlines.owners[each.mask], minlength=2)
        owner, area = shared[1:].argmax() + 1, shared.sum()
        if shared[owner] > 0.3 * area and shared[0] > 0.15 * area and shared[0] + shared[owner] > 0.9 * area:
            instance, own = outlines.templates[owner - 1].instance, outlines.owners == owner
            if not (instance.label or instance.flags) and share_in(own, each.mask) > 0.85:
                outlines = outlines.adding([(instance, each.mask)])
    return outlines


def _are_halves(first: np.ndarray, second: np.ndarray, segments: np.ndarray) -> bool:
    """Whether depth shows that two masks are the ends of one body, with something in front of its middle."""
    number = np.bincount(segments[first]).argmax()
    body = segments == number
    is_shared = number > 0 and min(share_in(first, body), share_in(second, body), share_in(body, first | second)) > 0.6
    return bool(is_shared and not (grown(first, 3) & second).any())
