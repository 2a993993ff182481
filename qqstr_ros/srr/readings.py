"""A detector boxes the visible part. On each axis, is a box whole, or are one or both of its ends off?

An end is off when cover cuts it, or when the detector errs: that is the paper's shiver. These are the likelihoods of
the four readings, which both the assignment and the update use.
"""

import math

from qqstr_ros.scene.boxes import ramp
from qqstr_ros.scene.compiled import Record, piece
from qqstr_ros.srr.measures import student

WHOLE, LOW_OFF, HIGH_OFF, BOTH_OFF = range(4)
Four = tuple[float, float, float, float]

_CUT_IN_THE_CLEAR = 0.02  # hands and other cover are often not detected
_GROWN = 0.02


@piece
def size_odds(size: float, seen: float, variance: float, low_cover: float, high_cover: float, emerging: float) -> Four:
    """For each reading, its prior times the density of the seen length, whose variance when whole is given.

    `emerging` is how much more of a thing that has never been seen whole may come out in a frame, else 0.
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
def lasting_odds(thing: Record, axis: int, restored: float, variance: float) -> Four:
    """As size_odds, for a length with the last frame's cuts put back: cuts last, in a hand above all."""
    size = thing.size[axis]
    change = restored - size
    low, high = (0.3 if thing.cut[axis, 0] > 0 else 0.03), (0.3 if thing.cut[axis, 1] > 0 else 0.03)
    # The gaps between the fingers of a hand that passes over a thing move too.
    lasts = 0.05 if thing.toucher and not (thing.grasped or thing.moving) else 1.0
    moved = lasts * 1.5 * student(change, 0.1 * size * size)
    return lasts * 0.5 * student(change, variance + (0.02 * size) ** 2), low * moved, high * moved, 0.0


@piece
def is_cut(thing: Record, axis: int) -> bool:
    return thing.cut[axis, 0] + thing.cut[axis, 1] > 0


@piece
def restore(thing: Record, sighting: Record, axis: int) -> tuple[float, float]:
    """The middle and length of a seen interval with the last frame's cuts put back."""
    low, high = thing.cut[axis, 0], thing.cut[axis, 1]
    return sighting.center[axis] + (high - low) / 2, sighting.size[axis] + low + high


@piece
def readings(odds: Four, error: float, excess: float, variance: float, noise: float) -> Four:
    """The density of a seen interval under each reading.

    `error` is its centre less the predicted one, of `variance`; `excess` its length less the thing's size; `noise`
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
def sliver_of(thing: Record, sighting: Record, axis: int) -> float:
    """How deeply cover cuts the thing on the other axis: the rim of a round thing is short both ways."""
    other = 1 - axis
    covered = max(sighting.cover[other, 0], sighting.cover[other, 1], thing.cover[other, 0], thing.cover[other, 1])
    return 0.8 * ramp(sighting.size[other] / thing.size[other], 0.7, 0.4) * max(covered, 0.3)


@piece
def emerging_of(world: Record, thing: Record, axis: int) -> float:
    return 0.0 if thing.whole[axis] else 0.04 * world.picture[0]
