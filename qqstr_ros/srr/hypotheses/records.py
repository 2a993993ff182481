"""The records that the hypotheses write."""

from typing import Annotated

import numpy as np

from qqstr_ros.scene.records import Vector2, Vector3, Vector4
from qqstr_ros.srr.places import Placed

CANDIDATES = 4  # containers weighed in one review; the nearest are taken


class Relations:
    """What holds a track, and what it holds."""

    holder: int
    grip: float  # evidence that the holder holds it while it is visible
    held_since: float
    toucher: int  # the id of a hand that overlapped it when it was last seen, or 0
    grasped: bool  # that hand has paused on it
    gripper: int  # the id of a gripper from tf that holds it, or 0
    told_grip: bool  # the robot has said so
    grip_offset: Vector3  # from that gripper, metres in the fixed frame
    handled: float  # when a hand last held it
    loaded: float  # when something was last believed to be in it
    busy: float  # when it last held a visible object
    busy_with: int  # that object's id


class Beam:
    """The state of a track's hypotheses as a whole."""

    hypotheses: int
    gone: float  # probability that none of its hypotheses holds
    reviewed: float
    review_key: int
    watched: bool  # its places have all been in the picture, with no gap in the stream
    sheltered: bool  # it has had somewhere to hide
    emptied: int  # frames in a row in which its places were measured to be empty
    emptied_at: float  # the first of them


class Hypothesis(Placed):
    """One place in which an unseen track may be."""

    weight: float
    container: int  # NOBODY for an object that stands or moves on its own
    occluder: int
    branch: int
    origin: int
    since: float
    shown: float  # share of it that should be visible
    empty: float  # 0 to 1: how plainly the depth map or the backdrop shows nothing there
    exposed: float  # frames in which it should have been detected
    overlooked: bool  # it is in front of whatever overlaps it, and the detector has missed it
    shows: bool  # the depth map has a surface just where the object's own would be
    roofed: float  # share of the last frames in which the depth map had a surface straight above it
    departed: bool  # it moved out of the picture, rather than the camera away from it
    falling: bool
    lowered: bool  # it was put there, and so not through a roof
    sliding: bool  # it keeps its height above the support, rather than its distance
    drag: float  # 1/s
    acceleration: Vector2
    travel: float  # since it last branched into a stop
    carried: bool  # it has begun to move with the container
    dropped: bool  # it went in through the top
    armed: bool  # the container has rested, and may now be lifted off it
    logit: float  # the prior that it was given
    rested: float  # seconds for which the container has stood over it
    pivot: Vector2  # the point of the container's box that it follows, 0 to 1
    offset: Vector2  # from that point, in units of the container's scale
    relative_size: Vector2
    depth_offset: float
    fall: float  # still to go to the container's floor
    fall_speed: float
    rest_width: float  # the container's, when it last stood still
    lifted: float  # while that is in doubt, the probability that the container is being lifted off it; else 0
    left_branch: int  # the hypothesis that it is
    entry: Vector4  # the container's x, y, w, h when `offset` was measured
    opening: float  # if dropped, how deep the container's top is in the picture, in its widths
    dipped: bool  # the hand has gone down into or behind something
    lowest: Vector2
    lowest_odds: float
    rest: Vector2  # where it was when the container last stood still


class Review:
    """An unseen track whose possible containers are to be weighed."""

    track: int
    count: int
    candidates: Annotated[np.ndarray, ("i4", CANDIDATES)]
    vanished: float
    center: Vector2
    size: Vector2
