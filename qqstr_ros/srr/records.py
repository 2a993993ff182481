"""The reasoner's memory, as records that kernels change in place. Each folder declares the part that it owns.

Lengths are pixels and times are seconds since the first frame. A track is named by its slot in the array of tracks,
and its hypotheses lie in the same row of the array of beams.
"""

from typing import Annotated

import numpy as np

from qqstr_ros.scene.records import Vector2, Vector3, Vector4
from qqstr_ros.srr.association.records import Identity, Lot
from qqstr_ros.srr.existence.records import FLICKER_CELLS, Existence
from qqstr_ros.srr.filtering.records import Extent, LastView, Motion, Solid
from qqstr_ros.srr.hypotheses.records import Beam, Relations

NOBODY = -1
BLANK = -1  # the last slot is never used, and new tracks start as a copy of it
COVER = 1  # the label of an occluder that only the depth map shows
MISSING = 0.9  # the probability past which a track counts as being in none of its places
LONGEST_GAP = 0.35  # seconds between frames, past which anything may have happened


class Track(Existence, Beam, Relations, Lot, LastView, Solid, Extent, Motion, Identity):
    """One object."""


class World:
    """The frame, the camera, and what has been learned of the detector and the scene."""

    frames: int
    tracks: int  # how many slots at the start of `order` are in use
    detections: int
    reviews: int
    capacity: int
    last_id: int
    last_branch: int
    dropped: Annotated[np.ndarray, ("i4", 5)]  # this frame's bad boxes, by detections.DROP_REASONS
    has_extras: bool
    has_appearance: bool
    has_shapes: bool  # perception can show that a place is empty
    learned: bool  # reviews wait for the relation predictor
    time: float
    dt: float
    period: float  # the usual dt
    picture: Vector2
    focal: Vector2
    principal: Vector2
    pose: Annotated[np.ndarray, ("f8", (3, 4))]
    change: Annotated[np.ndarray, ("f8", (3, 4))]  # of the view since the last frame, as camera_motion takes it
    jolted: float  # seconds for which the boxes alone have shown the camera turning
    zoom: float  # 0 if the view has not changed
    support: Vector4  # its product with (x, y, z, 1) is the height; zeros if unknown
    down: Vector3  # gravity's direction in the optical frame
    noise: float  # of an edge, as a share of the box's size
    depth_noise: float  # of 1/z, in 1/m
    flicker: Annotated[
        np.ndarray, ("f8", (FLICKER_CELLS, FLICKER_CELLS))
    ]  # recent tracks that came to nothing, over flicker_scale
    flicker_scale: float
    miss_rate: float
    flip_rate: float  # of labels
    top_score: float
    cutting: float  # share of deeply covered objects whose box is cut
    amodal: bool  # the detector boxes whole objects, covered parts included
    births: float  # new objects a second
    birth_rate: float  # the same, less the odd arrival that any scene has
