"""Finds new objects. Depth, colour and a detector propose, SAM outlines, and a judge chooses."""

import numpy as np
from scipy.special import expit

from qqstr_ros.perception.detectors.classes import FURNITURE
from qqstr_ros.perception.segmenter.agents import PERSON
from qqstr_ros.perception.segmenter.candidates import LEAST_AREA, Candidate, Terrain, candidates_at, describe
from qqstr_ros.perception.segmenter.keyframe import Keyframe, best_fitting
from qqstr_ros.perception.segmenter.outlines import overlap, share_in
from qqstr_ros.scene.detection_rows import take
from qqstr_ros.scene.detections import Detections
from qqstr_ros.scene.network import Model

LIKELY = 0.3  # the least merit of an object
_SURE = 0.7  # a detector's score
_NAMED = 2.0  # log-odds that such a name adds
_SHARED = 0.3  # share of a mask that may be another object's


def sure_boxes(found: Detections) -> Detections:
    assert found.scores is not None and found.labels is not None
    return take(found, (found.scores > _SURE) & np.array([label not in FURNITURE for label in found.labels], bool))


def judged(keyframe: Keyframe, terrain: Terrain, seeds: np.ndarray, named: Detections, judge: Model) -> list[Candidate]:
    """Candidates with their merits, the best first. `named` is in the view's pixels."""
    candidates = candidates_at(keyframe, terrain, seeds)
    for box, label, readings in zip(named.boxes, named.labels or (), keyframe.whole.in_boxes(named.boxes), strict=True):
        fit, reading = best_fitting(readings, box)
        if fit > 0.6 and np.count_nonzero(reading.mask) >= LEAST_AREA:
            twin = next((each for each in candidates if overlap(each.mask, reading.mask) > 0.8), None)
            if twin is None:
                candidates.append(twin := Candidate.of(reading))
            twin.label = twin.label or label
    logits = judge(describe(candidates, terrain))[:, 0] if candidates else ()
    for each, logit in zip(candidates, logits, strict=True):
        each.merit = float(expit(logit + _NAMED * bool(each.label)))
        if each.label == PERSON and (terrain.surfaces is None or share_in(each.mask, terrain.raised) > 0.3):
            each.merit = max(each.merit, _SURE)
    return sorted(candidates, key=lambda each: -each.merit)


def chosen(candidates: list[Candidate], owned: np.ndarray) -> list[Candidate]:
    """Greedily, as a pixel belongs to one object."""
    kept: list[Candidate] = []
    for each in candidates:
        if each.merit > LIKELY and share_in(each.mask, owned) < _SHARED:
            if each.label != PERSON and any(share_in(other.mask, each.mask) > 0.8 for other in kept):
                continue
            kept.append(each)
            owned = owned | each.mask
    return kept
