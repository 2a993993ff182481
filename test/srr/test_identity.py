import numpy as np
import pytest
from scripted import SIZE, Actor, at, center, events, frame_times, play, row, seen

from qqstr_ros import Detections, Parameters, Tracker
from qqstr_ros.scene.detections import APPEARANCE_SIZE, Flag

SCREEN = Actor("screen", (200, 200), [(0, 320, 340)])


def test_a_box_that_goes_behind_another_comes_out_with_its_id():
    run = play([Actor("ball", (30, 30), [(0, 100, 260), (4, 580, 260)]), SCREEN], 4)
    hidden = [tracks for tracks in run if tracks.state[row(tracks, "ball")] == "occluded"]
    widths = [tracks.rows["region"][row(tracks, "ball"), 2] for tracks in hidden]
    assert len(hidden) > 35
    assert widths[-5] > 2 * widths[2]
    assert all(center(t, row(t, "ball"))[0] == pytest.approx(100 + 120 * t.stamp, abs=6) for t in hidden)
    assert all(tracks.id.tolist() == [1, 2] for tracks in run)


def test_a_box_that_stops_behind_another_is_kept_there():
    last = play([Actor("ball", (30, 30), [(0, 100, 260), (2, 340, 260)]), SCREEN], 60)[-1]
    ball = row(last, "ball")
    x, _, w, _ = last.rows["region"][ball]
    assert (last.state[ball], last.parent[ball]) == ("occluded", last.id[row(last, "screen")])
    assert x < 340 < x + w


def test_a_cut_box_keeps_its_size_and_exact_boxes_pass_through():
    ball = Actor("ball", (30, 30), [(0, 150, 260), (3, 230, 260)])
    for tracks in play([ball, SCREEN], 3):
        assert tracks.boxes[row(tracks, "ball")] == pytest.approx(ball.box(tracks.stamp), abs=1.0)


def test_shiver_at_rest_is_averaged_away():
    rng, tracker, box = np.random.default_rng(0), Tracker(SIZE), np.array([[200.0, 200.0, 80.0, 80.0]])
    boxes = [tracker.update(Detections(box + rng.normal(0, 2, 4)), time).boxes[0] for time in frame_times(6)]
    assert np.abs(boxes[60:] - box).mean() < 0.7


def test_one_merged_box_does_not_change_the_size():
    tracker = Tracker(SIZE)
    for index, time in enumerate(frame_times(2)):
        tracks = tracker.update(Detections(np.array([[200, 200, 130 if index == 30 else 80, 80]]), [0.9]), time)
        assert tracks.w == pytest.approx([80], abs=2)


@pytest.mark.parametrize("times", ["30 Hz", "5 Hz", "gaps", "repeats"])
def test_ids_and_speeds_do_not_depend_on_the_frame_rate(times):
    every = frame_times(4)
    stamps = {
        "30 Hz": every,
        "5 Hz": every[::6],
        "gaps": every[np.random.default_rng(0).random(len(every)) > 0.4],
        "repeats": np.sort(np.r_[every, every[::7]]),
    }[times]
    actors = [Actor("a", (40, 40), [(0, 50, 200), (4, 530, 200)]), Actor("a", (40, 40), [(0, 550, 300), (4, 230, 300)])]
    last = play(actors, times=stamps)[-1]
    assert last.id.tolist() == [1, 2]
    assert last.rows["velocity"] == pytest.approx(np.array([[120, 0], [-80, 0]]), abs=4)


@pytest.mark.parametrize("bow", [25, 0])
def test_the_ball_follows_its_cup_through_a_swap_or_the_doubt_shows(bow):
    """With no bow the cups meet, pause, and part: nobody could tell which is which."""
    way = [(1.5, 200, 0), (2.0, 300, bow), (2.0 + 0.5 * (not bow), 300, bow), (3.0, 400, 0)]
    ball = Actor("ball", (30, 30), [(t, x, 300 + y) for t, x, y in way])
    cup = Actor("cup", (70, 90), [(0.3, 200, 200), (1.0, 200, 310), *((t, x, 310 + y) for t, x, y in way)])
    twin = Actor("cup", (70, 90), [(t, 600 - x, 310 - y) for t, x, y in way])
    rng, tracker = np.random.default_rng(0), Tracker(SIZE)
    for time in frame_times(4):
        found = seen([twin, ball, cup], time)
        order = rng.permutation(len(found))
        tracks = tracker.update(Detections(found.boxes[order], None, np.array(found.labels)[order]), time)
    index = row(tracks, "ball")
    if bow:
        assert center(tracks, index)[0] == pytest.approx(400, abs=10)
        assert tracks.confidence[index] > 0.8
    else:
        assert tracks.confidence[index] < 0.8
        assert (tracks.places["probability"] > 0.15).sum() == 2


def test_switched_tracks_are_put_right_by_appearance():
    """Two things of one label meet, pause, and go back the way that they came; only their looks differ."""
    looks, tracker = np.eye(2, APPEARANCE_SIZE, dtype=np.float32), Tracker(SIZE)
    for time in frame_times(3):
        apart = np.interp(time, [0.5, 1.5, 2.5], [150, 0, 150])
        boxes = np.array([[300 - apart, 200, 50, 50], [300 + apart, 200, 50, 50]])
        shown = looks if apart > 40 else np.full_like(looks, np.nan)
        tracks = tracker.update(Detections(boxes, appearance=shown), time)
    assert tracks.x == pytest.approx([150, 450], abs=2)


def test_a_hidden_object_is_the_first_explanation_for_a_new_track():
    ball, tracker = Actor("ball", (30, 30), [(0, 150, 260), (1, 260, 260)]), Tracker(SIZE)
    play([ball, SCREEN], 3, tracker=tracker)
    run = play([Actor("ball", (30, 30), [(0, 540, 400)]), SCREEN], times=3 + frame_times(1)[1:], tracker=tracker)
    assert run[-1].id.tolist() == [1, 2]
    assert [event.kind for event in events(run, "ball")] == ["reappeared"]


def test_a_weak_flicker_gets_no_id_and_a_target_gets_one_at_once():
    tracker = Tracker(SIZE)
    steady = [[50, 50, 40, 40]]
    play_ = [Detections(np.array(steady), [0.95])] * 5 + [
        Detections(np.array([*steady, [300, 300, 40, 40]]), [0.95, 0.4])
    ]
    assert [len(tracker.update(found, index / 30)) for index, found in enumerate(play_)] == [1] * 6
    flags = np.array([0, Flag.TARGET], np.uint8)
    assert len(tracker.update(Detections(np.array([*steady, [500, 100, 40, 40]]), [0.95, 0.4], flags=flags), 0.2)) == 2


def test_at_capacity_a_target_goes_last():
    tracker = Tracker(SIZE, Parameters.model_validate({"srr": {"capacity": 8}}))
    tracker.update(Detections(np.array([[5, 5, 20, 20]]), flags=np.array([Flag.TARGET], np.uint8)), 0.0)
    crowd = np.array([[40 + 50 * index, 300, 30, 60] for index in range(12)])
    for time in frame_times(1)[1:]:
        tracks = tracker.update(Detections(crowd), time)
    assert (tracks.state != "lost").sum() == 8
    assert tracks.id[0] == 1


def test_memory_stays_level_when_things_keep_coming_and_going():
    tracker, counts = Tracker(SIZE), []
    for frame in range(100_000):
        born = np.arange(frame // 10 - 3, frame // 10 + 1)
        boxes = np.column_stack([(frame - 10 * born) * 16.0, born % 7 * 60 + 20, np.full((4, 2), 40)])
        tracks = tracker.update(Detections(boxes), frame / 30)
        counts.append(len(tracks))
    assert max(counts[50_000:]) <= max(counts[:50_000]) < 60
    assert tracks.id.max() < 30_000


def test_hundreds_of_empty_frames_each_have_an_output():
    run = play([], 10)
    assert [(tracks.number, len(tracks)) for tracks in run] == [(number, 0) for number in range(1, 302)]
    assert at(run, 10).stamp == 10
