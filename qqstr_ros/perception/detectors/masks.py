"""Detections from the instance masks that came with a frame."""

import numpy as np

from qqstr_ros.perception.regions import measure
from qqstr_ros.scene.detections import Detections
from qqstr_ros.scene.frame import Frame
from qqstr_ros.scene.patches import cut_patches

_MOST_VALUES = 1 << 16


def detect_masks(mask: np.ndarray, frame: Frame) -> Detections:
    """A detection for each value but 0, from left to right, so that the values chosen make no difference."""
    if mask.min() < 0 or mask.max() >= _MOST_VALUES:
        mask = np.where(mask == 0, 0, np.unique(mask, return_inverse=True)[1].reshape(mask.shape) + 1)
    regions = np.ascontiguousarray(mask, np.int32)
    boxes, areas = measure(regions, int(regions.max()) + 1)
    numbers = np.flatnonzero(areas)
    numbers = numbers[np.lexsort(boxes[numbers].T[::-1])]
    boxes = boxes[numbers]
    patches = cut_patches(regions, numbers, boxes, frame.color, frame.depth)
    backdrop = mask[1::2, 1::2] == 0 if frame.depth is None and min(mask.shape) > 1 else None
    return Detections(boxes.astype(float), np.ones(len(boxes)), patches=patches, backdrop=backdrop)
