"""Poses from a bag's /tf and /tf_static."""

from collections import deque
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import numpy as np

from qqstr_ros.scene.camera import inverse
from qqstr_ros.sources.messages import pose_of, seconds
from qqstr_ros.sources.rigid import pose_matrix

_LONGEST_GAP = 1.0  # seconds between two transforms that may be interpolated
_LONGEST_HOLD = 0.02  # seconds for which the first or last one stands
_KEPT_SECONDS = 6.0

_Pose = tuple[float, ...]


@dataclass(slots=True)
class _Link:
    """From a frame to its parent."""

    parent: str
    first: _Pose
    moves: bool = False  # some drivers repeat a constant on /tf
    samples: deque[tuple[float, float, _Pose]] = field(default_factory=deque)  # received, stamp, pose


class Transforms:
    """The tree of frames, with the last few seconds of each link."""

    def __init__(self) -> None:
        self._links: dict[str, _Link] = {}

    def add(self, message: Any, received: float, static: bool) -> None:
        for item in message.transforms:
            pose, parent = pose_of(item.transform), item.header.frame_id.lstrip("/")
            if not (np.isfinite(pose).all() and any(pose[3:])):
                continue
            link = self._links.setdefault(item.child_frame_id.lstrip("/"), _Link(parent, pose))
            if link.parent == parent and not static:
                link.moves |= pose != link.first
                link.samples.append((received, seconds(item.header.stamp), pose))
                while link.samples[0][0] < received - _KEPT_SECONDS and len(link.samples) > 2:
                    link.samples.popleft()

    def rewind(self) -> None:
        """Forget the samples and keep the tree."""
        for link in self._links.values():
            link.samples.clear()

    def ancestry(self, frame: str) -> list[str]:
        """The frame, its parent, and so on to the root."""
        line = [frame]
        while (link := self._links.get(line[-1])) and link.parent not in line:
            line.append(link.parent)
        return line

    def fixed_frame_of(self, frame: str) -> str | None:
        """odom, which never jumps; else the root, unless all that is known is how the camera's own parts are joined."""
        line = self.ancestry(frame)
        named = (name for end in ("odom", "world", "map") for name in line[1:] if name.endswith(end))
        return next(named, line[-1] if any(self._links[name].moves for name in line[:-1]) else None)

    def lookup(self, target: str, source: str, stamp: float, received: float) -> np.ndarray | None:
        """The matrix that takes points from `source` to `target`, or None if it is not known for that moment."""
        up, down = self.ancestry(source), self.ancestry(target)
        common = next((name for name in up if name in down), None)
        if common is None:
            return None
        first, second = (self._chain(line[: line.index(common)], stamp, received) for line in (up, down))
        return None if first is None or second is None else inverse(second) @ first

    def _chain(self, frames: list[str], stamp: float, received: float) -> np.ndarray | None:
        matrix = np.eye(4)
        for frame in frames:
            link = self._links[frame]
            pose = _sample(link, stamp, received) if link.moves else link.first
            if pose is None:
                return None
            matrix = pose_matrix(pose) @ matrix
        return matrix


def _sample(link: _Link, stamp: float, received: float) -> _Pose | None:
    """Stamps recur in a looped recording, so of several answers the one received nearest in time is taken."""
    spans = [(a, b) for a, b in pairwise(link.samples) if a[1] <= stamp <= b[1] and a[1] < b[1]]
    spans = [(a, b) for a, b in spans if b[1] - a[1] <= _LONGEST_GAP or a[2] == b[2]]
    if not spans:
        near = min(link.samples, key=lambda sample: abs(sample[1] - stamp), default=None)
        return near[2] if near and abs(near[1] - stamp) <= _LONGEST_HOLD else None
    (_, start, before), (_, end, after) = min(spans, key=lambda span: abs(span[0][0] - received))
    share = (stamp - start) / (end - start)
    toward = np.array(after)
    toward[3:] *= np.copysign(1, np.dot(before[3:], after[3:]))  # q and -q are one rotation
    return tuple(np.multiply(before, 1 - share) + toward * share)
