"""What the reasoner predicted, and could not reconcile with what was seen."""

from dataclasses import dataclass
from enum import IntEnum


class Cause(IntEnum):
    VANISHED = 0  # in plain view, and its place is seen empty
    EXHAUSTED = 1  # it was hidden, and each of its hypotheses has been seen empty
    NO_WAY_IN = 2  # a new track, every way to which was seen empty
    NO_WAY_BACK = 3  # a track is back where it cannot have got to unseen


@dataclass(frozen=True, slots=True)
class Surprise:
    cause: Cause
    id: int
    time: float  # seconds: when it was last seen, or first seen again
    empty_at: float  # seconds: when its place, or the way there, was seen empty; NaN if it never was
    frames: int  # in which that was seen
    probability: float  # that it is in none of its places; 1 for one that is in view
