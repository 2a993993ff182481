"""Finds new objects. Depth, colour and a detector propose, SAM outlines, and a judge chooses."""

import numpy as np
from scipy.special import expit

from qqstr_ros.perception.segmenter.candidates import LEAST_AREA, Candidate, Terrain, candidates_at, describe
from qqstr_ros.perception.segmenter.keyframe import Window, best_fitting
from qqstr_ros.perception.segmenter.outlines import grown, overlap, share_in
from qqstr_ros.scene.detections import Detections
from qqstr_ros.scene.network import Model

LIKELY = 0.25  # the least merit of an object
_NAMED = 2.0  # log-odds that a detector's name adds
_SHARED = 0.3  # share of a mask that may be another object's


def judged(window: Window, terrain: Terrain, seeds: np.ndarray, named: Detections, judge: Model) -> list[Candidate]:
    """Candidates with their merits, the best first. `named` is in the view's pixels."""
    candidates = candidates_at(window, terrain, seeds)
    for box, label, readings in zip(named.boxes, named.labels or (), window.in_boxes(named.boxes), strict=True):
        fit, reading = best_fitting(readings, box)
        if fit > 0.6 and np.count_nonzero(reading.mask) >= LEAST_AREA:
            twin = next((each for each in candidates if overlap(each.mask, reading.mask) > 0.8), None)
            if twin is None:
                candidates.append(twin := Candidate.of(reading))
            twin.label = twin.label or label
    logits = judge(describe(candidates, terrain))[:, 0] if candidates else ()
    for each, logit in zip(candidates, logits, strict=True):
        each.merit = float(expit(logit + _NAMED * bool(each.label)))
    return sorted(candidates, key=lambda each: -each.merit)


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
    return kept


def _are_halves(first: np.ndarray, second: np.ndarray, segments: np.ndarray) -> bool:
    """Whether depth shows that two masks are the ends of one body, with something in front of its middle."""
    number = np.bincount(segments[first]).argmax()
    body = segments == number
    is_shared = number > 0 and min(share_in(first, body), share_in(second, body), share_in(body, first | second)) > 0.6
    return bool(is_shared and not (grown(first, 3) & second).any())
