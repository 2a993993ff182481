"""The result of SRR: every object, with the weighted hypotheses about where it is.

One choice of an edge for each node is one relation graph.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from qqstr_ros.scene.detections import Detections
from qqstr_ros.scene.records import Byte, Vector2, Vector3, Vector4, dtype_of
from qqstr_ros.scene.surprises import Surprise


class Relation(IntEnum):
    """What an edge's parent does to its object."""

    NONE = 0
    OCCLUDES = 1  # the parent may be unknown
    CONTAINS = 2


class Node:
    id: int
    label: int  # index into RelationGraphs.vocabulary
    detection: int  # its row in RelationGraphs.evidence, or -1 if it was not detected in this frame
    edges: int  # how many it has
    same_as: int  # on its last frame, the id of the object that it turned out to be; else 0
    flags: Byte
    scenery: bool
    is_new: bool  # its first frame
    lost: bool  # its last frame
    existence: float  # probability that it is no ghost
    presence: float  # probability that it is in one of its edges' places at all
    last_seen: float  # seconds
    flicker: float  # tracks that came to nothing near it in the last ten seconds
    shift: Vector2  # pixels by which the camera has moved it in this frame
    noise: float  # of its detected edges, as a share of its size
    extent: Vector3  # metres, along the optical axes; NaN without depth


NODE = dtype_of(Node)


class Edge:
    id: int
    parent: int  # id, or NO_PARENT
    branch: int  # names this line of belief from frame to frame; 0 while it is seen
    origin: int  # the branch that it split from, or 0
    relation: Byte
    in_view: bool  # any part of its box lies in the picture
    moving: bool
    probability: float  # a node's edges sum to one
    since: float  # when the object came into this place, seconds
    box: Vector4  # amodal x, y, w, h in pixels, not clipped
    sigma: Vector2  # standard deviation of the box's centre, pixels
    velocity: Vector2  # pixels a second, less the camera's motion
    position: Vector3  # centre in the fixed frame, metres; NaN without depth
    entry: Vector4  # the container's box when the object took its place in it; zeros until it is carried
    opening: float  # if it was dropped in, how deep the container's top is in the picture, in its widths


EDGE = dtype_of(Edge)


@dataclass(slots=True)
class RelationGraphs:
    number: int  # the frame's, from 1
    stamp: float  # seconds
    start: float  # the first frame's stamp
    nodes: np.ndarray  # of NODE, in order of id
    edges: np.ndarray  # of EDGE, in the nodes' order; a node's first edge is the one that its contents follow
    vocabulary: Sequence[str]
    evidence: Detections
    surprises: Sequence[Surprise] = ()
