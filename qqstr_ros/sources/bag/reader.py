"""A bag's messages, through `rosbags`, with every way in which it can be broken turned into one line."""

import logging
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from rosbags.highlevel import AnyReader
from rosbags.rosbag2 import Reader
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from qqstr_ros.scene.errors import InputError
from qqstr_ros.sources.bag.unfinished import UnfinishedMcap, is_unfinished
from qqstr_ros.sources.opening import storage_files

logger = logging.getLogger(__name__)

_HEADER_BYTES = 100  # a file no longer than this holds no message
# Bags from before ROS 2 Iron carry no message definitions, and rosbags knows only the core ones.
_VISION_MSGS = {
    "Point2D": "float64 x\nfloat64 y",
    "Pose2D": "Point2D position\nfloat64 theta",
    "BoundingBox2D": "Pose2D center\nfloat64 size_x\nfloat64 size_y",
    "ObjectHypothesis": "string class_id\nfloat64 score",
    "ObjectHypothesisWithPose": "ObjectHypothesis hypothesis\ngeometry_msgs/PoseWithCovariance pose",
    "Detection2D": "std_msgs/Header header\nObjectHypothesisWithPose[] results\nBoundingBox2D bbox\nstring id",
    "Detection2DArray": "std_msgs/Header header\nDetection2D[] detections",
}


class Record(NamedTuple):
    topic: str
    received: float  # seconds, by the recorder's clock
    message: Any


@cache
def known_types() -> Typestore:
    types = get_typestore(Stores.ROS2_JAZZY)
    for name, fields in _VISION_MSGS.items():
        types.register(get_types_from_msg(fields, f"vision_msgs/msg/{name}"))
    return types


def _files_of(path: Path) -> list[Path]:
    """The bag itself if it is whole; else the files of its folder that the recorder had begun to fill."""
    files = storage_files(path) if path.is_dir() else []
    if not files or ((path / "metadata.yaml").is_file() and not any(map(is_unfinished, files))):
        return [path]
    if not (path / "metadata.yaml").is_file():
        logger.warning("%s: the bag has no metadata.yaml; reading its files as they are", path)
    return [file for file in files if file.stat().st_size > _HEADER_BYTES] or files


def _short(kind: str) -> str:
    """Such as Image. Many packages have a DetectionArray, so that keeps its package."""
    return kind.replace("/msg/", "/") if kind.endswith("/DetectionArray") else kind.rsplit("/", 1)[-1]


def _reader_of(path: Path) -> Reader:
    reader = Reader(path)
    if is_unfinished(path):
        logger.warning("%s: the recording was not finished; reading it up to the cut", path)
        reader.storage = UnfinishedMcap(path)
    return reader


class BagReader:
    def __init__(self, path: Path) -> None:
        self.path = path
        with self._explained():
            self._reader = AnyReader(files := _files_of(path), default_typestore=known_types())
            if path.is_dir() or path.suffix != ".bag":  # AnyReader takes a folder that is named *.bag for ROS 1's
                self._reader.is2, self._reader.readers = True, [_reader_of(file) for file in files]
            self._reader.open()
        topics = {name: topic for name, topic in self._reader.topics.items() if topic.msgcount and topic.msgtype}
        self.types = {name: _short(str(topic.msgtype)) for name, topic in topics.items()}
        self.counts = {name: topic.msgcount for name, topic in topics.items()}

    def close(self) -> None:
        if self._reader.stack:
            self._reader.close()

    def records(self, topics: Collection[str]) -> Iterator[Record]:
        """In the order in which they were received."""
        connections = [connection for connection in self._reader.connections if connection.topic in topics]
        with self._explained():
            for connection, nanoseconds, data in self._reader.messages(connections) if connections else ():
                yield Record(connection.topic, nanoseconds / 1e9, self._reader.deserialize(data, connection.msgtype))

    def first(self, topic: str, count: int = 1) -> list[Record]:
        records = list(islice(self.records([topic]), count))
        if not records:
            raise InputError(f"{self.path}: the bag is cut short: it lists {topic} and holds none of its messages")
        return records

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (MemoryError, PermissionError):
            raise
        except Exception as error:  # sqlite, zstd, lz4, struct and the parsers each have errors of their own
            cause = " ".join(str(error).split()) or type(error).__name__
            raise InputError(f"{self.path}: the bag is cut short or corrupt ({cause:.200})") from error
