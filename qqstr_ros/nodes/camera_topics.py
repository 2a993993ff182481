"""Frames from any camera driver's topics."""

import queue
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from functools import partial
from typing import Any

from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.time import Time
from sensor_msgs.msg import CompressedImage

from qqstr_ros.nodes.base import StageNode
from qqstr_ros.nodes.optional import require
from qqstr_ros.nodes.topics import Topic
from qqstr_ros.scene.errors import InputError
from qqstr_ros.scene.frame import Frame
from qqstr_ros.scene.parameters.camera import CameraParameters
from qqstr_ros.scene.source import Source
from qqstr_ros.sources.images import COLOR_ENCODINGS, encoding_of
from qqstr_ros.sources.lens import rectified
from qqstr_ros.sources.messages import detections_of, frame_of, lens_of, require_aligned, seconds
from qqstr_ros.sources.pictures import resized

_REALSENSE_ROS = {
    "color": "/camera/camera/color/image_raw",
    "depth": "/camera/camera/aligned_depth_to_color/image_raw",
    "info": "/camera/camera/color/camera_info",
}
_PICTURES = "sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage"
_KINDS = {
    "color": _PICTURES,
    "depth": _PICTURES,
    "info": ("sensor_msgs/msg/CameraInfo",),
    "detections": ("vision_msgs/msg/Detection2DArray", "yolo_msgs/msg/DetectionArray"),
}
_SLOP = 0.016  # seconds between stamps that still pair up: under half a frame at 30 Hz
_HISTORY = 30  # messages that wait for their partners, so that a detector may be a second late
_BACKLOG = 4  # pairs that wait for their poses; older ones are dropped


class CameraTopics(Source):
    """The node's thread pairs the messages; whoever iterates decodes them."""

    def __init__(self, node: StageNode, parameters: CameraParameters) -> None:
        super().__init__("paired pictures")
        filters = require("message_filters", "source 'topics'")
        self._node, self._size = node, parameters.size
        topics = {part: getattr(parameters, f"{part}_topic") or name for part, name in _REALSENSE_ROS.items()}
        self._topics = {part: name for part, name in topics.items() if name != "none"}
        if parameters.detections_topic:
            self._topics["detections"] = parameters.detections_topic
        self._paired = {part: filters.SimpleFilter() for part in self._topics if part != "info"}
        self._synchronizer = filters.ApproximateTimeSynchronizer(list(self._paired.values()), _HISTORY, _SLOP)
        self._synchronizer.registerCallback(self._on_pair)
        self._stamps: dict[str, float] = {}  # as they came
        self._latest: dict[str, Any] = {}
        self._pairs: queue.Queue[dict[str, Any] | None] = queue.Queue()
        self._subscriptions: dict[str, tuple[tuple[Any, Any], ExitStack]] = {}
        node.resources.callback(self._unsubscribe)
        node.repeat(0.5, self._subscribe)
        self._subscribe()

    def __iter__(self) -> Iterator[Frame]:
        for number, messages in enumerate(iter(self._pairs.get, None), 1):
            try:
                yield self._decode(number, messages)
            except InputError as error:
                self._node.health.dropped["bad input"] += 1
                self._node.health.problem = str(error)

    def is_pictures_only(self) -> bool:
        return "detections" not in self._paired

    def close(self) -> None:
        self._pairs.put(None)

    def _decode(self, number: int, messages: dict[str, Any]) -> Frame:
        color, depth = messages["color"], messages.get("depth")
        if depth is not None:
            require_aligned(color, depth, self._topics["depth"])
        frame = frame_of(number, _decodable(color), depth, messages["info"], self._topics["color"])
        frame.stamp, frame.optical_frame = Time.from_msg(color.header.stamp).nanoseconds, color.header.frame_id
        if "detections" in messages:
            frame.detections = detections_of(messages["detections"])
        return resized(rectified(frame, lens_of(messages["info"], self._topics["color"])), self._size)

    def _subscribe(self) -> None:
        for part, topic in self._topics.items():
            try:
                wanted = self._offered(part, topic)
            except InputError as error:
                self._node.health.problem = str(error)
                continue
            held, scope = self._subscriptions.get(part, (None, ExitStack()))
            if wanted != held:
                scope.close()
                kind, reliability = wanted
                qos = QoSProfile(depth=2, reliability=reliability)
                self._node.listen(Topic(topic, kind, qos), partial(self._on_message, part), scope=scope)
                self._subscriptions[part] = wanted, scope

    def _offered(self, part: str, topic: str) -> tuple[Any, Any]:
        """The type and reliability to ask for. Only best effort matches every camera, but it loses large pictures."""
        offers = self._node.get_publishers_info_by_topic(topic)
        if not offers and part in self._subscriptions:
            return self._subscriptions[part][0]
        lossy = any(offer.qos_profile.reliability == ReliabilityPolicy.BEST_EFFORT for offer in offers)
        name = next((offer.topic_type for offer in offers), _KINDS[part][0])
        if not offers and topic.endswith(("/compressed", "/compressedDepth")):
            name = _KINDS["color"][1]
        if name not in _KINDS[part]:
            raise InputError(f"{part}_topic: {topic} is a {name}, where a {' or a '.join(_KINDS[part])} is needed")
        package, _, short = name.split("/")
        kind = getattr(require(f"{package}.msg", f"{part}_topic"), short)
        return kind, ReliabilityPolicy.BEST_EFFORT if lossy else ReliabilityPolicy.RELIABLE

    def _unsubscribe(self) -> None:
        for _, scope in self._subscriptions.values():
            scope.close()

    def _on_message(self, part: str, message: Any) -> None:
        last, self._latest[part] = self._latest.get(part), message
        if part not in self._paired:
            return
        stamp, before = seconds(message.header.stamp), self._stamps.get(part)
        self._stamps[part] = stamp
        if stamp == before and part != "detections":  # a driver whose stamps stand still
            self._node.get_logger().info("the pictures' stamps stand still; using the times of receipt", once=True)
            message.header.stamp = self._node.get_clock().now().to_msg()
        if last is not None and seconds(message.header.stamp) < seconds(last.header.stamp):
            # message_filters keeps the highest stamps, so after a bag loops it would discard every new message.
            self._synchronizer.queues[list(self._paired).index(part)].clear()
        self._paired[part].signalMessage(message)

    def _on_pair(self, *messages: Any) -> None:
        if "info" in self._topics and "info" not in self._latest:
            return
        if self._pairs.qsize() >= _BACKLOG:
            with suppress(queue.Empty):
                self._pairs.get_nowait()
                self._node.health.dropped["too slow"] += 1
        self._pairs.put({"info": self._latest.get("info"), **dict(zip(self._paired, messages, strict=True))})


def _decodable(color: Any) -> Any:
    """cv_bridge converts the rarer encodings. It misreads padded rows, so the common ones go the way of a bag's."""
    if isinstance(color, CompressedImage) or encoding_of(color) in COLOR_ENCODINGS:
        return color
    bridge = require("cv_bridge", f"colour in the encoding '{color.encoding}'").CvBridge()
    try:
        return bridge.cv2_to_imgmsg(bridge.imgmsg_to_cv2(color, "bgr8"), "bgr8", color.header)
    except TypeError as error:  # CvBridgeError is one
        raise InputError(f"colour in the encoding '{color.encoding}' cannot be converted: {error}") from error
