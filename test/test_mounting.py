"""The camera on a robot: turned, in changing light, with a tf that drifts, and with a gripper."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from qqstr_ros import Camera, Detections, Frame, Parameters, Pipeline
from qqstr_ros.evaluation.permanence import compare, tracks_table
from qqstr_ros.scene.detection_rows import take
from qqstr_ros.sim.scenes import make_scene


def run(frames, detector="depth"):
    pipeline = Pipeline(Parameters(detector={"detector": detector, "outlines": False}, pose={"hands": 0}))
    return [pipeline.update(frame) for frame in frames]


def assert_followed(scene, history):
    rows = compare(scene.truth, tracks_table(history))
    assert rows.loc[rows["state"] != "visible", "in_box"].mean() > 0.8
    assert not [event.explanation for tracks in history for event in tracks.events if event.kind == "violation"]


@pytest.fixture(scope="module")
def game():
    scene = make_scene("shell_game", 2, (320, 240), 15)
    return scene, list(scene.frames(masks=False))


@pytest.mark.parametrize("quarters", [1, 2, pytest.param(3, marks=pytest.mark.slow)])
def test_a_camera_on_its_side_or_head_follows_the_ball(game, quarters):
    scene, roll = game[0], np.eye(4)
    roll[:3, :3], k = Rotation.from_euler("z", 90 * quarters, degrees=True).as_matrix(), scene.camera
    camera = Camera(k.height, k.width, k.fy, k.fx, k.cy, k.cx) if quarters % 2 else k
    scene = replace(scene, view=scene.view @ roll, camera=camera)
    assert_followed(scene, run(scene.frames(masks=False)))


def test_night_mode_while_the_ball_is_hidden_loses_nothing_and_raises_no_alarm():
    scene = make_scene("shell_game", 0, (320, 240), 15)
    frames = list(scene.frames(masks=False))

    def grey(frame):
        return replace(frame, color=cv2.cvtColor(cv2.cvtColor(frame.color, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR))

    history = run(frame if frame.number < len(frames) / 2 else grey(frame) for frame in frames)
    assert_followed(scene, history)
    assert max(it.id.max() for it in history) <= max(it.id.max() for it in run(frames)) + 1


def test_cups_that_give_no_depth_are_followed(game):
    scene, frames = game
    cups = [body.id for body in scene.bodies if body.label == "cup"]
    holes = (np.isin(frame.mask, cups) for frame in scene.frames())
    assert_followed(scene, run(replace(it, depth=it.depth * ~hole) for it, hole in zip(frames, holes, strict=True)))


@pytest.mark.parametrize("slip", [lambda time: 0.02 * time, lambda time: 0.3 * (time > 3)], ids=["drift", "jump"])
def test_positions_are_in_the_fixed_frame_as_tf_has_it(game, slip):
    scene, frames = game
    poses = [view + np.pad([[slip(it.time)]], ((0, 3), (3, 0))) for view, it in zip(scene.views, frames, strict=True)]
    steady = run(replace(it, pose=view, fixed_frame="odom") for it, view in zip(frames, scene.views, strict=True))
    slipped = run(replace(it, pose=pose, fixed_frame="odom") for it, pose in zip(frames, poses, strict=True))
    for first, second, frame in list(zip(steady, slipped, frames, strict=True))[::10]:
        assert second.id.tolist() == first.id.tolist()
        errors = second.rows["position"] - first.rows["position"] - (slip(frame.time), 0, 0)
        assert abs(errors[(first.state == "visible") & (first.parent < 0) & (second.parent < 0)]).max(initial=0) < 0.015
        ball = first.state == "contained"
        assert second.parent[ball].tolist() == first.parent[ball].tolist()
        assert abs(errors[ball]).max(initial=0) < 0.06  # within its cup


def test_a_gripper_and_what_it_holds_follow_tf_out_of_view():
    camera = Camera.typical(640, 480)

    def moment(number):
        time, pose = number / 15, np.eye(4)
        pose[:3, :3] = Rotation.from_euler("y", np.interp(time, [4, 5], [0, -90]), degrees=True).as_matrix()
        gripper = np.array([np.interp(time, [0, 1.5, 2, 3, 6, 8], [-0.3, 0, 0, 0.15, 0.15, 1.15]), 0, 1])
        block = np.array([[max(gripper[0], 0), 0.02, 1]]) @ pose[:3, :3]
        found = Detections(np.r_[camera.project(block)[0] - 15, 30, 30][None], labels=["block"])
        found.centers, found.extents = block, np.full((1, 3), 0.05)
        found = take(found, np.array([block[0, 2] > 0.1 and 0 < found.boxes[0, 0] < 610]))
        grippers = gripper[None] @ pose[:3, :3]
        return Frame(number + 1, time, camera, detections=found, pose=pose, grippers=grippers, fixed_frame="odom")

    last = run(map(moment, range(135)), "external")[-1]
    assert sorted(last.label) == ["block", "gripper"]
    assert last.rows["position"] == pytest.approx(np.array([[1.15, 0, 1]] * 2), abs=0.05)
