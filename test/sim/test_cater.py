import json

import numpy as np
import pandas as pd
import pytest

from qqstr_ros.scene.camera import transform
from qqstr_ros.sim.body import look_at
from qqstr_ros.sim.cater import CAMERA, cater


def test_the_snitch_is_hidden_about_as_often_as_in_the_data_set():
    shares = pd.concat(cater(seed).truth.query("id == 1") for seed in range(30))["state"].value_counts(normalize=True)
    assert shares["visible"] == pytest.approx(0.64, abs=0.1)
    assert shares["contained"] + shares["carried"] == pytest.approx(0.33, abs=0.1)
    assert 0 < shares["occluded"] < 0.07


def test_perfect_perception_is_the_amodal_boxes_less_the_hidden_ones():
    scene = cater(2)
    visible = scene.truth[scene.truth["state"] == "visible"]
    assert len(visible) < len(scene.truth)
    for seen, (_, rows) in zip(scene.detections("exact"), visible.groupby("frame"), strict=True):
        assert sorted(seen.boxes.tolist()) == sorted(rows[["x", "y", "w", "h"]].to_numpy().tolist())


def test_the_camera_reproduces_a_real_scene_files_pixels(shared):
    objects = json.loads((shared / "data/cater/CATER_new_005780.json").read_text())["objects"]
    view = look_at((7.462, -6.334, 5.807), (0, 0, 0))
    pixels = CAMERA.project(transform(np.linalg.inv(view), np.array([thing["3d_coords"] for thing in objects])))
    assert pixels == pytest.approx(np.array([thing["pixel_coords"][:2] for thing in objects]), abs=1.5)
