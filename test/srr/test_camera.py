"""A camera that moves, and depth."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from scripted import SIZE, Actor, center, frame_times, play, row, seen

from qqstr_ros import Camera, Detections, Tracker
from qqstr_ros.scene.camera import transform

CAMERA = Camera(*SIZE, 500.0, 500.0, 319.5, 239.5)
# A ball rolls behind a screen and stops. Each: label, size in metres, and its place in the fixed frame.
STILL = [("screen", 0.25, (0.0, 0.0, 1.0)), ("can", 0.08, (0.35, 0.1, 1.2)), ("book", 0.1, (-0.3, 0.25, 1.1))]


def turned(degrees):
    pose = np.eye(4)
    pose[:3, :3] = Rotation.from_euler("y", degrees, degrees=True).as_matrix()
    return pose


def view(things, pose, *, posed=True, depth=True):
    points = transform(np.linalg.inv(pose), np.array([place for _, _, place in things]))
    sides = np.array([size for _, size, _ in things])[:, None] * CAMERA.fx / points[:, 2:]
    boxes = np.hstack([CAMERA.project(points) + 0.5 - sides / 2, sides, sides])
    shown = (points[:, 2] > 0.2) & (boxes[:, 0] > 0) & (boxes[:, 0] + boxes[:, 2] < SIZE[0])
    labels = np.array([label for label, _, _ in things])[shown]
    centers = points[shown] if depth else None
    return Detections(boxes[shown], None, labels, centers=centers, camera=CAMERA, pose=pose if posed else None)


def hide_ball(tracker, **options):
    """The screen comes to stand before the ball."""
    for time in frame_times(2):
        x = np.interp(time, [0.3, 1.0], [-0.3, 0.0])
        ball = [("ball", 0.05, (0.0, 0.0, 1.3))] if x < -0.1 else []
        tracker.update(view([("screen", 0.25, (x, 0.0, 1.0)), *STILL[1:], *ball], np.eye(4), **options), time)


@pytest.mark.parametrize("posed", [True, False])
def test_a_quick_turn_keeps_ids_and_the_hidden_place(posed):
    tracker = Tracker(SIZE)
    hide_ball(tracker, posed=posed, depth=False)
    for frame in range(1, 30):
        pose = turned(5 * min(frame, 3))
        tracks = tracker.update(view(STILL, pose, posed=posed, depth=False), 2 + frame / 30)
    ball = row(tracks, "ball")
    assert tracks.id.max() == 4
    assert tracks.state[ball] == "occluded"
    assert center(tracks, ball) == pytest.approx([320 - 500 * np.tan(np.radians(15)), 240], abs=12)


def test_what_the_robot_turns_its_back_on_is_remembered_and_recognised():
    tracker = Tracker(SIZE)
    hide_ball(tracker)
    for time in 2 + frame_times(100, fps=10)[1:]:
        tracks = tracker.update(view(STILL, turned(np.interp(time, [2, 5, 96, 99], [0, 180, 180, 2]))), time)
        if time == 50:
            assert set(tracks.state) == {"out_of_view"}
            assert tracks.rows["position"][row(tracks, "ball")] == pytest.approx([0, 0, 1.3], abs=0.01)
    assert tracks.id.tolist() == [1, 2, 3, 4]
    assert tracks.state[row(tracks, "ball")] == "occluded"
    assert tracks.rows["position"][row(tracks, "ball")] == pytest.approx([0, 0, 1.3], abs=0.02)


@pytest.mark.parametrize("bad", [0.0, np.nan, np.inf])
def test_a_position_is_kept_through_bad_depth(bad):
    tracker = Tracker(SIZE)
    for time in frame_times(1):
        found = view(STILL, np.eye(4))
        found.centers[0] = bad if time > 0.5 else found.centers[0]
        found.depth = np.full((30, 40), bad, np.float32)
        tracks = tracker.update(found, time)
    assert tracks.rows["position"][row(tracks, "screen")] == pytest.approx([0, 0, 1], abs=0.002)


def test_cover_that_no_detector_reports_becomes_an_object():
    tracker = Tracker(SIZE)
    for time in frame_times(30, fps=10):
        covered = 1 < time < 28
        found = view([*STILL[1:], *[("ball", 0.05, (0.0, 0.0, 1.3))] * (not covered)], np.eye(4))
        found.depth = np.full((60, 80), 2.0, np.float32)
        found.depth[20:40, 28:52] = 1.0 if covered else 2.0
        tracks = tracker.update(found, time)
        if time == 25:
            ball, cover = row(tracks, "ball"), row(tracks, "cover")
            assert (tracks.state[ball], tracks.parent[ball]) == ("occluded", tracks.id[cover])
            assert tracks.boxes[cover] == pytest.approx([224, 160, 192, 160], abs=10)
            hidden_id = tracks.id[ball]
    assert tracks.id[row(tracks, "ball")] == hidden_id
    assert "cover" not in tracks.label


def test_a_change_of_resolution_keeps_ids():
    actors, tracker = [Actor("cup", (60, 80), [(0, x, 300)]) for x in (100, 500)], Tracker(SIZE)
    play(actors, 1, tracker=tracker)
    larger = Detections(2 * seen(actors, 6).boxes, labels=["cup"] * 2, camera=Camera.typical(1280, 960))
    tracks = tracker.update(larger, 6.0)
    assert tracks.id.tolist() == [1, 2]
    assert tracks.boxes == pytest.approx(larger.boxes, abs=1)
