"""The cues from which a fitted model tells how likely a finding is a violation, and not perception's error."""

import math
from itertools import pairwise
from statistics import fmean, median

import numpy as np

from qqstr_ros.scene.detections import Flag
from qqstr_ros.scene.events import Expectation
from qqstr_ros.scene.tracks import Tracks
from qqstr_ros.voe.finding import Finding

DOUBTS = 12  # the first cues: each is 0 at best, and can only lower the confidence
CUES = DOUBTS + len(Expectation)
_STRONGEST = 3.0  # evidence
_RECENT = 1.0  # seconds


def cues_of(finding: Finding, tracks: Tracks) -> list[float]:
    history, rows = finding.subject, tracks.rows
    row, recent = rows[rows["id"].searchsorted(history.id)], list(history.sightings)
    steps = [abs(math.log((b.area + 1) / (a.area + 1))) for a, b in pairwise(recent) if a.whole and b.whole]
    is_about_contact = finding.expectation in (Expectation.GRAVITY_SUPPORT, Expectation.COLLISION)
    camera_motion = math.hypot(recent[-1].shift_u - recent[0].shift_u, recent[-1].shift_v - recent[0].shift_v)
    return [
        math.log(_STRONGEST / min(finding.evidence, _STRONGEST)),
        -math.log(max(history.freedom, 0.01)),
        math.log1p(row["flicker"]),  # how often perception has erred at this place,
        math.log1p(rows["flicker"].mean()),  # and in the whole scene
        math.log1p(10 * median(steps or [0.1])),  # how its outline wavers
        0.0 if is_about_contact else fmean(not seen.alone for seen in recent),
        0.0 if is_about_contact else math.exp(min(history.reached_at - history.last.time, 0.0) / _RECENT),
        fmean(seen.covered for seen in recent),
        3 / (1 + history.seen),
        fmean(seen.border for seen in recent),
        min(camera_motion / history.best.span, 1.0),
        float(row["flags"] & Flag.PIECE > 0),
        *(np.array(list(Expectation)) == finding.expectation).astype(float).tolist(),
    ]
