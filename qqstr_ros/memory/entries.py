"""What is remembered of an object, of a run and of an event."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

from qqstr_ros.scene.detections import Flag
from qqstr_ros.scene.tracks import NO_PARENT, State

Vector = list[float]
_MISSING = 0.1  # presence


def _unknown() -> Vector:
    return [math.nan] * 3


@dataclass(slots=True)
class Entry:
    """One object. Times and places are those of its run; the fields of TRACK mean what they mean there."""

    id: int
    run: int
    label: str = ""
    name: str = ""  # what the user calls it
    state: int = State.VISIBLE
    parent: int = NO_PARENT
    last_seen: float = 0.0
    first_seen: float = 0.0
    since: float = 0.0
    confidence: float = 0.0
    presence: float = 1.0
    flags: int = 0
    role: int = 0
    scenery: bool = False
    box: Vector = field(default_factory=lambda: [0.0] * 4)
    position: Vector = field(default_factory=_unknown)
    extent: Vector = field(default_factory=_unknown)
    position_sigma: float = math.nan
    orientation: Vector = field(default_factory=lambda: [0.0, 0.0, 0.0, 1.0])
    size: Vector = field(default_factory=lambda: [0.0] * 3)

    # Its position and extent; without depth, as if the picture hung one metre in front of the camera.
    anchor: Vector = field(default_factory=_unknown)
    span: Vector = field(default_factory=_unknown)
    places: list[Vector] = field(default_factory=list)  # while hidden: container or 0, probability, and x, y, z
    look: Vector = field(default_factory=list)  # its mean appearance
    color: str = ""
    form: str = ""  # one of FORMS, if that is plain

    gripper: str = ""  # its tf frame, if it is a gripper
    held_by: str = ""  # the gripper that is said to hold it
    moved_by: str = ""  # the hand or gripper that last put it down
    moved_at: float = 0.0
    near: str = ""  # who was near when it was last seen

    @property
    def title(self) -> str:
        """What sentences call it: "ball 1"."""
        return self.gripper or f"{self.name or self.label or 'object'} {self.id}"

    @property
    def is_hand(self) -> bool:
        return bool(self.flags & Flag.HAND)

    @property
    def is_gone(self) -> bool:
        return self.state == State.LOST or self.presence < _MISSING

    @property
    def has_depth(self) -> bool:
        return math.isfinite(self.position[2])


@dataclass(slots=True)
class Run:
    """One stretch of one camera's pictures, with a clock and a fixed frame of its own."""

    id: int
    camera: str
    frame: str = ""
    time: float = 0.0  # of its latest picture
    wall: float = 0.0  # Unix time at that picture
    pose: Vector = field(default_factory=list)  # 4 x 4, of the camera then
    ended: bool = False

    def moment(self, time: float) -> float:
        """The Unix time of one of its times. A file counts as having ended when its run did, however fast that was."""
        return self.wall - (self.time - time)


class Happening(NamedTuple):
    run: int
    time: float
    object: int
    kind: str
    parent: int
    confidence: float
    sentence: str
