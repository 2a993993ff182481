"""Small drawn scenes for the perception tests."""

from dataclasses import replace

import cv2
import numpy as np

from qqstr_ros import Camera, Frame
from qqstr_ros.perception.stage import Perception
from qqstr_ros.scene.detection_rows import overlaps
from qqstr_ros.scene.detections import Flag
from qqstr_ros.scene.parameters.perception import DetectorParameters

CAMERA = Camera.typical(320, 240)
RED, GREEN, BLUE, YELLOW = (40, 40, 210), (60, 190, 50), (210, 90, 30), (30, 220, 230)


def backdrop(width=320, height=240, contrast=25):
    blotches = np.random.default_rng(1).normal(0, contrast, (height // 10, width // 10))
    grey = (140 + cv2.resize(blotches, (width, height), interpolation=cv2.INTER_CUBIC)).clip(0, 255)
    return cv2.cvtColor(grey.astype(np.uint8), cv2.COLOR_GRAY2BGR)


def picture(*things, behind=None):
    """Each thing is a box and a colour; later ones lie in front."""
    color = backdrop(contrast=8) if behind is None else behind.copy()
    for box, paint in things:
        cv2.rectangle(color, [int(value) for value in box], paint, -1)
    return color


def frames_of(pictures, fps=30):
    return [Frame(index + 1, index / fps, CAMERA, color) for index, color in enumerate(pictures)]


def perceive(frames, **settings):
    """With no model, unless the settings ask for one."""
    frames = list(frames)
    bare = frames[0].depth is not None and frames[0].mask is None and frames[0].detections is None
    perception = Perception(
        DetectorParameters(**{"detector": "depth" if bare else "auto", "outlines": False} | settings)
    )
    return [perception.update(frame) for frame in frames]


def best_overlap(found, box):
    return overlaps(np.array([box], float), found.boxes).max(initial=0)


def target_boxes(found):
    return found.boxes[:0] if found.flags is None else found.boxes[found.flags & Flag.TARGET > 0]


def without_poses(frames):
    return [replace(frame, pose=None) for frame in frames]
