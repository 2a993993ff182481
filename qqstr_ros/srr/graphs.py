"""The result of SRR: every object, with the weighted hypotheses about where it is.

One choice of an edge for each node is one relation graph.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from qqstr_ros.scene.detections import Detections
from qqstr_ros.scene.surprises import Surprise


class Relation(IntEnum):
    """What an edge's parent does to its object."""

    NONE = 0
    OCCLUDES = 1  # the parent may be unknown
    CONTAINS = 2


NODE = np.dtype(
    [
        ("id", "i4"),
        ("label", "i4"),  # index into RelationGraphs.vocabulary
        ("detection", "i4"),  # its row in RelationGraphs.evidence, or -1 if it was not detected in this frame
        ("edges", "i4"),  # how many it has
        ("same_as", "i4"),  # on its last frame, the id of the object that it turned out to be; else 0
        ("flags", "u1"),
        ("scenery", "?"),
        ("new", "?"),  # its first frame
        ("lost", "?"),  # its last frame
        ("existence", "f8"),  # probability that it is no ghost
        ("presence", "f8"),  # probability that it is in one of its edges' places at all
        ("last_seen", "f8"),  # seconds
        ("flicker", "f8"),  # tracks that came to nothing near it in the last ten seconds
        ("shift", "f8", 2),  # pixels by which the camera has moved it in this frame
        ("noise", "f8"),  # of its detected edges, as a share of its size
        ("extent", "f8", 3),  # metres, along the optical axes; NaN without depth
    ],
    align=True,
)

EDGE = np.dtype(
    [
        ("id", "i4"),
        ("parent", "i4"),  # id, or NO_PARENT
        ("branch", "i4"),  # names this line of belief from frame to frame; 0 while it is seen
        ("origin", "i4"),  # the branch that it split from, or 0
        ("relation", "u1"),
        ("in_view", "?"),  # any part of its box lies in the picture
        ("moving", "?"),
        ("probability", "f8"),  # a node's edges sum to one
        ("since", "f8"),  # when the object came into this place, seconds
        ("box", "f8", 4),  # amodal x, y, w, h in pixels, not clipped
        ("sigma", "f8", 2),  # standard deviation of the box's centre, pixels
        ("velocity", "f8", 2),  # pixels a second, less the camera's motion
        ("position", "f8", 3),  # centre in the fixed frame, metres; NaN without depth
        ("entry", "f8", 4),  # the container's box when the object took its place in it; zeros until it is carried
        ("opening", "f8"),  # if it was dropped in, how deep the container's top is in the picture, in its widths
    ],
    align=True,
)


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
