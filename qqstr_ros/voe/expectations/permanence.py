"""Things go on existing out of sight, and do not come from nowhere."""

from qqstr_ros.scene.events import Expectation
from qqstr_ros.voe.absence import Absence
from qqstr_ros.voe.arrivals import Arrival
from qqstr_ros.voe.finding import Finding

_EMPTY_FOR = 0.1  # seconds


def gone(absence: Absence, time: float) -> Finding | None:
    """Every place in which it could be hiding has been seen empty."""
    if absence.empty_since is None or not absence.hidden:
        return None
    thing, cover = absence.thing, absence.cover
    if cover is not None and cover.last.animate:
        return None
    inside = "under" if absence.enclosed else "behind"
    where = f"{inside} {cover.name}, which uncovered the place" if cover else "in a place that came into view"
    sentence = f"{thing.name} should be {where} at {absence.empty_since:.1f} s, and is not there"
    evidence = min((time - absence.empty_since) / _EMPTY_FOR, absence.empty_frames / 2.5)
    return Finding(
        Expectation.OBJECT_PERMANENCE, thing, 3.0 if evidence >= 1 else evidence, sentence, cover, absence.place
    )


def from_nowhere(arrival: Arrival) -> Finding | None:
    if not arrival.reachable or arrival.empty_at is None:
        return None
    thing = arrival.thing
    sentence = (
        f"{thing.name} appeared at {thing.first.time:.1f} s, but that place was empty at {arrival.empty_at:.1f} s "
        "and nothing can have brought it since"
    )
    return Finding(Expectation.OBJECT_PERMANENCE, thing, 2.5, sentence)
