"""Numbers for labels, and what a label's words hint at."""

import re
import zlib
from collections.abc import Sequence

import numpy as np

from qqstr_ros.scene.errors import InputError
from qqstr_ros.scene.limits import MAX_LABELS
from qqstr_ros.srr.looks import HOLLOW
from qqstr_ros.srr.records import LABEL

_HANDS = frozenset(["hand", "gripper", "glove"])
_CONTAINERS = frozenset(
    ["backpack", "bag", "basket", "bin", "bowl", "box", "bucket", "can", "carton", "case", "cone", "container", "crate", "cup", "drawer", "glass", "handbag", "jar", "lid", "mug", "pan", "pot", "suitcase", "tote", "tray", "tub", "tumbler", "vase"]
)
_SOLIDS = frozenset(
    ["ball", "barrier", "bench", "block", "board", "book", "chair", "couch", "cube", "curtain", "desk", "furniture", "laptop", "monitor", "occluder", "panel", "pedestrian", "person", "pillar", "pole", "screen", "sofa", "sphere", "table", "tv", "wall"]
)


class Vocabulary:
    def __init__(self) -> None:
        self.names: list[str] = []
        self.words = np.zeros(MAX_LABELS, LABEL)
        self._numbers: dict[str, int] = {}
        self.number("")

    def numbers(self, labels: Sequence[str]) -> np.ndarray:
        try:
            return np.fromiter(map(self._numbers.__getitem__, labels), np.int32, len(labels))
        except KeyError:
            return np.array([self.number(str(label)) for label in labels], np.int32)

    def number(self, label: str) -> int:
        if label not in self._numbers:
            if len(self.names) == MAX_LABELS:
                raise InputError(f"more than {MAX_LABELS} different labels; a label names a class, not a detection")
            words = set(re.findall(r"[a-z]+", label.lower()))
            hollow = HOLLOW if words & _CONTAINERS else -2 * HOLLOW if words & _SOLIDS else 0.0
            key = zlib.crc32(label.encode(errors="replace"))
            self.words[len(self.names)] = key, bool(words & _HANDS) and not hollow, hollow
            self._numbers[label] = len(self.names)
            self.names.append(str(label))
        return self._numbers[label]
