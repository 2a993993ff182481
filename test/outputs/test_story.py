from outputs.made import event, game, tracks_of, violation

from qqstr_ros.outputs.story import Story
from qqstr_ros.scene.events import Kind
from qqstr_ros.scene.tracks import State


def told(*steps):
    """Each step is a frame, an id, its state, and the kind and sentence of its event."""
    story = Story()
    for number, object_id, state, kind, sentence in steps:
        happened = event(number, kind, object_id, f"ball {object_id} {sentence}")
        story.add(tracks_of(number, {"id": object_id, "state": state}, events=[happened]))
    return story.lines()


def test_what_is_still_hidden_and_what_broke_an_expectation_are_told_in_order():
    story = Story()
    for _, tracks in game():
        story.add(tracks)
    assert story.lines() == [
        "ball 1 went into cup 2 at 1.0 s",
        "VIOLATION (object_permanence): ball 1 should be under cup 2, and is not there",
    ]


def test_a_stay_is_one_line_from_going_in_to_coming_out():
    assert told(
        (1, 1, State.OCCLUDED, Kind.HIDDEN, "went behind cup 2"),
        (5, 1, State.CONTAINED, Kind.HIDDEN, "went into cup 2"),
        (20, 1, State.CONTAINED, Kind.CORRECTED, "is in cup 3 after all"),
        (50, 1, State.VISIBLE, Kind.REAPPEARED, "came out of cup 3"),
    ) == ["ball 1 went into cup 2; is in cup 3 after all; came out of cup 3"]


def test_what_turned_out_to_be_another_object_is_not_told():
    assert not told((1, 1, State.CONTAINED, Kind.HIDDEN, "went in"), (90, 1, State.LOST, Kind.CORRECTED, "is ball 2"))


def test_a_long_noisy_run_keeps_to_a_few_lines_and_to_what_matters():
    steps = [(1, 1, State.CONTAINED, Kind.HIDDEN, "went in"), (60, 1, State.VISIBLE, Kind.REAPPEARED, "came out")]
    for index in range(2, 500):
        steps += [
            (100 * index, index, State.OCCLUDED, Kind.HIDDEN, "went behind"),
            (100 * index + index % 90, index, State.VISIBLE, Kind.REAPPEARED, "came back"),
        ]
    lines = told(*steps)
    assert (len(lines), lines[0]) == (5, "ball 1 went in; came out")


def test_many_violations_are_counted():
    story = Story()
    story.add(tracks_of(1, events=[violation(1, "it is gone")] * 30))
    assert story.lines()[4:] == ["and 26 more violations"]


def test_what_was_barely_glimpsed_is_not_told_beside_what_is_well_known():
    story = Story()
    story.add(tracks_of(30, events=[event(30, Kind.ENTERED, 2, "ball 2 was first seen")]))
    hidden = [{"id": object_id, "state": State.CONTAINED, "last_seen": 3.0} for object_id in (1, 2)]
    story.add(tracks_of(33, *hidden, events=[event(33, Kind.HIDDEN, n, f"ball {n} went in") for n in (1, 2)]))
    story.add(tracks_of(200))
    assert story.lines() == ["ball 1 went in"]
