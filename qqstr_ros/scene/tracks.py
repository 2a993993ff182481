"""What is believed of every known object in one frame."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from qqstr_ros.scene.detections import Detections
from qqstr_ros.scene.events import Event
from qqstr_ros.scene.surprises import Surprise

NO_PARENT = -1


class State(IntEnum):
    VISIBLE = 0  # any part of it
    OCCLUDED = 1
    CONTAINED = 2
    CARRIED = 3  # contained and moving
    OUT_OF_VIEW = 4
    LOST = 5  # its last row


class Role(IntEnum):
    UNKNOWN = 0
    FREE = 1
    ENVIRONMENT = 2
    AGENT = 3


STATE_NAMES = np.array([state.name.lower() for state in State])
ROLE_NAMES = np.array([role.name.lower() for role in Role])

TRACK = np.dtype(
    [
        ("id", "i4"),
        ("label", "i4"),  # index into Tracks.vocabulary
        ("parent", "i4"),  # id of what directly hides or holds it, or NO_PARENT
        ("detection", "i4"),  # its row in Tracks.evidence, or -1 if it was not detected in this frame
        ("same_as", "i4"),  # on its last row, the id of the older object that it turned out to be; else 0
        ("state", "u1"),
        ("role", "u1"),
        ("flags", "u1"),
        ("scenery", "?"),  # a large box behind other things, such as a table: it hides nothing
        ("confidence", "f8"),  # that it exists, and is in this place
        ("last_seen", "f8"),  # seconds
        ("since", "f8"),  # when it came into this place, seconds
        ("box", "f8", 4),  # amodal x, y, w, h in pixels, clipped to the picture
        ("region", "f8", 4),  # x, y, w, h of the area that holds its centre 90% of the time
        ("velocity", "f8", 2),  # pixels a second, less the camera's motion
        ("position", "f8", 3),  # centre in the fixed frame, metres; NaN without depth
        ("extent", "f8", 3),  # metres, along the optical axes; NaN without depth
        ("position_sigma", "f8"),  # metres; NaN without depth
        ("orientation", "f8", 4),  # x, y, z, w of an upright box round it, fixed frame: x along its length, z up
        ("size", "f8", 3),  # that box's length, width and height in metres; zeros if none has been fitted
        ("presence", "f8"),  # probability that it is in one of its places at all
        ("flicker", "f8"),  # tracks that came to nothing near it in the last ten seconds
        ("shift", "f8", 2),  # pixels by which the camera has moved it in this frame
    ],
    align=True,
)

# One place in which a hidden object may be. An object's places are adjacent, the likeliest first.
PLACE = np.dtype(
    [
        ("id", "i4"),
        ("parent", "i4"),
        ("branch", "i4"),  # names this line of belief from frame to frame
        ("origin", "i4"),  # the branch that it split from, or 0
        ("state", "u1"),
        ("probability", "f8"),
        ("box", "f8", 4),
        ("position", "f8", 3),
    ],
    align=True,
)


def _column(field: str, index: int | None = None) -> property:
    return property(lambda tracks: tracks.rows[field] if index is None else tracks.rows[field][:, index])


@dataclass(slots=True)
class Tracks:
    """A row for each known object, in order of id. The columns of tracks.csv are attributes, as arrays."""

    number: int  # the frame's, from 1
    stamp: float  # seconds
    rows: np.ndarray  # of TRACK
    places: np.ndarray  # of PLACE
    vocabulary: Sequence[str]
    events: list[Event]
    evidence: Detections
    surprises: Sequence[Surprise] = ()

    id = _column("id")
    x = _column("box", 0)
    y = _column("box", 1)
    w = _column("box", 2)
    h = _column("box", 3)
    boxes = _column("box")
    parent = _column("parent")
    confidence = _column("confidence")
    px = _column("position", 0)
    py = _column("position", 1)
    pz = _column("position", 2)

    @property
    def frame(self) -> np.ndarray:
        return np.full(len(self), self.number)

    @property
    def time(self) -> np.ndarray:
        return np.full(len(self), self.stamp)

    @property
    def label(self) -> np.ndarray:
        return np.array([self.vocabulary[index] for index in self.rows["label"].tolist()], dtype=str)

    @property
    def state(self) -> np.ndarray:
        return STATE_NAMES[self.rows["state"]]

    @property
    def role(self) -> np.ndarray:
        return ROLE_NAMES[self.rows["role"]]

    def __len__(self) -> int:
        return len(self.rows)

    def name(self, object_id: int) -> str:
        """What sentences call an object: "ball 1"."""
        ids = self.rows["id"]
        row = ids.searchsorted(object_id)
        known = row < len(ids) and ids[row] == object_id
        return f"{(known and self.vocabulary[self.rows['label'][row]]) or 'object'} {object_id}"
