from scripted import SIZE, Actor, covered_ball, events, frame_times, play, seen

from qqstr_ros import Parameters, Tracker
from qqstr_ros.sra.analyst import RelationAnalyst


def test_the_story_of_a_covered_ball():
    told = events(play(covered_ball(), 5), "ball")
    assert [(event.kind, event.parent) for event in told] == [("entered", None), ("hidden", 1), ("reappeared", 1)]
    assert told[1].explanation == "ball 2 went into cup 1 at 0.9 s"
    assert told[2].explanation == "ball 2 came out of cup 1 at 4.1 s"


def test_sentences_count_from_the_first_frame():
    tracker, actors = Tracker(SIZE), covered_ball()
    run = [tracker.update(seen(actors, time), 1.7e9 + time) for time in frame_times(2)]
    assert events(run, "ball")[1].explanation.endswith("at 0.9 s")


def test_a_missed_frame_is_no_event():
    actors, tracker = covered_ball()[:1], Tracker(SIZE)
    run = [tracker.update(seen(actors * (index != 20), time), time) for index, time in enumerate(frame_times(1))]
    assert [event.kind for event in events(run, "ball")] == ["entered"]
    assert {tracks.state[0] for tracks in run} == {"visible"}


def test_what_rolls_out_of_the_picture_leaves_and_expires():
    run = play([Actor("ball", (30, 30), [(0, 400, 300), (1, 700, 300)])], 40)
    assert [event.kind for event in events(run, "ball")] == ["entered", "left"]
    assert [state for tracks in run for state in tracks.state][-2:] == ["out_of_view", "lost"]


def test_a_belief_that_proves_wrong_is_withdrawn():
    tracker, (_, cup) = Tracker(SIZE), covered_ball(lift=False)
    play(covered_ball(lift=False), 4, tracker=tracker)
    run = play([Actor("ball", (30, 30), [(0, 120, 400)]), cup], times=4 + frame_times(1)[1:], tracker=tracker)
    assert [event.explanation for event in events(run, "ball")] == [
        "ball 2 was not in cup 1 after all",
        "ball 2 turned up elsewhere at 4.0 s",
    ]


def test_an_analyst_that_starts_late_tells_only_what_is_new():
    tracker, actors = Tracker(SIZE), covered_ball()
    play(actors, 3.5, tracker=tracker)
    tracker.analyst = RelationAnalyst(Parameters().sra, SIZE)
    run = play(actors, times=3.5 + frame_times(1.5)[1:], tracker=tracker)
    assert [event.kind for tracks in run for event in tracks.events] == ["reappeared"]
