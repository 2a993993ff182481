"""What the settings say about a detector's classes."""

from dataclasses import replace

import numpy as np

from qqstr_ros.scene.detection_rows import take
from qqstr_ros.scene.detections import Detections, Flag
from qqstr_ros.scene.parameters.perception import DetectorParameters

FURNITURE = frozenset(
    {"dining table", "diningtable", "bench", "bed", "couch", "sofa", "desk", "table"}
)  # things lie on these


class Classes:
    """Names numeric labels, flags containers and drops what is ignored. Letter case does not matter."""

    def __init__(self, parameters: DetectorParameters) -> None:
        self._names = {str(number): name for number, name in enumerate(parameters.classes)}
        self._containers = {name.casefold() for name in parameters.containers}
        self._ignored = {name.casefold() for name in parameters.ignore}
        self._idle = not (self._names or self._containers or self._ignored)

    def apply(self, detections: Detections) -> Detections:
        if self._idle or detections.labels is None:
            return detections
        labels = [self._names.get(label, label) for label in detections.labels]
        flags = np.array([Flag.CONTAINER * (label.casefold() in self._containers) for label in labels], np.uint8)
        if detections.flags is not None:
            flags |= detections.flags
        wanted = np.array([label.casefold() not in self._ignored for label in labels], bool)
        return take(replace(detections, labels=labels, flags=flags), wanted)
