"""The memory's answers, as messages."""

import math
from collections.abc import Sequence
from copy import copy
from typing import Any

import numpy as np
from geometry_msgs.msg import Pose, PoseStamped, PoseWithCovarianceStamped, Quaternion, Vector3
from rclpy.time import Time
from std_msgs.msg import Header

from qqstr_ros.memory.entries import Entry
from qqstr_ros.memory.knowledge import Answer
from qqstr_ros.msg import Track, Whereabouts
from qqstr_ros.nodes.convert.arrays import point

_UNKNOWN_VARIANCE = 1e6
_TURN_VARIANCE = 0.2**2  # radians squared


def whereabouts(answers: Sequence[Answer], latest: Any) -> list[Any]:
    """`latest` is the last Tracks message, or None."""
    tracks = {track.id: track for track in latest.tracks} if latest else {}
    stamp = Time.from_msg(latest.header.stamp).nanoseconds if latest else 0
    messages = []
    for answer in answers:
        header = Header(stamp=Time(nanoseconds=stamp).to_msg(), frame_id=answer.frame)
        track = _track(answer.entry, tracks)
        unseen = latest.capture.time - track.last_seen if track.id in tracks else answer.age
        message = Whereabouts(
            sentence=answer.sentence,
            track=track,
            pose=PoseWithCovarianceStamped(header=header),
            containers=[_track(each, tracks) for each in answer.containers],
            last_seen=Time(nanoseconds=max(stamp - round(unseen * 1e9), 0)).to_msg(),
            age=answer.age,
            other_places=[place for place in latest.places if place.id == track.id][1:] if latest else [],
            open_first=answer.open_first.id if answer.open_first else Track.NO_PARENT,
        )
        message.pose.pose.pose, message.pose.pose.covariance = pose_of(track), covariance_of(track)
        if answer.open_first:
            message.open_first_pose = PoseStamped(header=header, pose=pose_of(_track(answer.open_first, tracks)))
        messages.append(message)
    return messages


def pose_of(track: Any) -> Any:
    return Pose(position=track.position, orientation=track.orientation)


def covariance_of(track: Any) -> np.ndarray:
    """As ROS lays it out."""
    variance = track.position_sigma**2 if math.isfinite(track.position_sigma) else _UNKNOWN_VARIANCE
    return np.diag([variance] * 3 + [_TURN_VARIANCE if track.size.x else _UNKNOWN_VARIANCE] * 3).ravel()


def _track(entry: Entry, tracks: dict[int, Any]) -> Any:
    track = copy(tracks[entry.id]) if entry.id in tracks else Track(id=entry.id, detection=-1, box=entry.box)
    track.label, track.state, track.parent = entry.name or entry.label, int(entry.state), entry.parent
    track.role, track.flags, track.scenery = entry.role, entry.flags, entry.scenery
    for name in ("confidence", "presence", "last_seen", "since", "position_sigma"):
        setattr(track, name, float(getattr(entry, name)))
    track.position, track.extent, track.size = (
        point(entry.position),
        point(entry.extent, Vector3),
        point(entry.size, Vector3),
    )
    track.orientation = Quaternion(**dict(zip("xyzw", entry.orientation, strict=True)))
    return track
