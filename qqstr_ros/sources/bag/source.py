"""Frames from a bag: pictures with their depth, detections, pose and grippers."""

import logging
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np

from qqstr_ros.scene.camera import Camera
from qqstr_ros.scene.errors import InputError
from qqstr_ros.scene.frame import Frame
from qqstr_ros.scene.parameters.camera import CameraParameters
from qqstr_ros.scene.source import DEFAULT_FPS, Source, name_of
from qqstr_ros.sources.axes import Axes
from qqstr_ros.sources.bag.pairing import Pairing, Stamped, Timing
from qqstr_ros.sources.bag.reader import BagReader, Record
from qqstr_ros.sources.bag.topics import Topics
from qqstr_ros.sources.bag.transforms import Transforms
from qqstr_ros.sources.images import decode_mask
from qqstr_ros.sources.lens import rectified
from qqstr_ros.sources.messages import camera_of, detections_of, frame_of, lens_of, nanoseconds
from qqstr_ros.sources.pictures import BrokenPictureError, nearest, resized

logger = logging.getLogger(__name__)

_TIMED_MESSAGES = 9
_SURVEYED_TRANSFORMS = 2000
_STALEST_DEPTH = 0.11  # seconds: a slower depth stream's picture serves the colour pictures around it


class BagSource(Source):
    def __init__(self, bag: BagReader, parameters: CameraParameters, topics: Topics) -> None:
        self._bag, self._parameters = bag, parameters
        self._topics = topics
        self._lead = topics.streams[0]
        self._timings = {topic: Timing.of(bag.first(topic, _TIMED_MESSAGES)) for topic in topics.streams}
        if not self._timings[self._lead].has_stamps:
            logger.info("%s: the stamps on %s stand still; using the times of receipt", bag.path, self._lead)
        period = self._timings[self._lead].period or 1 / DEFAULT_FPS
        super().__init__(name_of(bag.path), parameters.fps or 1 / period, bag.counts[self._lead])
        tolerances = dict.fromkeys(topics.streams[1:], period / 2)
        if topics.depth in tolerances:
            tolerances[topics.depth] = min(1.1 * (self._timings[topics.depth].period or period), _STALEST_DEPTH)
        self._pairing = Pairing(self._lead, self._timings, tolerances)
        self._infos: deque[Any] = deque(maxlen=2)  # the latest two calibrations
        self._axes = Axes()
        self._optical_frame = self._find_optical_frame()
        self._tf_topics = [topic for topic, kind in bag.types.items() if kind.lower() == "tfmessage"]
        self._transforms = self._survey_transforms()
        self._fixed_frame = self._find_fixed_frame()

    def __iter__(self) -> Iterator[Frame]:
        self.dropped.clear()
        paired: Counter[str] = Counter()
        number, start = 1, None
        for index, parts in enumerate(self._pairing.pair(self._records())):
            paired.update(parts.keys())
            try:
                frame = self._frame(number, parts)
            except BrokenPictureError:
                self.dropped["broken picture"] += 1
                continue
            except InputError as error:
                raise InputError(f"{self._bag.path}, frame {index + 1}: {error}") from error
            if not self._locate(frame, parts[self._lead]):
                self.dropped[f"frame with no pose in {self._fixed_frame}"] += 1
                continue
            frame.stamp = self._stamp(parts[self._lead])
            start = frame.stamp if start is None else start
            frame.time = index / self.fps if self._parameters.fps else (frame.stamp - start) / 1e9
            number += 1
            yield resized(frame, self._parameters.size)
        self._account(paired, delivered=number - 1)

    def close(self) -> None:
        self._bag.close()

    def _records(self) -> Iterator[Record]:
        """The messages to be paired. Transforms and calibrations are taken in along the way."""
        self._transforms.rewind()
        info = self._topics.info
        self._infos = deque([self._bag.first(info)[0].message] if info else [], maxlen=2)
        moving = [topic for topic in self._tf_topics if not topic.endswith("_static")]
        wanted = moving if self._fixed_frame or self._parameters.gripper_frames else []
        for record in self._read([*self._topics.streams, *wanted, *([info] if info else [])]):
            if record.topic in wanted:
                self._transforms.add(record.message, record.received, static=False)
            elif record.topic != info:
                yield record
            elif camera_of(record.message) != camera_of(self._infos[-1]):
                self._infos.append(record.message)

    def _read(self, topics: Sequence[str]) -> Iterator[Record]:
        return self._bag.records(topics)

    def _frame(self, number: int, parts: dict[str, Stamped]) -> Frame:
        topics = self._topics
        color, depth, mask, boxes = (
            parts[topic].message if topic in parts else None
            for topic in (topics.color, topics.depth, topics.mask, topics.detections)
        )
        frame = Frame(number, 0.0, self._camera()) if color is depth is None else frame_of(number, color, depth)
        frame.optical_frame, frame.fixed_frame = self._optical_frame, self._fixed_frame or ""
        size, infos = frame.camera.size, [info for info in self._infos if camera_of(info)]
        info = next(
            (info for info in reversed(infos) if getattr(camera_of(info), "size", None) == size),
            infos[-1] if infos else None,
        )
        if camera := camera_of(info, self._lead):
            frame.camera = camera if camera.size == size else camera.resized(*size)
        frame.mask = None if mask is None else nearest(decode_mask(mask), frame.camera.size)
        frame.detections = None if boxes is None else detections_of(boxes)
        return rectified(frame, lens_of(info, self._lead))

    def _stamp(self, lead: Stamped) -> int:
        has_stamps = self._timings[self._lead].has_stamps
        return nanoseconds(lead.message.header.stamp) if has_stamps else round(lead.received * 1e9)

    def _camera(self) -> Camera:
        """For detections without their pictures."""
        if calibrated := camera_of(self._infos[-1] if self._infos else None):
            return calibrated
        if not self._parameters.size:
            raise InputError("the detections come with no pictures and no CameraInfo; give the size with --size")
        return Camera.typical(*self._parameters.size)

    def _locate(self, frame: Frame, lead: Stamped) -> bool:
        """A frame whose pose is unknown is of no use among posed ones: its positions would be in another frame."""
        moment = (lead.stamp, lead.received)
        if self._parameters.gripper_frames:
            poses = (self._transforms.lookup(self._optical_frame, name, *moment) for name in self._grippers)
            frame.grippers = np.array([np.full(3, np.nan) if pose is None else pose[:3, 3] for pose in poses])
        if self._fixed_frame:
            frame.pose = self._transforms.lookup(self._fixed_frame, self._optical_frame, *moment)
        self._axes.mend(frame)
        return not self._fixed_frame or frame.pose is not None

    @property
    def _grippers(self) -> list[str]:
        return [name.lstrip("/") for name in self._parameters.gripper_frames]

    def _account(self, paired: Counter[str], delivered: int) -> None:
        path, counts, total = self._bag.path, self._bag.counts, paired[self._lead]
        if total < counts[self._lead]:
            raise InputError(f"{path}: the bag is cut short at message {total} of {counts[self._lead]} on {self._lead}")
        if not delivered:
            raise InputError(f"{path}: no frame on {self._lead} can be used: {', '.join(self.dropped)}")
        for topic in self._topics.streams[1:]:
            expected = total if topic == self._topics.depth else min(total, counts[topic])
            if paired[topic] < expected:
                self.dropped[f"message unpaired on {topic}"] = expected - paired[topic]
                logger.warning(
                    "%s: only %d pair up by stamp, of %d messages on %s and %d on %s",
                    *(path, paired[topic], total, self._lead, counts[topic], topic),
                )

    def _find_optical_frame(self) -> str:
        topics = filter(None, (self._lead, self._topics.info))
        names = (self._bag.first(topic)[0].message.header.frame_id.lstrip("/") for topic in topics)
        return next(filter(None, names), "")

    def _survey_transforms(self) -> Transforms:
        transforms = Transforms()
        for topic in self._tf_topics:
            for record in islice(self._bag.records([topic]), _SURVEYED_TRANSFORMS):
                transforms.add(record.message, record.received, static=topic.endswith("_static"))
        return transforms

    def _find_fixed_frame(self) -> str | None:
        wanted = self._parameters.fixed_frame.lstrip("/")
        line = self._transforms.ancestry(self._optical_frame)
        for name in filter(None, (wanted, *self._grippers)):
            if self._transforms.ancestry(name)[-1] != line[-1]:
                raise InputError(f"{self._bag.path}: tf does not join '{name}' to the camera, in {' < '.join(line)}")
        return wanted or self._transforms.fixed_frame_of(self._optical_frame)
