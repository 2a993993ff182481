"""Answers to "where is it?" and "what is in it?", from the latest Tracks message."""

import math
from collections.abc import Iterator
from copy import copy
from typing import Any

import numpy as np
from geometry_msgs.msg import PoseWithCovarianceStamped
from rclpy.time import Time

from qqstr_ros.msg import Track, Whereabouts
from qqstr_ros.nodes.health import SILENCE
from qqstr_ros.sra.doubt import UNWATCHED_HALF_LIFE
from qqstr_ros.srv import ContentsOf, WhereIs

_NO_FRAME = "nothing is known yet: no frame has arrived"
_UNKNOWN_VARIANCE = 1e6
_MAX_NAMES = 12


def answer_where_is(tracks: Any, query: str, silence: float = 0.0) -> Any:
    """`silence` is the seconds since those tracks came."""
    if tracks is None:
        return WhereIs.Response(message=_NO_FRAME)
    known = _Known(tracks, silence)
    matches = [known.whereabouts(track) for track in known.find(query)]
    message = "\n".join(match.sentence for match in matches) or known.no_match(query)
    return WhereIs.Response(matches=matches, message=message)


def answer_contents_of(tracks: Any, query: str, silence: float = 0.0) -> Any:
    if tracks is None:
        return ContentsOf.Response(message=_NO_FRAME)
    known, contents, lines = _Known(tracks, silence), {}, []
    for container in known.find(query):
        held = [track for track in known.tracks.values() if container.id in (each.id for each in known.holders(track))]
        contents.update({track.id: known.whereabouts(track) for track in held})
        lines.append(
            f"{name_of(container)} holds {', '.join(map(name_of, held)) or 'nothing that is known'}{known.caveat}"
        )
    return ContentsOf.Response(contents=list(contents.values()), message="\n".join(lines) or known.no_match(query))


def name_of(track: Any) -> str:
    return f"{track.label or 'object'} {track.id}"


def covariance_of(track: Any) -> np.ndarray:
    """Of a pose whose orientation is not estimated, as ROS lays it out."""
    variance = track.position_sigma**2 if math.isfinite(track.position_sigma) else _UNKNOWN_VARIANCE
    return np.diag([variance] * 3 + [_UNKNOWN_VARIANCE] * 3).ravel()


class _Known:
    def __init__(self, message: Any, silence: float) -> None:
        self._message, self._silence = message, silence
        self.tracks = {track.id: track for track in message.tracks if track.state != Track.LOST}
        self.caveat = f"; no picture has come for {silence:.0f} s" * (silence > SILENCE)
        for number, track in self.tracks.items() if self.caveat else ():
            self.tracks[number] = unwatched = copy(track)
            unwatched.confidence /= 1 + silence / UNWATCHED_HALF_LIFE
            if track.state == Track.VISIBLE:
                unwatched.state, unwatched.since = Track.OUT_OF_VIEW, message.capture.time

    def find(self, query: str) -> list[Any]:
        """Those whose name has every word ("ball" finds "sports ball 1"), the surest first. An id wins over a label."""
        words = set(query.casefold().split())
        found = [track for track in self.tracks.values() if words == {str(track.id)}]
        found = found or [track for track in self.tracks.values() if words <= set(name_of(track).casefold().split())]
        return sorted(found, key=lambda track: -track.confidence)

    def no_match(self, query: str) -> str:
        names = [name_of(track) for track in self.tracks.values()]
        listed = ", ".join(names[:_MAX_NAMES]) + f" and {len(names) - _MAX_NAMES} more" * (len(names) > _MAX_NAMES)
        return f"no object matches {query!r}; known are {listed}" if names else "no object is known"

    def holders(self, track: Any) -> Iterator[Any]:
        """What holds it, innermost first. What merely stands in front ends the chain."""
        for _ in self.tracks:
            if track.state == Track.OCCLUDED or track.parent not in self.tracks:
                return
            track = self.tracks[track.parent]
            yield track

    def whereabouts(self, track: Any) -> Any:
        header, now = self._message.header, self._message.capture.time
        pose = PoseWithCovarianceStamped(header=header)
        pose.pose.pose.position, pose.pose.covariance = track.position, covariance_of(track)
        last_seen = Time.from_msg(header.stamp).nanoseconds - round((now - track.last_seen) * 1e9)
        places = [place for place in self._message.places if place.id == track.id]
        containers = list(self.holders(track))
        return Whereabouts(
            sentence=self._sentence(track, containers),
            track=track,
            pose=pose,
            containers=containers,
            last_seen=Time(nanoseconds=max(last_seen, 0)).to_msg(),
            age=now - track.last_seen + self._silence,
            other_places=places[1:],
        )

    def _sentence(self, track: Any, containers: list[Any]) -> str:
        parts = ["in view"] if track.state == Track.VISIBLE else []
        parts += [f"{'held by' if each.flags & Track.FLAG_HAND else 'in'} {name_of(each)}" for each in containers]
        outermost = containers[-1] if containers else track
        if outermost.state == Track.OCCLUDED and outermost.parent in self.tracks:
            parts.append(f"behind {name_of(self.tracks[outermost.parent])}")
        elif outermost.state != Track.VISIBLE:
            parts.append("out of view" if outermost.state == Track.OUT_OF_VIEW else "hidden")
        if track.state != Track.VISIBLE:
            parts.append(f"since {track.since:.1f} s")
        return f"{name_of(track)} is {', '.join(parts)} ({track.confidence:.2f}){self.caveat}"
