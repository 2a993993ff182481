import cv2
import numpy as np
import pandas as pd
import pytest

from qqstr_ros.scene.camera import Camera, transform
from qqstr_ros.scene.errors import InputError
from qqstr_ros.sim import shapes
from qqstr_ros.sim.body import Body, look_at
from qqstr_ros.sim.optics.render import Renderer
from qqstr_ros.sim.scene import Scene
from qqstr_ros.sim.scenes import make_scene
from qqstr_ros.sim.tabletop.stories import STORIES

SMALL = {"size": (160, 120), "fps": 10}


def target(scene):
    return scene.truth[scene.truth["id"] == 1]


def wall_scene(distance):
    wall = Body(0, "", [shapes.box(20, 0.1, 20).at(y=distance + 0.05)])
    return Scene("wall", 0, Camera.typical(320, 240), 30, 1, [wall], look_at((0, 0, 0), (0, 1, 0)))


@pytest.mark.parametrize("story", ["shell_game", "nesting", "drawer", "cartons"])
def test_boxes_found_without_a_picture_are_those_of_the_rendered_masks(story):
    scene = make_scene(story, 2, **SMALL)
    renderer = Renderer(scene.bodies, scene.camera, scene.lamp)
    errors = []
    for frame in range(0, scene.length, 5):
        ids = renderer.render(scene.moments[frame], scene.views[frame])[2]
        for object_id in range(1, len(scene.labels)):
            rendered = cv2.boundingRect((ids == object_id).astype(np.uint8))
            errors.append(np.abs(rendered - scene.sights["visible"][frame, object_id]).max())
    assert np.mean(np.array(errors) <= 1) > 0.98


@pytest.mark.parametrize("story", STORIES)
def test_every_story_shows_its_target_and_hides_it(story):
    states = target(make_scene(story, 0, **SMALL))["state"]
    assert (states.iloc[0] == "visible") == (story != "hidden_at_start")
    assert (states == "visible").sum() >= 5
    assert states.isin(["occluded", "contained", "carried"]).sum() >= 3


def test_a_seed_gives_one_scene_and_another_seed_another():
    first, again, other = (make_scene("nesting", seed, **SMALL) for seed in (4, 4, 5))
    pd.testing.assert_frame_equal(first.truth, again.truth)
    assert np.array_equal(first.detections("harsh")[9].boxes, again.detections("harsh")[9].boxes)
    assert not first.truth.equals(other.truth)


def test_a_nested_ball_has_the_cup_as_parent_and_the_cup_has_the_cover():
    truth = make_scene("nesting", 0, **SMALL).truth
    cup = truth[(truth["id"] == 2) & (truth["state"] == "carried")]
    ball = truth[(truth["id"] == 1) & truth["frame"].isin(cup["frame"])]
    assert set(cup["parent"]) == {3}
    assert set(zip(ball["state"], ball["parent"], strict=True)) == {("carried", 2)}


def test_true_positions_project_into_true_boxes_through_the_drifting_poses():
    scene = make_scene("shell_game", 0, roaming=True, **SMALL)
    assert "out_of_view" in set(target(scene)["state"])
    assert np.abs(scene.odometry - scene.views).max() > 0.001
    for row in target(scene).query("x > 0 and x + w < 160 and w > 0").itertuples():
        center = transform(np.linalg.inv(scene.odometry[row.frame - 1]), np.array([row.px, row.py, row.pz]))
        assert scene.camera.project(center) == pytest.approx((row.x + row.w / 2, row.y + row.h / 2), abs=2)


def test_an_unreported_drawer_is_in_the_truth_and_in_no_detection():
    scene = make_scene("drawer_away", 0, seconds=5, **SMALL)
    assert set(target(scene).query("state == 'contained'")["parent"]) >= {3}
    assert (scene.sights["visible"][0, 3, 2:] > 0).all()
    assert not (scene.detections()[0].boxes == scene.sights["visible"][0, 3]).all(axis=1).any()


def test_the_demo_ends_with_the_ball_gone_from_under_its_cup():
    scene = make_scene("demo", 0, **SMALL)
    last = target(scene).iloc[-1]
    assert last["state"] == "contained"
    assert last["frame"] < scene.length - 2 * scene.fps


def test_depth_is_exact_without_noise_and_a_stereo_cameras_with_it():
    assert (next(wall_scene(1.0).frames()).depth == 1000).all()
    near, far = (next(wall_scene(distance).frames(noise=True)).depth for distance in (1.0, 2.0))
    assert near[near > 0].std() == pytest.approx(4, rel=0.25)
    assert far[far > 0].std() == pytest.approx(16, rel=0.25)
    assert 0 < (near == 0).mean() < 0.05


def test_mask_values_give_no_identity_away():
    frames = make_scene("passing_box", 0, **SMALL).frames()
    assert set(np.unique(next(frames).mask)) != set(np.unique(next(frames).mask))


def test_an_unknown_family_is_refused_with_the_choices():
    with pytest.raises(InputError, match="shell_game"):
        make_scene("shellgame", 0)


def test_a_hard_scene_has_depth_errors_that_last_and_a_plain_one_has_none():
    def lasting_error(hard):
        scene = make_scene("shell_game", 4, (160, 120), 15, hard=hard)
        (exact,), noisy = scene.pictures([0], False, False), scene.pictures([0] * 16, False, True)
        depths = np.array([frame.depth for frame in noisy], float)
        known = (depths > 0).all(axis=0) & (exact.depth > 0)
        return np.median(abs(1000 / depths.mean(axis=0)[known] - 1000 / exact.depth[known]))

    assert lasting_error(True) > 1.5 * lasting_error(False)
