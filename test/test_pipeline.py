"""The whole pipeline, on real recordings where it can be."""

import numpy as np
import pandas as pd
import pytest

from qqstr_ros import Camera, Frame, Parameters, Pipeline
from qqstr_ros.scene.detection_rows import overlaps
from qqstr_ros.scene.errors import InputError
from qqstr_ros.scene.events import Kind
from qqstr_ros.scene.tracks import State
from qqstr_ros.sim.scenes import make_scene
from qqstr_ros.sources import open_source


def run(path, **detector):
    parameters = Parameters.model_validate({"detector": detector, "pose": {"hands": 0}})
    history = list(map(Pipeline(parameters).update, open_source(path, parameters.camera)))
    assert not [event for tracks in history for event in tracks.events if event.kind == Kind.VIOLATION]
    return history


def rows_of(history, box):
    """In every frame, the row of the object that is in the box in the first."""
    number = history[0].id[overlaps(np.array([box], float), history[0].boxes).argmax()]
    rows = np.concatenate([tracks.rows[tracks.id == number] for tracks in history])
    assert len(rows) == len(history)
    return rows


@pytest.mark.slow
def test_the_ball_is_under_the_right_cup_from_the_pixels(shared):
    ball = (363, 427, 73, 73)
    boxes = rows_of(run(shared / "data/shell_game/cups.mp4", targets=ball), ball)["box"]
    cups = pd.read_csv(shared / "data/shell_game/cup_with_ball.csv", index_col="frame")
    places = (boxes[:, :2] + boxes[:, 2:] / 2)[cups.index - 1] - cups[["x", "y"]].to_numpy()
    assert ((places > 0) & (places < cups[["w", "h"]].to_numpy())).all()


@pytest.mark.slow
def test_a_block_survives_the_hands_that_cover_and_move_it(shared):
    block = (928, 220, 90, 98)
    rows = rows_of(run(shared / "data/blocks.mp4", targets=block), block)
    assert (rows["detection"] < 0).sum() > 50
    assert rows["box"][-1] == pytest.approx([765, 290, 85, 92], abs=20)


@pytest.mark.parametrize("detector", ["depth", pytest.param("auto", marks=pytest.mark.slow)])
def test_the_cube_and_the_dragon_stay_put_under_a_hand_held_camera(shared, detector):
    history = run(shared / "data/desk_rgbd", detector=detector)
    for box in (195, 245, 142, 120), (455, 285, 120, 95):
        rows = rows_of(history, box)
        assert overlaps(np.array([box], float), rows["box"][:1]) > 0.5
        strays = np.linalg.norm(rows["position"] - rows["position"][0], axis=1)
        assert np.median(strays) < 0.025
        assert np.quantile(strays, 0.9) < 0.04 and strays.max() < 0.08  # the depth detector may join its reflection


@pytest.mark.parametrize(
    ("masks", "seed"),
    [(True, 22), *(pytest.param(*each, marks=pytest.mark.slow) for each in [(True, 18), (False, 21)])],
)
def test_a_tool_is_known_to_be_in_its_drawer_when_the_camera_returns(masks, seed):
    scene = make_scene("drawer_away", seed, (424, 240), 15, seconds=8)
    parameters = Parameters(pose={"hands": 0}, detector={"detector": "masks" if masks else "depth"})
    history = list(map(Pipeline(parameters).update, scene.frames(masks=masks)))
    assert not [event for tracks in history for event in tracks.events if event.kind == Kind.VIOLATION]
    truth = scene.truth[scene.truth["id"] == 1].reset_index()
    tool = rows_of(history, truth.loc[0, ["x", "y", "w", "h"]])
    returned = np.flatnonzero(truth["state"] == "out_of_view")[-1]
    shut = (truth.index > returned + 10) & (truth["state"] == "contained")
    assert np.isin(tool["state"][shut], (State.CONTAINED, State.CARRIED)).mean() > 0.9
    assert np.median(np.linalg.norm(tool["position"] - truth[["px", "py", "pz"]].to_numpy(), axis=1)[shut]) < 0.1
    assert tool["detection"][-1] >= 0
    assert overlaps(tool["box"][-1:], truth[["x", "y", "w", "h"]].to_numpy()[-1:]) > 0.5


def test_a_pose_that_stops_being_finite_is_refused_by_name():
    first, second = make_scene("shell_game", 0, (160, 120), roaming=True).pictures([0, 1], masks=False, noise=False)
    second.pose = np.full((4, 4), np.nan)
    pipeline = Pipeline(Parameters(pose={"hands": 0}, detector={"detector": "depth"}))
    pipeline.update(first)
    with pytest.raises(InputError, match="pose must be a finite"):
        pipeline.update(second)


@pytest.mark.parametrize(
    ("part", "picture", "cause"),
    [
        ("depth", np.ones((24, 32), np.uint16), "shape"),
        ("color", np.ones((96, 128, 3), np.uint8), "shape"),
        ("color", np.ones((48, 64), np.uint8), "shape"),
        ("mask", np.ones((64, 48), int), "shape"),
        ("depth", np.full((48, 64), 0.8, np.float32), "millimetres"),
        ("color", np.full((48, 64, 3), 300), "8-bit"),
    ],
)
def test_a_picture_that_does_not_fit_the_camera_is_refused(part, picture, cause):
    frame = Frame(1, 0.0, Camera.typical(64, 48), np.ones((48, 64, 3), np.uint8), np.ones((48, 64), np.uint16))
    setattr(frame, part, picture)
    with pytest.raises(InputError, match=f"Frame.{part}.*{cause}"):
        Pipeline().update(frame)
