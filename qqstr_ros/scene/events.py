"""Things that happened, each with a sentence."""

from dataclasses import dataclass
from enum import StrEnum


class Kind(StrEnum):
    ENTERED = "entered"
    LEFT = "left"
    HIDDEN = "hidden"
    REAPPEARED = "reappeared"
    CORRECTED = "corrected"  # an earlier belief is withdrawn
    MISSING = "missing"
    VIOLATION = "violation"
    TAKEN = "taken"  # by the hand or gripper that is its parent
    PUT_DOWN = "put_down"  # likewise


class Expectation(StrEnum):
    OBJECT_PERMANENCE = "object_permanence"
    GRAVITY_SUPPORT = "gravity_support"
    COLLISION = "collision"
    SHAPE_CONSTANCY = "shape_constancy"
    CONTINUITY = "continuity"


@dataclass(frozen=True, slots=True)
class Event:
    frame: int
    time: float  # seconds
    kind: Kind
    id: int
    parent: int | None
    confidence: float
    explanation: str
    expectation: Expectation | None = None  # violations only
