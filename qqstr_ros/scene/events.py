"""Things that happened, each with a sentence."""

from dataclasses import dataclass
from enum import Enum


class _Word(str, Enum):
    """Python 3.11's StrEnum."""

    def __str__(self) -> str:
        return str(self.value)


class Kind(_Word):
    ENTERED = "entered"
    LEFT = "left"
    HIDDEN = "hidden"
    REAPPEARED = "reappeared"
    CORRECTED = "corrected"  # an earlier belief is withdrawn
    MISSING = "missing"
    VIOLATION = "violation"
    TAKEN = "taken"  # by the hand or gripper that is its parent
    PUT_DOWN = "put_down"  # likewise


class Expectation(_Word):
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
