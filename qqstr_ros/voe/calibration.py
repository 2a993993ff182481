"""The cues from which a fitted model tells how likely a finding is a violation, and not perception's error."""

import math
from itertools import pairwise
from statistics import fmean, median

import numpy as np

from qqstr_ros.scene.detections import Flag
from qqstr_ros.scene.events import Expectation
from qqstr_ros.scene.shapes import STRAY_SAMPLES
from qqstr_ros.scene.tracks import Tracks
from qqstr_ros.voe.finding import Finding
from qqstr_ros.voe.histories import Histories
from qqstr_ros.voe.sighting import Sighting, travel

DOUBTS = 18  # the first cues: each is 0 at best, and can only lower the confidence
CUES = DOUBTS + len(Expectation)
_STRONGEST = 3.0  # evidence
_TINY = 0.03  # share of the picture's width
_LINGERING = 3.0  # seconds
_RECENT = 1.0  # seconds


def _unsteadiness(before: Sighting, after: Sighting) -> float:
    """The change of its area, and of its depth where it has not moved across."""
    leap = abs(after.depth - before.depth) / (before.size + 1e-3) * (travel(before, after) < 0.05 * before.span)
    return abs(math.log((after.area + 1) / (before.area + 1))) + leap


def cues_of(finding: Finding, histories: Histories, tracks: Tracks) -> list[float]:
    history, rows = finding.subject, tracks.rows
    row, recent = rows[rows["id"].searchsorted(history.id)], list(history.sightings)
    steps = [_unsteadiness(a, b) for a, b in pairwise(recent) if a.whole and b.whole]
    assert tracks.evidence.camera is not None
    is_piece = row["flags"] & Flag.PIECE > 0 and history.best.depth > 0
    is_modelled = tracks.evidence.instances is not None and tracks.evidence.instances.max(initial=0) > 0
    is_about_contact = finding.expectation in (Expectation.GRAVITY_SUPPORT, Expectation.COLLISION)
    camera_motion = math.hypot(recent[-1].shift_u - recent[0].shift_u, recent[-1].shift_v - recent[0].shift_v)
    return [
        math.log(_STRONGEST / min(finding.evidence, _STRONGEST)),
        -math.log(max(history.freedom, 0.01)),
        math.log1p(row["flicker"]),  # how often perception has erred at this place,
        math.log1p(rows["flicker"].mean()),  # and in the whole scene
        math.log1p(10 * median(steps or [0.1])),  # how its outline wavers
        0.0 if is_about_contact else fmean(seen.held - seen.held_unknown > STRAY_SAMPLES for seen in recent),
        0.0 if is_about_contact else math.exp(min(history.reached_at - history.last.time, 0.0) / _RECENT),
        fmean(seen.covered for seen in recent),
        3 / (1 + history.seen),
        fmean(seen.border for seen in recent),
        min(camera_motion / history.best.span, 1.0),
        float(is_piece),
        is_piece * finding.reshaped,  # its outline may have been redrawn,
        is_modelled * finding.reshaped * (history.last.time - history.hid_at > _LINGERING),  # also by a model
        float(not history.best.depth),
        math.exp(-history.best.span / (_TINY * tracks.evidence.camera.width)),
        float(any(each.last.animate for each in histories.present if each.last.meets(history.last, history.best.span))),
        math.exp((histories.creature_at - tracks.stamp) / _LINGERING),
        *(np.array(list(Expectation)) == finding.expectation).astype(float).tolist(),
    ]
