"""Writes the graph's outputs as an mcap bag, with the message definitions that a viewer needs."""

import os
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy
from rosbags.interfaces import Qos, QosDurability, QosHistory, QosLiveliness, QosReliability, QosTime
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from qqstr_ros.nodes import topics
from qqstr_ros.nodes.graph import NAMESPACE
from qqstr_ros.outputs.staging import Staging
from qqstr_ros.scene.errors import InputError

_EVERY_FRAME = (topics.DETECTIONS, topics.RELATIONS, topics.TRACKS, topics.VERDICTS, topics.MARKERS, topics.ANNOTATED)


class Recorder:
    """Messages are filed under the usual namespace, at the capture time of the frame that is passing."""

    def __init__(self, node: Node, writer: Writer) -> None:
        self.stamp = 0  # nanoseconds
        self._writer = writer
        self._counts: Counter[str] = Counter()
        recorded = [*_EVERY_FRAME, topics.EVENTS]
        with suppress(InputError):
            recorded.append(topics.tf_static())
        types = message_types()
        for topic in recorded:
            name = topic.name if topic.name.startswith("/") else f"/{NAMESPACE}/{topic.name}"
            kind = f"{topic.kind.__module__.split('.')[0]}/msg/{topic.kind.__name__}"
            connection = writer.add_connection(name, kind, typestore=types, offered_qos_profiles=[_offer(topic.qos)])
            node.create_subscription(
                topic.kind, topic.name, partial(self._write, topic, connection), topic.qos, raw=True
            )

    def holds(self, frames: int, events: int) -> bool:
        counts = self._counts
        return counts[topics.EVENTS.name] >= events and all(counts[topic.name] >= frames for topic in _EVERY_FRAME)

    def _write(self, topic: topics.Topic, connection: Any, data: bytes) -> None:
        self._writer.write(connection, self.stamp, data)
        self._counts[topic.name] += 1


@contextmanager
def recording(node: Node, path: Path, inputs: Sequence[Path] = ()) -> Iterator[Recorder]:
    with new_bag(path, inputs) as writer:
        yield Recorder(node, writer)


@contextmanager
def new_bag(path: Path, inputs: Sequence[Path]) -> Iterator[Writer]:
    """The bag appears when it is whole. It replaces an earlier recording, and nothing else."""
    files = {f"{path.name}.mcap": None, "metadata.yaml": rb".*qqstr_ros/msg/Verdict"}
    staging = Staging(path, files, inputs)
    try:
        staging.require_room(files)
        writer = Writer(staging.path("bag") / path.name, version=9, storage_plugin=StoragePlugin.MCAP)
        writer.set_compression(CompressionMode.STORAGE, CompressionFormat.ZSTD)
        with writer:
            yield writer
        for name in files:
            (writer.path / name).replace(staging.path(name))
        staging.publish()
    finally:
        staging.discard()


def message_types() -> Any:
    types = get_typestore(Stores.ROS2_JAZZY)
    prefixes = [*os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep), sys.prefix]  # the last is make's .venv
    folder = next(each for prefix in prefixes if (each := Path(prefix, "share/qqstr_ros/msg")).is_dir())
    for path in filter(Path.is_file, folder.glob("*.msg")):  # a message that is no more may leave its link
        types.register(get_types_from_msg(path.read_text(), f"qqstr_ros/msg/{path.stem}"))
    return types


def _offer(qos: Any) -> Qos:
    latched = qos.durability == DurabilityPolicy.TRANSIENT_LOCAL
    durability, never = QosDurability.TRANSIENT_LOCAL if latched else QosDurability.VOLATILE, QosTime(0, 0)
    history, reliability = QosHistory.KEEP_LAST, QosReliability.RELIABLE
    return Qos(history, qos.depth, reliability, durability, never, never, QosLiveliness.AUTOMATIC, never, False)
