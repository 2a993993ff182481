"""Tells a run in a few lines: the longest stays in containers and behind things, and the violations."""

import heapq
import math
from dataclasses import dataclass

from qqstr_ros.outputs.names import renamed
from qqstr_ros.scene.detections import Flag
from qqstr_ros.scene.events import Event, Kind
from qqstr_ros.scene.tracks import State, Tracks

_MAX_EPISODES, _MAX_VIOLATIONS = 5, 4
_MAX_NEWCOMERS = 10_000
# An episode's worth is its seconds, times these where they apply.
_CONTAINED_WEIGHT = _TARGET_WEIGHT = 10.0
_UNCONFIRMED_WEIGHT = 0.5  # it has not come back
_FAMILIAR_SECONDS = 1.5  # what was in view for less may be a detector's slip, and counts for less
_LEAST_WORTH = 1.0
_LEAST_SHARE = 0.05  # of the worth of the foremost episode


@dataclass(slots=True)
class _Episode:
    """From an object's disappearance to its return."""

    start: Event
    weight: float
    turn: Event | None = None  # the latest change of place or of mind
    end: Event | None = None

    def ranked(self, now: float) -> "_Ranked":
        confirmed = self.end is not None and self.end.kind == Kind.REAPPEARED
        worth = self.weight * (now - self.start.time) * (1.0 if confirmed else _UNCONFIRMED_WEIGHT)
        return worth, self.start.frame, self.start.id, self

    def __str__(self) -> str:
        rest = (
            event.explanation.partition(f" {event.id} ")[2] or event.explanation
            for event in (self.turn, self.end)
            if event
        )
        return "; ".join([self.start.explanation, *rest])


_Ranked = tuple[float, int, int, _Episode]


class Story:
    """Its memory and its length stay small, however long and noisy the run."""

    def __init__(self) -> None:
        self._open: dict[int, _Episode] = {}
        self._best: list[_Ranked] = []  # a heap
        self._violations: list[Event] = []
        self._untold_violations = 0
        self._now = 0.0
        self._names: dict[int, str] = {}  # by id, as of its latest event
        self._latest: Tracks | None = None
        self._newcomers: dict[int, float] = {}  # when each would have entered, had it been in view ever since

    def add(self, tracks: Tracks) -> None:
        if tracks.stamp < self._now:  # a recording that loops starts afresh
            for object_id in list(self._open):
                self._close(object_id, None)
        self._now, self._latest = tracks.stamp, tracks
        for event in tracks.events:
            self._note_name(event.id, tracks)
            if event.kind == Kind.VIOLATION:
                self._note_violation(event)
            elif event.kind in (Kind.HIDDEN, Kind.CORRECTED):
                self._note_place(event, tracks)
            elif event.id in self._open and event.kind not in (Kind.TAKEN, Kind.PUT_DOWN):
                self._close(event.id, event)
            if event.kind == Kind.ENTERED and event.frame > 1:
                self._newcomers[event.id] = event.time
                if len(self._newcomers) > _MAX_NEWCOMERS:
                    del self._newcomers[next(iter(self._newcomers))]

    def episodes(self) -> list[tuple[int, str]]:
        """The few that matter most so far, each as its first frame and a sentence, in order of time."""
        best = heapq.nlargest(_MAX_EPISODES, [*self._best, *(e.ranked(self._now) for e in self._open.values())])
        least = max(_LEAST_WORTH, _LEAST_SHARE * best[0][0]) if best else 0.0
        return sorted((frame, self._renamed(str(episode))) for worth, frame, _, episode in best if worth >= least)

    def lines(self) -> list[str]:
        """The episodes and the violations, in order of time."""
        alarms = [
            (it.frame, f"VIOLATION ({it.expectation}): {self._renamed(it.explanation)}") for it in self._violations
        ]
        more = [f"and {self._untold_violations} more violations"] if self._untold_violations else []
        return [line for _, line in sorted(self.episodes() + alarms)] + more

    def _note_name(self, object_id: int, tracks: Tracks) -> None:
        self._names.pop(object_id, None)
        self._names[object_id] = tracks.name(object_id)
        if len(self._names) > _MAX_NEWCOMERS:
            del self._names[next(iter(self._names))]

    def _renamed(self, sentence: str) -> str:
        assert self._latest is not None
        names = self._names | {each: self._latest.name(each) for each in self._latest.id.tolist()}
        return renamed(sentence, names, self._latest.vocabulary)

    def _note_violation(self, event: Event) -> None:
        if len(self._violations) < _MAX_VIOLATIONS:
            self._violations.append(event)
        else:
            self._untold_violations += 1

    def _note_place(self, event: Event, tracks: Tracks) -> None:
        index = tracks.id.searchsorted(event.id)
        row = tracks.rows[index] if index < len(tracks) and tracks.id[index] == event.id else None
        if row is None or row["state"] == State.LOST or row["scenery"]:
            self._open.pop(event.id, None)
            return
        contained, wanted = int(row["state"]) in (State.CONTAINED, State.CARRIED), bool(row["flags"] & Flag.TARGET)
        seen_for = float(row["last_seen"]) - self._newcomers.get(event.id, -math.inf)
        familiarity = 1.0 if wanted else min(seen_for / _FAMILIAR_SECONDS, 1.0) ** 2
        weight = familiarity * _CONTAINED_WEIGHT**contained * _TARGET_WEIGHT**wanted
        episode = self._open.get(event.id)
        # Going behind a cup on the way into it is not worth telling.
        if event.kind == Kind.HIDDEN and (episode is None or weight > episode.weight * _CONTAINED_WEIGHT / 2):
            self._open[event.id] = _Episode(event, weight)
        elif episode:
            episode.turn = event
            episode.weight = weight if event.kind == Kind.CORRECTED and not contained else max(weight, episode.weight)

    def _close(self, object_id: int, end: Event | None) -> None:
        episode = self._open.pop(object_id)
        episode.end = end
        if object_id in self._newcomers:
            self._newcomers[object_id] += self._now - episode.start.time
        keep = heapq.heappush if len(self._best) < _MAX_EPISODES else heapq.heappushpop
        keep(self._best, episode.ranked(self._now))
