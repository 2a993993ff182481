"""The result of the voe stage for one frame."""

from dataclasses import dataclass, replace

import numpy as np

from qqstr_ros.scene.events import Event
from qqstr_ros.scene.tracks import Tracks


@dataclass(frozen=True, slots=True, kw_only=True)
class Violation(Event):
    """An event of the kind `violation`, with the place where the expectation failed."""

    box: tuple[float, ...]  # x, y, w, h in pixels
    position: tuple[float, ...]  # x, y, z in the fixed frame, metres; NaN without depth


@dataclass(slots=True)
class Verdict:
    violations: list[Violation]  # those that were established in this frame
    roles: np.ndarray  # (n,) uint8 of Role, for the rows of the Tracks that were judged
    surprise: float  # 0 to 1: how strongly this frame speaks against an expectation; over 0.5 only with a violation

    def apply(self, tracks: Tracks) -> Tracks:
        """The tracks with their roles, and with the violations among their events. `tracks` is left as it is."""
        if not self.violations and not self.roles.any():
            return tracks
        rows = tracks.rows.copy()
        rows["role"] = self.roles
        return replace(tracks, rows=rows, events=[*tracks.events, *self.violations])
