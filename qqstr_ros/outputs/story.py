"""Tells a run in a few lines: the longest stays in containers and behind things, and the violations."""

import heapq
from dataclasses import dataclass

from qqstr_ros.scene.detections import Flag
from qqstr_ros.scene.events import Event, Kind
from qqstr_ros.scene.tracks import State, Tracks

_MAX_EPISODES, _MAX_VIOLATIONS = 5, 4
_LONG_SECONDS = 1.0  # a shorter stay behind something is not worth a line
_CONTAINED_WEIGHT = _TARGET_WEIGHT = 10.0


@dataclass(slots=True)
class _Episode:
    """From an object's disappearance to its return."""

    start: Event
    weight: float
    end: Event | None = None


class Story:
    def __init__(self) -> None:
        self._open: dict[int, _Episode] = {}
        self._best: list[tuple[float, int, int, _Episode]] = []  # a heap, the least first
        self._violations: list[Event] = []
        self._untold_violations = 0
        self._last: Tracks | None = None

    def add(self, tracks: Tracks) -> None:
        for event in tracks.events:
            self._note(event, tracks)
        self._last = tracks

    def episodes(self) -> list[tuple[int, str]]:
        """The few that matter most so far, each as its first frame and a sentence, in order of time."""
        now = self._last.stamp if self._last else 0.0
        ranked = [*self._best, *(self._ranked(episode, now) for episode in self._open.values())]
        return sorted(
            (e.start.frame, _tell(e)) for worth, _, _, e in heapq.nlargest(_MAX_EPISODES, ranked) if worth > 0
        )

    def lines(self) -> list[str]:
        """The episodes and the violations, in order of time."""
        told = self.episodes()
        told += [(event.frame, f"VIOLATION of {event.expectation}: {event.explanation}") for event in self._violations]
        more = [f"and {self._untold_violations} more violations"] if self._untold_violations else []
        return [line for _, line in sorted(told)] + more

    def _note(self, event: Event, tracks: Tracks) -> None:
        if event.kind == Kind.VIOLATION:
            if len(self._violations) < _MAX_VIOLATIONS:
                self._violations.append(event)
            else:
                self._untold_violations += 1
        elif event.kind == Kind.HIDDEN:
            self._open[event.id] = _Episode(event, _weight(event, tracks))
        elif event.kind != Kind.CORRECTED and (episode := self._open.pop(event.id, None)):
            episode.end = event
            keep = heapq.heappush if len(self._best) < _MAX_EPISODES else heapq.heappushpop
            keep(self._best, self._ranked(episode, event.time))

    def _ranked(self, episode: _Episode, until: float) -> tuple[float, int, int, _Episode]:
        worth = episode.weight * (until - episode.start.time)
        return worth * (worth >= _LONG_SECONDS), episode.start.frame, episode.start.id, episode


def _weight(event: Event, tracks: Tracks) -> float:
    rows = tracks.rows[tracks.id == event.id]
    if not len(rows) or rows[0]["scenery"]:
        return 0.0
    contained = rows[0]["state"] in (State.CONTAINED, State.CARRIED)
    return event.confidence * _CONTAINED_WEIGHT**contained * _TARGET_WEIGHT ** bool(rows[0]["flags"] & Flag.TARGET)


def _tell(episode: _Episode) -> str:
    return "; ".join(event.explanation for event in (episode.start, episode.end) if event)
