from functools import cache
from itertools import islice

import numpy as np
import pytest
from perception.drawn import perceive, without_poses

from qqstr_ros import Camera, Frame
from qqstr_ros.scene.camera import transform
from qqstr_ros.scene.detection_rows import overlaps
from qqstr_ros.scene.detections import Flag
from qqstr_ros.scene.tracks import Role
from qqstr_ros.sim.scenes import make_scene


@cache
def watched(story):
    scene = make_scene(story, 5, (424, 240), 10)
    frames = list(islice(scene.frames(masks=False, noise=True), 70))
    hands = sorted({body.id for body in scene.bodies if body.role == Role.AGENT and body.id})
    return scene, hands, perceive(frames)


@pytest.mark.parametrize("story", ["shell_game", "put_in_box", "cartons"])
def test_each_object_is_one_detection_also_in_a_hand(story):
    scene, hands, run = watched(story)
    matches, extras = [], []
    for found, sights in zip(run, scene.sights, strict=False):
        clear = [number for number in np.flatnonzero(sights["share"] > 0.5) if number and number not in hands]
        matches += overlaps(sights["visible"][clear], found.boxes).max(axis=1).tolist()
        strangers = overlaps(found.boxes, sights["visible"][1:]).max(axis=1) < 0.3
        extras.append((strangers & (found.flags == 0)).sum())
    assert np.mean(np.array(matches) > 0.6) > 0.93
    assert np.mean(extras) < 0.3


def test_the_hand_is_flagged_and_nothing_else():
    scene, hands, run = watched("cartons")
    flagged, wrongly = [], 0
    for found, sights in zip(run, scene.sights, strict=False):
        shared = overlaps(sights["visible"], found.boxes[found.flags & Flag.HAND > 0]).max(axis=1, initial=0)
        flagged += [shared[hand] > 0.1 for hand in hands if sights["visible"][hand, 3] > 40]
        wrongly += (np.delete(shared, [0, *hands]) > 0.7).sum()
    assert np.mean(flagged) > 0.8
    assert wrongly == 0


@pytest.mark.parametrize("story", ["shell_game", "put_in_box"])
def test_centres_are_those_of_the_bodies_not_of_their_fronts(story):
    scene, _, (found, *_) = watched(story)
    truth = scene.truth.query("frame == 1 and state == 'visible'")
    rows = overlaps(truth[["x", "y", "w", "h"]].to_numpy(), found.boxes).argmax(axis=1)
    assert np.median(np.linalg.norm(found.centers[rows] - truth[["px", "py", "pz"]].to_numpy(), axis=1)) < 0.015


def test_the_support_is_the_table_and_a_still_camera_has_no_pose():
    scene, _, run = watched("put_in_box")
    for found in run:
        assert found.support == pytest.approx(scene.views[0][2], abs=0.01)
        assert found.pose is None
        assert found.motion is None


def room(floor_rows):
    """A level camera 1.5 m up, with the floor in the lowest rows and a wall above it."""
    camera = Camera.typical(320, 240)
    floor = 1.5 * camera.fy / (np.arange(240) - camera.cy).clip(1e-3)
    depth = np.minimum(floor, floor[-floor_rows] if floor_rows else 2.0)
    return Frame(1, 0.0, camera, depth=np.tile((1000 * depth).astype(np.uint16)[:, None], 320))


def test_a_strip_of_floor_gives_gravity_beside_a_far_larger_wall():
    (found,) = perceive([room(floor_rows=36)])
    assert found.gravity == pytest.approx([0, 1, 0], abs=0.02)
    assert found.support[3] == pytest.approx(1.5, abs=0.05)
    assert len(found) == 0


def test_a_plane_that_faces_the_camera_tells_nothing_of_gravity():
    (found,) = perceive([room(floor_rows=0)])
    assert found.gravity is None


@pytest.mark.slow
def test_the_pose_of_a_camera_that_sways_and_looks_away_comes_from_its_pictures():
    scene = make_scene("left_behind", 4, (320, 240), 15, roaming=True)
    run = perceive(without_poses(scene.frames(masks=False, noise=True)))
    table = np.array([0, 0, 0.8])
    for found, true in zip(run[10:], np.linalg.inv(scene.views[0]) @ scene.views[10:], strict=True):
        assert transform(found.pose, table) == pytest.approx(transform(true, table), abs=0.025)


def test_a_pose_gives_gravity_only_if_its_frame_has_z_up():
    looking_down, first_picture = room(floor_rows=0), room(floor_rows=0)
    looking_down.pose, first_picture.pose = np.diag([1.0, -1, -1, 1]), np.eye(4)
    assert perceive([looking_down])[0].gravity == pytest.approx([0, 0, 1])
    assert perceive([first_picture])[0].gravity is None


def test_poses_that_start_late_or_stop_leave_the_camera_in_the_fixed_frame():
    scene = make_scene("left_behind", 4, (320, 240), 15, roaming=True)
    frames = list(islice(scene.frames(masks=False, noise=True), 20))
    run = perceive([*without_poses(frames[:4]), *frames[4:10], *without_poses(frames[10:])])
    for found, frame in zip(run[4:], frames[4:], strict=True):
        assert found.pose == pytest.approx(frame.pose, abs=0.015)


def test_a_low_tool_is_found_beside_an_open_drawer_whose_floor_is_a_plane_too():
    scene = make_scene("drawer_away", 7, (424, 240), 15, seconds=4)
    run = perceive(islice(scene.frames(masks=False, noise=True), 12))
    for found, sights in zip(run, scene.sights, strict=False):
        assert overlaps(sights["visible"][1:2], found.boxes).max() > 0.5
