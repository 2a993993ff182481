"""Cameras, detections and hands."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from geometry_msgs.msg import Point

import qqstr_ros.msg as msg
from qqstr_ros.nodes.convert.arrays import pack_arrays, refusing, unpack_arrays, xyz
from qqstr_ros.scene.camera import Camera
from qqstr_ros.scene.checks import checked_detections
from qqstr_ros.scene.detections import Detections
from qqstr_ros.scene.hands import KEYPOINTS, Hands


def pack_camera(camera: Camera | None) -> Any:
    if camera is None:
        return msg.Camera()
    intrinsics = {name: float(getattr(camera, name)) for name in ("fx", "fy", "cx", "cy")}
    return msg.Camera(width=int(camera.width), height=int(camera.height), **intrinsics)


def unpack_camera(message: Any) -> Camera:
    return Camera(message.width, message.height, message.fx, message.fy, message.cx, message.cy)


def pack_evidence(found: Detections) -> Any:
    boxes = np.asarray(found.boxes, float).reshape(-1, 4)
    scores = np.ones(len(boxes)) if found.scores is None else np.asarray(found.scores, float)
    labels = [""] * len(boxes) if found.labels is None else found.labels
    return msg.Evidence(
        detections=[
            msg.Detection(box=box, score=score, label=str(label))
            for box, score, label in zip(boxes, scores.tolist(), labels, strict=True)
        ],
        scored=found.scores is not None,
        labelled=found.labels is not None,
        camera=pack_camera(found.camera),
        arrays=pack_arrays(found, skip=("boxes", "scores", "labels", "camera")),
    )


@refusing
def unpack_evidence(message: Any) -> Detections:
    rows = message.detections
    found = Detections(
        np.array([row.box for row in rows], float).reshape(-1, 4),
        np.array([row.score for row in rows], float) if message.scored else None,
        [row.label for row in rows] if message.labelled else None,
        camera=unpack_camera(message.camera) if message.camera.width else None,
        **unpack_arrays(message.arrays),
    )
    return checked_detections(found)


def pack_hands(hands: Hands) -> list[Any]:
    parts = zip(hands.boxes, hands.scores.tolist(), hands.keypoints, hands.centers, strict=True)
    return [
        msg.Hand(box=box, score=score, keypoints=keypoints.ravel(), center=point(center))
        for box, score, keypoints, center in parts
    ]


def unpack_hands(messages: Sequence[Any]) -> Hands:
    return Hands(
        np.array([hand.box for hand in messages], float).reshape(-1, 4),
        np.array([hand.score for hand in messages], float),
        np.array([hand.keypoints for hand in messages], float).reshape(-1, KEYPOINTS, 2),
        np.array([xyz(hand.center) for hand in messages], float).reshape(-1, 3),
    )


def point(values: Any) -> Any:
    x, y, z = map(float, values)
    return Point(x=x, y=y, z=z)
