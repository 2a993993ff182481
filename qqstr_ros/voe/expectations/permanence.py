"""Objects go on existing out of sight, and do not come from nowhere."""

from qqstr_ros.scene.events import Expectation
from qqstr_ros.scene.surprises import Surprise
from qqstr_ros.voe.finding import Finding
from qqstr_ros.voe.history import History
from qqstr_ros.voe.sighting import Sighting

_EMPTY_FOR, _EMPTY_FRAMES = 0.1, 2.5  # seconds, and frames
_GONE = 0.9  # the probability from which the tracks call it missing too


def emptiness(surprise: Surprise, waited: float) -> float:
    """The evidence that a track is in none of its places, once the share `waited` of its time is over."""
    evidence = min(waited, surprise.frames / _EMPTY_FRAMES, surprise.probability / _GONE)
    return 3.0 if evidence >= 1 else evidence


def gone(history: History, surprise: Surprise, place: Sighting, time: float) -> Finding:
    """Every place in which it could be hiding has been seen empty."""
    occluder = history.occluder
    inside = "under" if history.enclosed_at > surprise.time else "behind"
    where = f"{inside} {occluder.name}, which uncovered the place" if occluder else "in a place that came into view"
    sentence = f"{history.name} should be {where} at {surprise.empty_at:.1f} s, and is not there"
    evidence = emptiness(surprise, (time - surprise.empty_at) / _EMPTY_FOR + 1e-6)
    return Finding(Expectation.OBJECT_PERMANENCE, history, evidence, sentence, occluder, place)


def from_nowhere(history: History, surprise: Surprise) -> Finding:
    sentence = (
        f"{history.name} appeared at {surprise.time:.1f} s, but that place was empty at {surprise.empty_at:.1f} s "
        "and nothing can have brought it since"
    )
    return Finding(Expectation.OBJECT_PERMANENCE, history, 3.0, sentence)
