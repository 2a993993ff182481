"""The records that existence writes."""

from typing import Annotated

import numpy as np

from qqstr_ros.scene.records import Vector2

FOOTPRINT = 5  # samples across a box
FLICKER_CELLS = 12  # across the picture


class Existence:
    """Whether a track is real, and how it came."""

    evidence: float  # that it is no ghost
    born: float
    new: bool
    lost: bool
    inferred: bool  # no detector reports it
    from_border: bool
    gone_time: float
    appeared: float  # when it was first seen, or seen again after an absence
    views: int  # frames since then
    entry_center: Vector2  # the box that was detected then
    entry_size: Vector2
    entry_covered: bool  # an occluder was beside it
    left_at: float  # when it was last seen before that
    footprint: Annotated[
        np.ndarray, ("f4", FOOTPRINT**2)
    ]  # metres from its centre's depth; NaN where a sample tells nothing
    footprint_samples: int
