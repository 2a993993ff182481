"""Small measures of objects, detections and hypotheses, which all have a centre and a size."""

import math

from qqstr_ros.scene.boxes import Box, share_inside
from qqstr_ros.scene.compiled import piece
from qqstr_ros.scene.detections import Flag
from qqstr_ros.srr.association.records import Detection
from qqstr_ros.srr.places import Boxed, Placed
from qqstr_ros.srr.records import Track, World

_WHOLE_OBJECT = 5.0  # evidence
HAND, TARGET, CONTAINER, PIECE = int(Flag.HAND), int(Flag.TARGET), int(Flag.CONTAINER), int(Flag.PIECE)


@piece
def box_of(item: Boxed) -> Box:
    half_w, half_h = item.size[0] / 2, item.size[1] / 2
    return item.center[0] - half_w, item.center[1] - half_h, item.center[0] + half_w, item.center[1] + half_h


@piece
def scale_of(item: Boxed) -> float:
    """sqrt(w h)"""
    return math.sqrt(item.size[0] * item.size[1])


@piece
def base_of(item: Boxed) -> float:
    return item.center[1] + item.size[1] / 2


@piece
def speed_of(item: Placed) -> float:
    return length(item.velocity[0], item.velocity[1])


@piece
def is_hand(item: Track | Detection) -> bool:
    return item.flags & HAND != 0


@piece
def share_in_view(world: World, item: Boxed) -> float:
    return share_inside(box_of(item), (0.0, 0.0, world.picture[0], world.picture[1])) if item.depth > 0 else 0.0


@piece
def is_unwatched(world: World, track: Track) -> bool:
    """Whether it is hidden, or only just coming back."""
    return track.misses > 2 or world.time - track.returned < 0.3 or share_in_view(world, track) < 0.6


@piece
def length(x: float, y: float) -> float:
    return math.sqrt(x * x + y * y)


@piece
def student(error: float, variance: float) -> float:
    """Student's t density with 5 degrees of freedom: a detector's errors and a hand's moves have long tails."""
    falloff = 1.0 + error * error / (5.0 * variance)
    return 0.38 / (math.sqrt(variance) * falloff * falloff * falloff)


@piece
def chance(rate: float, dt: float) -> float:
    """About 1 - exp(-rate dt): that something which happens `rate` times a second happens within dt."""
    return rate * dt / (1.0 + rate * dt)


@piece
def is_established(track: Track) -> bool:
    """Whether it may hold another, or be held. What may be a piece of something else has more to prove."""
    return track.id != 0 and (track.flags != PIECE or track.evidence > _WHOLE_OBJECT)


@piece
def is_watched(track: Track) -> bool:
    """A target that the detector follows itself is looked for in every frame, so it is never merely missed."""
    return track.instance != 0 and track.flags & TARGET != 0
