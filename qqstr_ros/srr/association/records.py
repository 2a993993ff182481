"""The records that association writes."""

from typing import Annotated

import numpy as np

from qqstr_ros.scene.detections import APPEARANCE_SIZE
from qqstr_ros.scene.records import Byte, Vector3
from qqstr_ros.srr.places import Boxed

LABEL_VOTES = 3


class Identity:
    """Who a track is."""

    id: int  # 0 until it is confirmed
    same_as: int
    instance: int  # the detector's own number for it, when it was last seen, or 0
    detection: int
    flags: Byte
    named: bool  # its label tells it from other kinds of object
    label: int
    labels: Annotated[np.ndarray, ("i4", LABEL_VOTES)]
    votes: Annotated[np.ndarray, ("f8", LABEL_VOTES)]
    hand_share: float  # share of its detections that called it a hand
    container_odds: float  # log-odds shift for holding objects
    strange_frames: int  # in a row, in which it did not look like itself
    looks: float  # weight of the views behind `appearance`
    appearance: Annotated[np.ndarray, ("f4", APPEARANCE_SIZE)]


class Lot:
    """A track in the auction of this frame."""

    price: float
    bidder: int
    twin: int  # an object that it may have been swapped with in this frame
    twin_odds: float


class Extra:
    """The optional evidence for one detection, in the caller's order."""

    flags: Byte
    instance: int
    center: Vector3
    extent: Vector3
    bounds: Annotated[np.ndarray, "5f8"]  # a track's front, back, base_height, top_height and farthest, or NaN
    appearance: Annotated[np.ndarray, ("f4", APPEARANCE_SIZE)]


class Label:
    """What a label hints at."""

    key: Annotated[int, "u4"]
    hand: bool
    generic: bool
    container_odds: Annotated[float, "f4"]


class Detection(Boxed):
    """One detection of this frame."""

    row: int  # in the caller's order
    label: int
    instance: int
    owner: int
    flags: Byte
    scenery: bool
    container_odds: bool
    attached: bool  # it may be a piece of a larger detection that it touches
    score: float
    cover: Annotated[
        np.ndarray, ("f8", (2, 2))
    ]  # by axis, then low and high edge: how much of the strip beyond it is hidden
    blocked: Annotated[np.ndarray, ("u1", (2, 2))]  # by the picture's border, or by a nearer surface
    clear: Annotated[np.ndarray, ("u1", (2, 2))]  # the depth map shows the support or something farther beyond it
    double: float  # IoU with a better detection
    part: float  # share of it that lies within one larger detection of its label
    crowding: float  # IoU with any other detection
    first_pair: int
    pairs: int
    won: int  # the pair, or NOBODY


class Pair:
    """A detection that may be of a track."""

    track: int
    hypothesis: int
    gain: float
