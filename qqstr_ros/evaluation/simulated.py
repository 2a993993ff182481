"""Runs a tracker on a simulated scene's boxes, and scores it."""

import pandas as pd

from qqstr_ros.evaluation.permanence import score_target, tracks_table
from qqstr_ros.scene.parameters import Parameters
from qqstr_ros.sim.scene import Scene
from qqstr_ros.tracker import Tracker


def track_scene(scene: Scene, detector: str, parameters: Parameters | None = None) -> pd.DataFrame:
    tracker = Tracker(scene.camera.size, parameters)
    frames = enumerate(scene.detections(detector))
    return tracks_table(tracker.update(detections, index / scene.fps) for index, detections in frames)


def score_scene(scene: Scene, detector: str, parameters: Parameters | None = None) -> dict[str, float]:
    return score_target(scene.truth, track_scene(scene, detector, parameters), pad=float(scene.cater))
