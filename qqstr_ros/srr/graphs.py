"""The result of SRR: every object, with the weighted hypotheses about where it is.

One choice of a hypothesis for each object is one relation graph.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from qqstr_ros.scene.detections import Detections

NODE = np.dtype([("id", "i4"), ("label", "i4"), ("last_seen", "f8")], align=True)
EDGE = np.dtype([("id", "i4"), ("parent", "i4"), ("probability", "f8"), ("box", "f8", 4)], align=True)


@dataclass(slots=True)
class RelationGraphs:
    number: int  # the frame's, from 1
    stamp: float  # seconds
    nodes: np.ndarray  # of NODE, in order of id
    edges: np.ndarray  # of EDGE; a node's edges are adjacent, the likeliest first
    vocabulary: Sequence[str]
    evidence: Detections
