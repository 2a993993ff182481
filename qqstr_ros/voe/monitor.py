"""The voe stage: puts each frame's tracks to the five tests, and reports each violation once."""

import math
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from qqstr_ros.scene.events import Kind
from qqstr_ros.scene.network import Model, load_network
from qqstr_ros.scene.parameters.voe import VoeParameters
from qqstr_ros.scene.surprises import Cause, Surprise
from qqstr_ros.scene.tracks import Tracks
from qqstr_ros.scene.turning import quarters_for, turned_boxes, turned_camera
from qqstr_ros.scene.verdict import Verdict, Violation
from qqstr_ros.voe.calibration import cues_of
from qqstr_ros.voe.expectations import collision, constancy, continuity, gravity, permanence
from qqstr_ros.voe.finding import Finding
from qqstr_ros.voe.histories import Histories
from qqstr_ros.voe.history import History
from qqstr_ros.voe.looks import note_looks
from qqstr_ros.voe.roles import assign_roles

_QUIET = 1.0  # seconds that a track must behave for before it can raise another alarm
_PROVING = 1.5  # seconds in which an arrival may yet prove to be a real object
_LONGEST_GAP = 0.35  # seconds between frames


class Monitor:
    """It needs outlines, and depth or a backdrop. Boxes alone cannot show that a place is empty, and raise no alarm."""

    def __init__(self, parameters: VoeParameters | None = None) -> None:
        self._parameters = parameters or VoeParameters()
        self._had_color = self._is_night = False
        self.reset()

    @cached_property
    def _roles(self) -> Model:
        return load_network("roles", self._parameters.weights)

    @cached_property
    def calibration(self) -> Model:
        return load_network("alarms", self._parameters.weights)

    def warm_up(self) -> None:
        """Load now all that `update` may need."""
        _ = self._roles, self.calibration

    def reset(self) -> None:
        """Forget all that was seen."""
        self.histories, self._time, self._quarters = Histories(), math.nan, 0
        self._arrivals: list[Surprise] = []
        self.weighed: list[tuple[int, np.ndarray]] = []  # the ids and cues of the latest findings

    def update(self, tracks: Tracks) -> Verdict:
        camera, time = tracks.evidence.camera, tracks.stamp
        self._note_light(tracks)
        if camera is None or not tracks.evidence.shows_empty_space or time == self._time or self._is_night:
            return Verdict([], self._roles_of(tracks), 0.0)
        quarters = quarters_for(tracks.evidence.gravity, self._quarters)
        if not 0 < time - self._time <= _LONGEST_GAP or quarters != self._quarters:
            self.reset()
        self._time, self._quarters, histories = time, quarters, self.histories
        histories.update(tracks, quarters)
        assign_roles(histories.present, turned_camera(camera, quarters).width, self._roles)
        note_looks(histories.present, bool(np.isfinite(tracks.rows["position"]).any()))
        violations, surprise, self.weighed = [], 0.0, []
        for finding in filter(None, self._findings(tracks)):
            subject = finding.subject
            is_blended = subject.blended_at > subject.last.time - _QUIET
            if is_blended or not (subject.free and subject.is_measurable and finding.evidence > 0):
                continue
            confidence = self._confidence(finding, tracks) if finding.evidence >= 1 else 0.0
            if confidence <= self._parameters.min_confidence:
                surprise = max(surprise, 0.5 * min(finding.evidence, 0.99) ** 2 * (confidence or subject.freedom))
                continue
            if time >= subject.quiet_until:
                violations.append(self._violation(finding, confidence, tracks))
                surprise = max(surprise, confidence)
            self._recover(finding)
        return Verdict(violations, self._roles_of(tracks), surprise)

    def _note_light(self, tracks: Tracks) -> None:
        """In night mode perception gives no appearance, and hands merge with what they touch."""
        if tracks.number == 1:
            self._had_color = self._is_night = False
        if len(tracks.evidence):
            self._had_color |= tracks.evidence.appearance is not None
            self._is_night = self._had_color and tracks.evidence.appearance is None

    def _confidence(self, finding: Finding, tracks: Tracks) -> float:
        cues = np.array(cues_of(finding, self.histories, tracks), np.float32)
        self.weighed.append((finding.subject.id, cues))
        return float(self.calibration(cues[None])[0, 0])

    def _findings(self, tracks: Tracks) -> Iterator[Finding | None]:
        present, known = self.histories.present, self.histories.by_id
        for history in (each for each in present if each.free and each.is_measurable):
            if history.last.level:
                yield gravity.sinking(history, present)
                yield gravity.unsupported(history, present)
                yield collision.passed_through(history, present)
                yield collision.moved_untouched(history, list(known.values()))
            yield continuity.jumped(history)
            yield constancy.changed(history)
        emptied = {each.id for each in tracks.surprises}
        for history in (each for each in self.histories.unseen if each.free and each.last.level):
            yield gravity.fell_through(history, present, history.id in emptied, self._time)
        surprises = [each for each in (*self._arrivals, *tracks.surprises) if each.id in known]
        arrivals = (each for each in surprises if each.cause >= Cause.NO_WAY_IN and self._time - each.time < _PROVING)
        self._arrivals = [each for each in arrivals if known[each.id].quiet_until < self._time]
        yield from (self._explain(known[each.id], each) for each in surprises)

    def _explain(self, history: History, surprise: Surprise) -> Finding | None:
        if surprise.cause >= Cause.NO_WAY_IN:
            if history.last.time < self._time or not (history.best.depth or history.travelled):
                return None
        elif history.was_reached_since(surprise.time) or self._time - surprise.empty_at > _PROVING:
            return None
        if surprise.cause == Cause.NO_WAY_IN:
            return permanence.from_nowhere(history, surprise)
        if surprise.cause == Cause.NO_WAY_BACK:
            return continuity.broken_path(history, surprise)
        if surprise.cause == Cause.VANISHED:
            return continuity.vanished(history, surprise, self._time)
        return permanence.gone(history, surprise, self.histories.place_of(history), self._time)

    def _roles_of(self, tracks: Tracks) -> np.ndarray:
        known = self.histories.by_id
        return np.array([known[each].role if each in known else 0 for each in tracks.rows["id"].tolist()], np.uint8)

    def _recover(self, finding: Finding) -> None:
        """The track is taken as it is now, and what goes on from one violation at its place is not another."""
        subject = finding.subject
        subject.driven, subject.free = finding.driven, not finding.driven
        subject.looks.clear()
        place = finding.place or subject.last
        for history in self.histories.by_id.values():
            if history is subject or (history.free and history.last.meets(place)):
                history.quiet_until = self._time + _QUIET

    def _violation(self, finding: Finding, confidence: float, tracks: Tracks) -> Violation:
        assert tracks.evidence.camera is not None
        seen, other = finding.place or finding.subject.last, finding.other
        upright = turned_camera(tracks.evidence.camera, self._quarters).size
        box = turned_boxes(np.array([[seen.left, seen.top, seen.width, seen.height]]), upright, -self._quarters)[0]
        return Violation(
            frame=tracks.number,
            time=tracks.stamp,
            kind=Kind.VIOLATION,
            id=finding.subject.id,
            parent=other.id if other else None,
            confidence=confidence,
            explanation=finding.sentence,
            expectation=finding.expectation,
            box=tuple(box.tolist()),
            position=tuple(tracks.rows["position"][tracks.rows["id"].searchsorted(finding.subject.id)].tolist()),
        )
