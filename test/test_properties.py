"""Whatever a user's arrays hold, the answer is a sound result or an InputError."""

from contextlib import suppress

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from odd import arrays, assert_sound, boxes, detections, seeded, times

from qqstr_ros import Camera, Detections, Frame, InputError, Parameters, Pipeline, Tracker


@seeded(300)
@given(st.lists(st.tuples(detections(), times), min_size=1, max_size=6))
def test_a_tracker_takes_or_refuses_any_detections(frames):
    tracker = Tracker((640, 480))
    for index, (parts, step) in enumerate(frames):
        with suppress(InputError):
            assert_sound(tracker.update(Detections(**parts), index / 30 + step))
    assert_sound(tracker.update(Detections(np.ones((1, 4))), 1.0))


@seeded(60)
@given(st.lists(boxes(), min_size=1, max_size=5), st.lists(st.integers(0, 31), min_size=5, max_size=25))
def test_boxes_that_come_and_go_together_make_no_cycle(places, shown):
    tracker, places = Tracker((640, 480)), np.array(places)
    for index, bits in enumerate(np.repeat(shown, 4)):
        assert_sound(tracker.update(Detections(places[bits >> np.arange(len(places)) & 1 > 0]), index / 15))


@seeded(20)
@given(st.integers(8, 40), st.integers(1, 80))
def test_every_box_is_tracked_or_counted(capacity, count):
    tracker = Tracker((1000, 1000), Parameters(srr={"capacity": capacity}))
    grid = np.array([(index % 10 * 100, index // 10 * 100, 40, 40) for index in range(count)], float)
    for index in range(6):
        before = sum(tracker.dropped.values())
        tracks = tracker.update(Detections(grid), index / 30)
    tracked = np.count_nonzero(tracks.rows["detection"] >= 0)
    assert tracked == min(count, capacity)
    assert (sum(tracker.dropped.values()) > before) == (count > capacity)


@st.composite
def frames(draw):
    width, height = draw(st.sampled_from([(48, 36), (48, 36), (33, 7), (1, 1)]))
    parts = {
        "color": arrays((height, width, 3), "u1"),
        "depth": arrays((height, width), "u2"),
        "mask": arrays((height, width), "i4"),
        "pose": st.just(np.eye(4)) | arrays((4, 4)),
        "gravity": arrays((3,)),
        "grippers": arrays((2, 3)),
        "detections": detections().map(lambda parts: Detections(**parts)),
    }
    return Camera.typical(width, height), draw(st.fixed_dictionaries({}, optional=parts))


@seeded(150)
@given(st.sampled_from(["depth", "motion", "masks", "external"]), st.lists(frames(), min_size=1, max_size=4))
def test_a_pipeline_takes_or_refuses_any_frames(detector, inputs):
    pipeline = Pipeline(Parameters(detector={"detector": detector, "outlines": False}, pose={"hands": 0}))
    for index, (camera, parts) in enumerate(inputs):
        with suppress(InputError):
            assert_sound(pipeline.update(Frame(index + 1, index / 30, camera, **parts)))
