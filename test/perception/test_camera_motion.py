import cv2
import numpy as np
import pytest
from perception.drawn import CAMERA, RED, backdrop, frames_of, perceive, picture

from qqstr_ros import Detections, Frame
from qqstr_ros.scene.camera import transform

POINTS = np.array([[-0.3, 0.1, 1.5], [0.0, 0.0, 1.2], [0.35, -0.1, 1.8]])


def test_a_pan_is_a_homography():
    wide = backdrop(400, 260)
    run = perceive(frames_of([wide[2 * step :, 7 * step :][:240, :320].copy() for step in range(6)]), detector="motion")
    for found in run[1:]:
        moved = cv2.perspectiveTransform(np.array([[[160.0, 120.0]]]), found.motion)
        assert moved.ravel() == pytest.approx([153, 118], abs=0.3)
        assert len(found) == 0


def test_a_large_thing_that_moves_is_not_the_cameras_motion():
    patterned = backdrop(140, 200, contrast=60)
    pictures = [picture() for _ in range(8)]
    for step, color in enumerate(pictures):
        color[20:220, 10 + 8 * step :][:, :140] = patterned
    assert all(found.motion is None for found in perceive(frames_of(pictures), detector="motion"))


def seen_from(pose, reported, number):
    centers = CAMERA.project(transform(np.linalg.inv(pose), POINTS))
    return Frame(
        number, number / 30, CAMERA, detections=Detections(np.c_[centers - 10, np.full((3, 2), 20)]), pose=reported
    )


def turned(degrees, sideways=0.0):
    pose = np.eye(4)
    pose[:3, :3], pose[0, 3] = cv2.Rodrigues(np.radians([0, degrees, 0]))[0], sideways
    return pose


def test_a_jump_of_the_fixed_frame_leaves_the_pose_continuous():
    poses = [turned(0.2 * step) for step in range(10)]
    frames = [seen_from(pose, turned(10, 0.4) @ pose if step > 4 else pose, step) for step, pose in enumerate(poses)]
    assert np.array([found.pose for found in perceive(frames)]) == pytest.approx(np.array(poses), abs=1e-6)


def test_a_sudden_turn_of_the_camera_is_no_jump():
    poses = [turned(degrees) for degrees in (0, 0, 0, 5, 10, 15, 15, 15)]
    run = perceive([seen_from(pose, pose, step) for step, pose in enumerate(poses)])
    assert np.array([found.pose for found in run]) == pytest.approx(np.array(poses))


def test_a_given_pose_takes_the_place_of_the_homography():
    frames = frames_of(
        [np.roll(picture(((50, 50, 30, 30), RED), behind=backdrop()), 5 * step, axis=1) for step in range(3)]
    )
    for step, frame in enumerate(frames):
        frame.pose = turned(-step)
    assert perceive(frames, detector="motion")[-1].motion is None
