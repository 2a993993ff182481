"""Numbers for labels, and what a label's words hint at."""

import re
import zlib
from collections.abc import Sequence

import numpy as np

from qqstr_ros.scene.checks import as_labels
from qqstr_ros.scene.errors import InputError
from qqstr_ros.scene.limits import MAX_LABELS
from qqstr_ros.scene.records import dtype_of
from qqstr_ros.srr.association.looks import HOLLOW
from qqstr_ros.srr.association.records import Label
from qqstr_ros.srr.records import COVER

_GENERIC = re.compile(r"((.*\W)?(object|thing|item|unknown|none))?[\W\d]*")
_HANDS = re.compile(r"\b(hand|gripper|glove)s?\b")
_CONTAINERS = re.compile(
    r"\b(backpack|bag|basket|bin|bowl|box|bucket|carton|case|cone|container|crate|cup|drawer|glass|handbag|jar|lid"
    r"|mug|pan|pot|suitcase|tote|tray|tub|tumbler|vase)s?\b"
)
_SOLIDS = re.compile(
    r"\b(ball|barrier|bench|block|board|book|chair|couch|cube|curtain|desk|diningtable|laptop|monitor|occluder|panel|pedestrian"
    r"|person|pillar|pole|screen|sofa|sphere|table|tv|wall)s?\b"
)


class Vocabulary:
    def __init__(self) -> None:
        self.names: list[str] = []
        self.words = np.zeros(MAX_LABELS, dtype_of(Label))
        self._numbers: dict[str, int] = {}
        self.number("")
        # At records.COVER. A detector's own "cover" gets another number.
        self.names.append("cover")
        self.words[COVER] = 0, False, False, 0.0

    def numbers(self, labels: Sequence[str]) -> np.ndarray:
        try:
            return np.fromiter(map(self._numbers.__getitem__, labels), np.int32, len(labels))
        except (KeyError, TypeError):
            return np.array([self.number(label) for label in as_labels(labels)], np.int32)

    def number(self, label: str) -> int:
        if label not in self._numbers:
            if len(self.names) == MAX_LABELS:
                raise InputError(f"more than {MAX_LABELS} different labels; a label names a class, not a detection")
            text = label.lower().replace("_", " ")
            hollow = HOLLOW if _CONTAINERS.search(text) else -2 * HOLLOW if _SOLIDS.search(text) else 0.0
            hand, generic = bool(_HANDS.search(text)) and not hollow, bool(_GENERIC.fullmatch(text))
            self.words[len(self.names)] = zlib.crc32(label.encode(errors="replace")), hand, generic, hollow
            self._numbers[label] = len(self.names)
            self.names.append(str(label))
        return self._numbers[label]
