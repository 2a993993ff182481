"""Turns findings into violations: each once, with a confidence and a place."""

import math

import numpy as np

from qqstr_ros.scene.camera import Camera, transform
from qqstr_ros.scene.detections import Detections
from qqstr_ros.scene.events import Kind
from qqstr_ros.scene.network import load_network
from qqstr_ros.scene.parameters.voe import VoeParameters
from qqstr_ros.scene.patches import PATCH
from qqstr_ros.scene.tracks import Tracks
from qqstr_ros.scene.verdict import Verdict, Violation
from qqstr_ros.voe.finding import Finding
from qqstr_ros.voe.sensing.outlook import Outlook
from qqstr_ros.voe.sensing.sighting import sight
from qqstr_ros.voe.viewpoint import Viewpoint
from qqstr_ros.voe.watch import Watch

_QUIET = 1.0  # seconds that a thing must behave for before it can raise another alarm


def confidence(finding: Finding) -> float:
    """The share of alarms with this much evidence that are right, if the thing is free."""
    odds = 12.0 * min(finding.evidence, 3.0) ** 2
    return odds / (1 + odds) * finding.thing.freedom


class Judge:
    def __init__(self, parameters: VoeParameters) -> None:
        self._least = parameters.min_confidence
        self._networks = load_network("roles", parameters.weights), load_network("forms", parameters.weights)
        self.reset()

    def reset(self) -> None:
        self._viewpoint: Viewpoint | None = None
        self._watch = Watch(*self._networks)
        self._time = math.nan
        self._roles: dict[int, int] = {}

    def warm_up(self) -> None:
        blank = Detections(np.ones((1, 4)), patches=np.zeros(1, PATCH), backdrop=np.ones((2, 2), bool))
        sight(blank, Outlook(blank, Camera.typical(8, 8), 0.0, 0.0, None))

    def update(self, tracks: Tracks, camera: Camera) -> Verdict:
        evidence, time = tracks.evidence, tracks.stamp
        if time == self._time:
            return Verdict([], self._roles_of(tracks), 0.0)
        if time < self._time:
            self.reset()
        if self._viewpoint is None or not self._viewpoint.continues(evidence, camera, time):
            self._viewpoint, self._watch = Viewpoint(evidence, camera, time), Watch(*self._networks)
        self._time, outlook = time, self._viewpoint.outlook(evidence)
        violations, surprise = [], 0.0
        for finding in self._watch.update(tracks, outlook):
            thing, sure = finding.thing, confidence(finding)
            if finding.evidence < 1 or sure < self._least:
                surprise = max(surprise, 0.5 * min(max(finding.evidence, 0.0), 0.99) ** 2 * thing.freedom)
                continue
            if time >= thing.quiet_until:
                violations.append(_violation(finding, sure, tracks, outlook))
                surprise = max(surprise, sure)
            _recover(finding, time)
        return Verdict(violations, self._roles_of(tracks), surprise)

    def _roles_of(self, tracks: Tracks) -> np.ndarray:
        """A hidden object keeps its role."""
        known = self._roles | {thing.id: thing.role for thing in self._watch.present}
        self._roles = {name: known.get(name, 0) for name in tracks.rows["id"].tolist()}
        return np.array(list(self._roles.values()), np.uint8)


def _recover(finding: Finding, time: float) -> None:
    """The thing is taken as it is now, and what goes on from one violation is not another."""
    thing = finding.thing
    thing.quiet_until, thing.driven = time + _QUIET, finding.driven
    thing.free = not finding.driven
    thing.looks.clear()
    if thing.absence is not None:
        thing.absence.reported = True


def _violation(finding: Finding, sure: float, tracks: Tracks, outlook: Outlook) -> Violation:
    seen, other = finding.place or finding.thing.last, finding.other
    position = outlook.to_optical(seen.center) if seen.depth else np.full(3, np.nan)
    if outlook.pose is not None:
        position = transform(outlook.pose, position)
    return Violation(
        frame=tracks.number,
        time=tracks.stamp,
        kind=Kind.VIOLATION,
        id=finding.thing.id,
        parent=other.id if other is not None and other.id >= 0 else None,
        confidence=sure,
        explanation=finding.sentence,
        expectation=finding.expectation,
        box=(seen.left, seen.top, seen.width, seen.height),
        position=tuple(position.tolist()),
    )
