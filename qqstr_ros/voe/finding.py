"""What an expectation has against one thing."""

from dataclasses import dataclass

from qqstr_ros.scene.events import Expectation
from qqstr_ros.voe.sensing.sighting import Sighting
from qqstr_ros.voe.thing import Thing


@dataclass(frozen=True, slots=True)
class Finding:
    expectation: Expectation
    thing: Thing
    evidence: float  # what was measured, over the most that noise and plausible causes give: over 1 is a violation
    sentence: str
    other: Thing | None = None  # the cover, support or second object
    place: Sighting | None = None  # if not where the thing was last seen
    driven: bool = False  # the thing may be one that moves itself
