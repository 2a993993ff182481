"""What the tracker is told of its objects, by the robot and in words."""

from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np


class Telling(IntEnum):
    GRASPED = 1
    RELEASED = 2
    INSIDE = 3
    NAMED = 4
    FORGET = 5
    WIPE = 6


@dataclass(frozen=True, slots=True)
class Fact:
    kind: Telling
    id: int = 0
    container: int = 0
    gripper: int = 0  # its row in Detections.grippers


class Embedding(NamedTuple):
    """Of an object's view, or of words. The product of the two is the log-odds that the words describe the object."""

    model: str
    vector: np.ndarray


@dataclass(frozen=True, slots=True)
class Description:
    """What perception knows of a track in words."""

    id: int
    name: str = ""
    embedding: Embedding | None = None
