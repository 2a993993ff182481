"""A detector boxes the visible part. On each axis, is a box whole, or are one or both of its ends off?

An end is off when cover cuts it, or when the detector errs: that is the paper's shiver. These are the likelihoods of
the four readings, which both the assignment and the update use.
"""

import math

from qqstr_ros.scene.boxes import ramp
from qqstr_ros.scene.compiled import piece
from qqstr_ros.srr.association.records import Detection
from qqstr_ros.srr.measures import student
from qqstr_ros.srr.records import Track, World

WHOLE, LOW_OFF, HIGH_OFF, BOTH_OFF = range(4)
Four = tuple[float, float, float, float]

_CUT_IN_THE_CLEAR = 0.02  # hands and other cover are often not detected
_GROWN = 0.02


@piece
def size_odds(size: float, seen: float, variance: float, low_cover: float, high_cover: float, emerging: float) -> Four:
    """For each reading, its prior times the density of the seen length, whose variance when whole is given.

    `emerging` is how much more of an object that has never been seen whole may come out in a frame, else 0.
    """
    excess = seen - size
    low, high = _CUT_IN_THE_CLEAR + 0.5 * low_cover, _CUT_IN_THE_CLEAR + 0.5 * high_cover
    fits = (1 - low) * (1 - high) * student(excess, variance)
    if excess <= 0:
        return fits, low * (1 - high) / size, high * (1 - low) / size, low * high / size
    reach = max(emerging, 0.7 * size)
    grown = (0.3 if emerging else _GROWN) / reach / (1 + (excess / reach) ** 2) ** 2
    return fits, grown, grown, 0.5 * grown


@piece
def lasting_odds(track: Track, axis: int, restored: float, variance: float) -> Four:
    """As size_odds, for a length with the last frame's cuts put back: cuts last, in a hand above all."""
    size = track.size[axis]
    change = restored - size
    low, high = (0.3 if track.cut[axis, 0] > 0 else 0.03), (0.3 if track.cut[axis, 1] > 0 else 0.03)
    # The gaps between the fingers of a hand that passes over an object move too.
    lasts = 0.05 if track.toucher and not (track.grasped or track.moving) else 1.0
    moved = lasts * 1.5 * student(change, 0.1 * size * size)
    return lasts * 0.5 * student(change, variance + (0.02 * size) ** 2), low * moved, high * moved, 0.0


@piece
def is_cut(track: Track, axis: int) -> bool:
    return track.cut[axis, 0] + track.cut[axis, 1] > 0


@piece
def restore(track: Track, detection: Detection, axis: int) -> tuple[float, float]:
    """The middle and length of a seen interval with the last frame's cuts put back."""
    low, high = track.cut[axis, 0], track.cut[axis, 1]
    return detection.center[axis] + (high - low) / 2, detection.size[axis] + low + high


@piece
def readings(odds: Four, error: float, excess: float, variance: float, noise: float) -> Four:
    """The density of a seen interval under each reading.

    `error` is its centre less the predicted one, of `variance`; `excess` its length less the object's size; `noise`
    the variance of one edge.
    """
    slack = abs(excess) / 2
    loose = variance + noise
    return (
        odds[WHOLE] * student(error, variance + noise / 2),
        odds[LOW_OFF] * student(error + excess / 2, loose),
        odds[HIGH_OFF] * student(error - excess / 2, loose),
        odds[BOTH_OFF] * student(max(abs(error) - slack, 0.0), loose) / (1 + 0.76 * slack / math.sqrt(loose)),
    )


@piece
def sliver_of(track: Track, detection: Detection, axis: int) -> float:
    """How deeply cover cuts the object on the other axis: the rim of a round object is short both ways."""
    other = 1 - axis
    covered = max(detection.cover[other, 0], detection.cover[other, 1], track.cover[other, 0], track.cover[other, 1])
    return 0.8 * ramp(detection.size[other] / track.size[other], 0.7, 0.4) * max(covered, 0.3)


@piece
def emerging_of(world: World, track: Track, axis: int) -> float:
    return 0.0 if track.whole[axis] else 0.04 * world.picture[0]
