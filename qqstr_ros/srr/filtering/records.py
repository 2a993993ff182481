"""The records that filtering writes."""

from typing import Annotated

import numpy as np

from qqstr_ros.scene.records import Vector2, Vector3
from qqstr_ros.srr.places import Placed

MODES = 3  # of motion: at rest, steady, agile
HISTORY = 40
# A constant-velocity Kalman filter on one axis: position, velocity and their covariance.
FILTER = 5
X, V, XX, XV, VV = range(FILTER)


class Motion(Placed):
    """How a track moves in the picture."""

    moving: bool
    mode: Annotated[np.ndarray, ("f8", MODES)]
    filters: Annotated[np.ndarray, ("f8", (MODES, 2, FILTER))]
    shift: Vector2  # by which the camera has moved it in this frame
    newest: int
    samples: int
    history: Annotated[np.ndarray, ("f8", (HISTORY, 6))]  # a ring of time, centre, size and height above the support


class Extent:
    """Its size, as held through cuts and noise."""

    mean_size: Vector2  # filtered; `size` follows an exact detector more closely
    usual_size: Vector2  # over the last second or so
    size_variance: Vector2
    scale_variance: float  # of the logarithm of both sizes
    whole: Annotated[np.ndarray, ("u1", 2)]  # by axis: both edges have been seen clear
    odd_time: Vector2  # how long its detected size has differed for no known reason
    odd_size: Vector2
    cover: Annotated[np.ndarray, ("f8", (2, 2))]
    cut: Annotated[np.ndarray, ("f8", (2, 2))]  # how much of each end was missing when it was last seen
    shrinking: Vector2  # share of its size that its detected box lately lost in a frame
    size_step: Vector2
    noise: float
    has_unseen_occluder: bool  # something undetected was cutting it


class Solid:
    """Its place in 3D. Without `has_depth`, only the changes of its depth count."""

    has_depth: bool
    altitude: float  # metres above the support, as last measured; infinite if no support is known
    extent: Vector3
    bias: Vector2  # from the box's centre to the projection of its 3D centre
    has_bounds: bool
    front: float  # metres along the ground from its centre, to the nearest of its surface in view
    back: float  # and to the farthest
    base_height: float  # metres above the support; 0 if its base is hidden
    top_height: float
    farthest: float  # metres of depth from its centre to the farthest of its surface in view


class LastView:
    """How it has been seen."""

    hits: int
    misses: int  # frames in a row
    last_seen: float
    mostly_seen: float  # when more than half of it last showed
    seen_center: Vector2  # its amodal box when last seen
    seen_size: Vector2
    visible_center: Vector2  # the box that was detected then
    visible_size: Vector2
    miss_rate: float
    found: float  # when it was last seen again after any miss
    returned: float  # when it was last seen again after being hidden
    doubt: float  # while it is seen: probability that this is a ghost and its beam still holds
    backdrop: float  # evidence that it is scenery
    scenery: bool
    attached: bool  # as all its detections were
