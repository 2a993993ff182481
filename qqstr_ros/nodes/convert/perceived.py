"""Cameras, detections and hands."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from geometry_msgs.msg import Vector3

import qqstr_ros.msg as msg
from qqstr_ros.nodes.convert.arrays import (
    flat,
    pack_columns,
    pack_image,
    pack_points,
    point,
    refusing,
    shaped,
    unpack_columns,
    unpack_image,
    unpack_points,
    xyz,
)
from qqstr_ros.scene.camera import Camera
from qqstr_ros.scene.checks import checked_detections
from qqstr_ros.scene.detections import APPEARANCE_SIZE, Detections
from qqstr_ros.scene.hands import KEYPOINTS, Hands
from qqstr_ros.scene.patches import PATCH
from qqstr_ros.scene.shapes import SHAPE

# Evidence's lists of numbers, each with its type and shape.
_NUMBERS: dict[str, tuple[str, tuple[int, ...]]] = {
    "flags": ("B", (-1,)),
    "instances": ("i", (-1,)),
    "appearance": ("f", (-1, APPEARANCE_SIZE)),
    "uprights": ("d", (-1, 6)),
    "noise": ("d", ()),
    "support": ("d", (4,)),
    "pose": ("d", (4, 4)),
    "given_pose": ("d", (4, 4)),
    "motion": ("d", (3, 3)),
}


def pack_camera(camera: Camera | None) -> Any:
    if camera is None:
        return msg.Camera()
    intrinsics = {name: float(getattr(camera, name)) for name in ("fx", "fy", "cx", "cy")}
    return msg.Camera(width=int(camera.width), height=int(camera.height), **intrinsics)


def unpack_camera(message: Any) -> Camera:
    return Camera(message.width, message.height, message.fx, message.fy, message.cx, message.cy)


def pack_evidence(found: Detections, pictures: bool = True) -> Any:
    boxes = np.asarray(found.boxes, float).reshape(-1, 4)
    scores = np.ones(len(boxes)) if found.scores is None else np.asarray(found.scores, float)
    labels = [""] * len(boxes) if found.labels is None else found.labels
    message = msg.Evidence(
        detections=[
            msg.Detection(box=box, score=score, label=str(label))
            for box, score, label in zip(boxes, scores.tolist(), labels, strict=True)
        ],
        scored=found.scores is not None,
        labelled=found.labels is not None,
        camera=pack_camera(found.camera),
        centers=pack_points(found.centers),
        extents=pack_points(found.extents, Vector3),
        gravity=pack_points(found.gravity, Vector3),
        grippers=pack_points(found.grippers),
        shapes=pack_columns(found.shapes, msg.Shapes),
        **{name: flat(getattr(found, name), code) for name, (code, _) in _NUMBERS.items()},
    )
    if pictures:
        message.patches = pack_columns(found.patches, msg.Patches)
        message.depth = [] if found.depth is None else [pack_image(np.asarray(found.depth, np.float32))]
        message.backdrop = [] if found.backdrop is None else [pack_image(np.asarray(found.backdrop, np.uint8))]
    return message


@refusing
def unpack_evidence(message: Any) -> Detections:
    rows = message.detections
    found = Detections(
        np.array([row.box for row in rows], float).reshape(-1, 4),
        np.array([row.score for row in rows], float) if message.scored else None,
        [row.label for row in rows] if message.labelled else None,
        camera=unpack_camera(message.camera) if message.camera.width else None,
        centers=unpack_points(message.centers),
        extents=unpack_points(message.extents),
        gravity=np.array(xyz(message.gravity[0])) if message.gravity else None,
        grippers=unpack_points(message.grippers),
        shapes=unpack_columns(message.shapes, SHAPE, len(rows)),
        patches=unpack_columns(message.patches, PATCH, len(rows)),
        depth=unpack_image(message.depth[0]) if message.depth else None,
        backdrop=unpack_image(message.backdrop[0]) if message.backdrop else None,
    )
    for name, (_, shape) in _NUMBERS.items():
        setattr(found, name, shaped(getattr(message, name), shape))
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
