from itertools import pairwise

import numpy as np
import pytest
from scripted import SIZE, Actor, at, center, covered_ball, events, frame_times, play, row, seen

from qqstr_ros import Parameters, Tracker


@pytest.mark.parametrize("learned", [True, False])
@pytest.mark.parametrize("beam", [4, 16, 64])
def test_a_covered_ball_goes_with_its_cup(learned, beam):
    settings = {"srr": {"beam": beam, "relation_predictor": learned}, "sra": {"refiner": learned}}
    run = play(covered_ball(), 5, tracker=Tracker(SIZE, Parameters.model_validate(settings)))
    moving, resting = at(run, 2.5), at(run, 3.8)
    ball = row(resting, "ball")
    assert (moving.state[ball], resting.state[ball]) == ("carried", "contained")
    assert resting.parent[ball] == resting.id[row(resting, "cup")]
    assert center(resting, ball) == pytest.approx([450, 285], abs=8)
    assert run[-1].id.tolist() == [1, 2]
    assert run[-1].state[ball] == "visible"


def test_a_cup_that_is_still_coming_down_moves_nothing():
    run = play(covered_ball(), 1.4)
    assert all(center(tracks, row(tracks, "ball")) == pytest.approx([150, 285], abs=1.5) for tracks in run)


def test_a_box_that_passes_in_front_takes_nothing():
    box = Actor("box", (110, 120), [(0.5, 100, 340), (2.0, 300, 340), (3.0, 300, 340), (4.5, 520, 340)])
    run = play([Actor("ball", (30, 30), [(0, 300, 280)]), box], 5)
    assert {tracks.state[row(tracks, "ball")] for tracks in run} == {"visible", "occluded"}
    assert all(center(tracks, row(tracks, "ball")) == pytest.approx([300, 265], abs=2) for tracks in run)


@pytest.mark.parametrize("depth", [2, 6])
def test_nested_contents_follow_the_outermost_container(depth):
    end = depth + 0.5
    actors = [Actor("ball", (14, 14), [(end, 150, 400), (end + 1, 450, 400)])]
    for level in range(1, depth + 1):
        side, base = 14 + 16 * level, 400 + 3 * level
        keys = [(level - 0.81, 150, -10), (level - 0.2, 150, base), (end, 150, base), (end + 1, 450, base)]
        actors.append(Actor(f"cup {level}", (side, side), keys))
    # These boxes have no perspective for the refiner to correct.
    tracks = play(actors, end + 1.5, tracker=Tracker(SIZE, Parameters.model_validate({"sra": {"refiner": False}})))[-1]
    for inner, outer in pairwise(actors):
        assert tracks.parent[row(tracks, inner.label)] == tracks.id[row(tracks, outer.label)]
    assert center(tracks, row(tracks, "ball")) == pytest.approx([450, 393], abs=14)


def test_a_toy_stays_in_the_box_that_a_hand_left_it_in():
    way = [(0.8, 120, 400), (1.3, 120, 200), (2.0, 400, 200), (2.6, 400, 380)]
    hand = [(0, 120, 0), (0.5, 120, 385), *((t, x, y - 15) for t, x, y in way), (2.9, 400, 365), (3.5, 400, 0)]
    slide = [(4.0, 400, 420), (5.0, 250, 420)]
    near_wall = Actor("wall", (140, 80), slide)
    actors = [Actor("box", (140, 130), slide), Actor("toy", (30, 36), [*way, *((t, x, 380) for t, x, _ in slide)])]
    tracker, run = Tracker(SIZE), []
    for time in frame_times(5.5):
        found = seen([*actors[1:], Actor("hand", (50, 70), hand), near_wall], time)
        found.boxes[-1], found.labels[-1] = actors[0].box(time), "box"
        run.append(tracker.update(found, time))
    held, last = at(run, 1.8), run[-1]
    assert held.parent[row(held, "toy")] == held.id[row(held, "hand")]
    assert (last.state[row(last, "toy")], last.parent[row(last, "toy")]) == ("contained", last.id[row(last, "box")])
    assert center(last, row(last, "toy"))[0] == pytest.approx(250, abs=20)


def test_a_loaded_cup_that_leaves_is_remembered_for_minutes():
    away = [(1.5, 150, 0), (3.0, -100, 0), (120.0, -100, 0), (122.0, 300, 0)]
    ball = Actor("ball", (30, 30), [(t, x, 300) for t, x, _ in away])
    cup = Actor("cup", (70, 90), [(0.3, 150, 200), (1.0, 150, 310), *((t, x, 310) for t, x, _ in away)])
    run = play([ball, cup], 123)
    gone, early, last = at(run, 110), at(run, 5), run[-1]
    assert gone.state.tolist() == ["out_of_view"] * 2
    assert gone.confidence[0] < early.confidence[0]
    assert last.id.tolist() == [1, 2]
    assert center(last, row(last, "ball")) == pytest.approx([300, 285], abs=15)


def test_scenery_hides_nothing():
    """The ball vanishes in plain view, within a table's box."""
    table, cups = (
        Actor("thing", (640, 300), [(0, 320, 480)]),
        [Actor("cup", (60, 80), [(0, x, 400)]) for x in (99, 540)],
    )
    tracker = Tracker(SIZE)
    run = play([table, *cups, Actor("ball", (30, 30), [(0, 300, 350)])], 2, tracker=tracker)
    run += play([table, *cups], times=2 + np.arange(1, 400) / 30, tracker=tracker)
    assert [event.kind for event in events(run, "ball")][-1] == "missing"
    assert "ball" not in run[-1].label


def test_one_ghost_does_not_empty_a_cup():
    tracker, actors = Tracker(SIZE), covered_ball(lift=False)
    for time in frame_times(3.8):
        found = seen(actors, time)
        if abs(time - 1.4) < 0.01:
            found.boxes, found.scores = np.vstack([found.boxes, [138, 268, 28, 30]]), np.array([1.0, 0.5])
            found.labels = [*found.labels, "ball"]
        tracks = tracker.update(found, time)
    assert tracks.parent[row(tracks, "ball")] == tracks.id[row(tracks, "cup")]
