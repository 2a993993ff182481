"""Outlines for the boxes of a detector that gives none."""

from dataclasses import replace

import numpy as np

from qqstr_ros.perception.regions import detections_of
from qqstr_ros.perception.segmenter.keyframe import Keyframe, best_fitting
from qqstr_ros.perception.segmenter.objects import MOST_OBJECTS
from qqstr_ros.perception.segmenter.outlines import Drawn, Instance, Outlines
from qqstr_ros.scene.detection_rows import overlaps
from qqstr_ros.scene.detections import Detections

_FITS = 0.6  # overlap of a box with that of its outline


def outlined(keyframe: Keyframe) -> Drawn:
    """The smallest first: a large box, such as a table's, takes in what lies on it."""
    boxes = keyframe.request.boxes[
        np.isfinite(keyframe.request.boxes).all(axis=1) & (keyframe.request.boxes[:, 2:].min(axis=1) > 0)
    ]
    boxes = boxes[boxes[:, 2:].prod(axis=1).argsort()[-MOST_OBJECTS:]].clip(-1e4, 1e4) / keyframe.view.step
    drawn: Drawn = []
    for box, readings in zip(boxes, keyframe.whole.in_boxes(boxes), strict=True):
        drawn.append((Instance(next(keyframe.numbers), shown_from=np.inf), best_fitting(readings, box)[1].mask))
    return drawn


def with_outlines(found: Detections, outlines: Outlines) -> Detections:
    """The boxes stay as the detector gave them. One that no outline fits has an empty patch."""
    boxes = np.nan_to_num(found.boxes).clip(-1e6, 1e6) / outlines.view.step
    shared = np.c_[np.full(len(found), _FITS), overlaps(boxes, outlines.boxes())]
    owners = shared.argmax(axis=1)
    table = np.zeros((len(outlines.templates) + 1, 4))
    table[owners] = boxes
    patches = detections_of(outlines.owners, owners, table, outlines.view).patches
    assert patches is not None
    patches["owner"][owners == 0] = 0
    return replace(found, patches=patches)
