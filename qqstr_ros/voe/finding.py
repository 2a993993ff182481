"""What an expectation has against one track."""

from dataclasses import dataclass

from qqstr_ros.scene.events import Expectation
from qqstr_ros.voe.history import History
from qqstr_ros.voe.sighting import Sighting


@dataclass(frozen=True, slots=True)
class Finding:
    expectation: Expectation
    subject: History
    evidence: float  # what was measured, over the most that noise and plausible causes give: over 1 is a violation
    sentence: str
    other: History | None = None  # the occluder, support or second object
    place: Sighting | None = None  # if not where the subject was last seen
    reshaped: float = 0.0  # for a change of look, 0 to 1: how much the area of its outline has changed too
    driven: bool = False  # the subject may be one that moves itself
