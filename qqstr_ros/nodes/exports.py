"""Tracks as the standard messages of other tools. Objects without a 3D position are left out."""

import math
from typing import Any

from geometry_msgs.msg import Pose, Transform, TransformStamped, Vector3

from qqstr_ros.msg import Track
from qqstr_ros.nodes.answers import covariance_of
from qqstr_ros.nodes.convert.arrays import xyz
from qqstr_ros.nodes.layout import Layout


def detections_3d(tracks: Any, layout: Layout) -> Any:
    from vision_msgs.msg import Detection3D, Detection3DArray, ObjectHypothesisWithPose

    array = Detection3DArray(header=tracks.header)
    for track in placed(tracks, layout):
        pose, size = box_of(track, layout)
        result = ObjectHypothesisWithPose()
        result.hypothesis.class_id, result.hypothesis.score = track.label, track.confidence
        result.pose.pose, result.pose.covariance = pose, covariance_of(track)
        detection = Detection3D(header=tracks.header, id=str(track.id), results=[result])
        detection.bbox.center, detection.bbox.size = pose, _vector(size)
        array.detections.append(detection)
    return array


def object_frames(tracks: Any, layout: Layout, prefix: str) -> list[Any]:
    return [
        _frame(tracks.header, f"{prefix}object_{track.id}", xyz(track.position), layout.turn_of(track.id))
        for track in placed(tracks, layout)
    ]


def view_frame(header: Any, layout: Layout, prefix: str) -> Any:
    """An upright frame among the objects, for a viewer to orbit."""
    return _frame(header, f"{prefix}view", layout.middle - layout.up * layout.unit / 2, layout.orientation)


def box_of(track: Any, layout: Layout) -> tuple[Any, list[float]]:
    """The pose and the sides of its upright box."""
    return Pose(position=track.position, orientation=layout.turn_of(track.id)), layout.sizes[track.id].tolist()


def placed(tracks: Any, layout: Layout) -> list[Track]:
    return [track for track in tracks.tracks if track.id in layout.centers and math.isfinite(track.position.x)]


def _frame(header: Any, name: str, position: Any, orientation: Any) -> Any:
    transform = Transform(translation=_vector(position), rotation=orientation)
    return TransformStamped(header=header, child_frame_id=name, transform=transform)


def _vector(values: Any) -> Any:
    x, y, z = map(float, values)
    return Vector3(x=x, y=y, z=z)
