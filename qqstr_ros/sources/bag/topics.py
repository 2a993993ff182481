"""Finds which of a bag's topics are one camera's colour, depth, masks, calibration and detections."""

import logging
import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from qqstr_ros.scene.errors import InputError
from qqstr_ros.scene.parameters.camera import CameraParameters
from qqstr_ros.scene.text import suggest
from qqstr_ros.sources.bag.reader import BagReader
from qqstr_ros.sources.images import encoding_of
from qqstr_ros.sources.messages import is_aligned, require_aligned

logger = logging.getLogger(__name__)

_PICTURES = ("Image", "CompressedImage")
_BOXES = ("Detection2DArray", "yolo_msgs/DetectionArray")
_STREAM = re.compile(r"color|rgb|depth|image|infra|mask")
_DRAWN_ON = re.compile(r"annotated|debug|dbg|overlay|colorized|visuali[sz]|result|detection")
_MASK = re.compile(r"mask|instance|segmentation")
_MASK_ENCODINGS = ("mono8", "8uc1", "mono16", "16uc1", "32sc1", "png")


@dataclass(frozen=True, slots=True)
class Topics:
    """None for each part that the bag lacks."""

    color: str | None
    depth: str | None
    mask: str | None
    detections: str | None
    info: str | None

    @property
    def streams(self) -> list[str]:
        """Those that are paired by stamp. The first gives a frame for each of its messages."""
        return [topic for topic in (self.color, self.depth, self.detections, self.mask) if topic]


class TopicFinder:
    def __init__(self, bag: BagReader, parameters: CameraParameters) -> None:
        self._bag, self._parameters = bag, parameters
        kinds = (*_PICTURES, "CameraInfo", *_BOXES)
        self._samples: dict[str, Any] = {topic: bag.first(topic)[0].message for topic in self._of_type(*kinds)}
        self._parts = {topic: self._part(topic) for topic in self._of_type(*_PICTURES)}

    def find(self) -> Topics:
        color = self._choose("color_topic", _PICTURES, self._ranked_colors())
        depth = self._choose("depth_topic", _PICTURES, self._ranked_depths(color))
        picture = color or depth
        detections = self._choose("detections_topic", _BOXES, self._ranked_detections(picture))
        if not (lead := picture or detections):
            held = ", ".join(self._bag.types) or "no message"
            raise InputError(f"{self._bag.path}: no topic has pictures or detections; the bag holds {held:.300}")
        infos = self._ranked_infos(lead) or (self._ranked_infos(depth) if depth else [])
        info = self._choose("info_topic", ("CameraInfo",), infos)
        if color and depth:
            require_aligned(*self._alignment(color, depth))
        masks = [topic for topic in self._holding("mask") if picture and self._same_frame(topic, picture)]
        topics = Topics(color, depth, next(iter(masks), None), detections, info)
        if unused := [topic for topic in self._parts if topic not in topics.streams]:
            used = ", ".join(topics.streams)
            logger.info("%s: reading %s, and not %s", self._bag.path, used, ", ".join(unused))
        return topics

    def _choose(self, setting: str, kinds: Iterable[str], ranked: list[str]) -> str | None:
        wanted = getattr(self._parameters, setting)
        if wanted in ("", "none"):
            return next(iter(ranked), None) if not wanted else None
        choices = self._of_type(*kinds)
        for name in (wanted, f"/{wanted}", f"{wanted}/compressedDepth", f"{wanted}/compressed"):
            if name in choices:
                return name
        if other := self._bag.types.get(wanted) or self._bag.types.get(f"/{wanted}"):
            raise InputError(f"{self._bag.path}: {setting} '{wanted}' is a {other}, not a {' or '.join(kinds)}")
        hint = suggest(wanted, choices) if choices else "the bag has none of that type"
        raise InputError(f"{self._bag.path}: {setting} '{wanted}' is not in the bag; {hint}")

    def _part(self, topic: str) -> str:
        encoding, name = encoding_of(self._samples[topic]), topic.lower()
        if _MASK.search(name) and encoding in _MASK_ENCODINGS:
            return "mask"
        says_depth = "depth" in name.rsplit("/", 1)[-1] or not re.search(r"/(color|rgb|infra\d?|ir)/", name)
        if encoding in ("32fc1", "64fc1", "16uc1"):
            return "depth" if says_depth and not re.search("confidence|disparity", name) else "other"
        return "depth" if "depth" in name and says_depth and encoding in ("mono16", "png", "jpeg") else "color"

    def _ranked_colors(self) -> list[str]:
        def merit(topic: str) -> tuple[int, ...]:
            return (
                not _DRAWN_ON.search(topic),
                any(self._same_frame(topic, other) for other in self._of_type(*_BOXES)),
                not encoding_of(self._samples[topic]).startswith(("mono", "8uc1")),
                any(self._same_frame(topic, other) for other in self._holding("depth")),
                self._bag.types[topic] == "Image",
                self._bag.counts[topic],
            )

        return sorted(self._holding("color"), key=merit, reverse=True)

    def _ranked_depths(self, color: str | None) -> list[str]:
        """The aligned ones, then the unaligned ones of the same device. Another camera's depth is of no use."""
        depths = sorted(self._holding("depth"), key=lambda topic: topic.endswith("/compressed"))
        if color is None:
            return depths
        aligned = [topic for topic in depths if is_aligned(*self._alignment(color, topic))]
        own = [topic for topic in depths if _device(topic) == _device(color)]
        seen_alike = [topic for topic in aligned if topic in own or self._same_frame(topic, color)]
        return seen_alike + own

    def _ranked_detections(self, picture: str | None) -> list[str]:
        topics = self._of_type(*_BOXES)
        return sorted(topics, key=lambda topic: not (picture and self._same_frame(topic, picture)))

    def _ranked_infos(self, topic: str) -> list[str]:
        """The CameraInfo beside the topic, or else one in the same frame."""
        folder = re.sub(r"/compressed(Depth)?$", "", topic).rsplit("/", 1)[0]
        infos = sorted(self._of_type("CameraInfo"), key=lambda info: -len({*info.split("/")} & {*topic.split("/")}))
        beside = [info for info in infos if info.rsplit("/", 1)[0] == folder]
        lone = infos if len(infos) == 1 and topic not in self._parts else []
        return beside + [info for info in infos if self._same_frame(info, topic)] + lone

    def _alignment(self, color: str, depth: str) -> tuple[Any, ...]:
        infos = [next((self._samples[info] for info in self._ranked_infos(topic)), None) for topic in (color, depth)]
        return self._samples[color], self._samples[depth], depth, *infos

    def _same_frame(self, first: str, second: str) -> bool:
        return bool(self._samples[first].header.frame_id == self._samples[second].header.frame_id)

    def _of_type(self, *kinds: str) -> list[str]:
        return sorted(topic for topic, kind in self._bag.types.items() if kind in kinds)

    def _holding(self, part: str) -> list[str]:
        return [topic for topic, held in self._parts.items() if held == part]


def _device(topic: str) -> list[str]:
    """/camera/color/image_raw and /camera/depth/image_rect_raw are both of /camera."""
    return list(takewhile(lambda name: not _STREAM.search(name), topic.split("/")))
