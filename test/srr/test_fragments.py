"""Boxes from a detector that may cut an object up."""

import numpy as np
import pytest
from scripted import SIZE, frame_times

from qqstr_ros import Detections, Tracker
from qqstr_ros.scene.detections import Flag

TRAY, LEFT, RIGHT = (200, 200, 200, 100), (200, 200, 110, 100), (350, 200, 50, 100)


def last_tracks(script, flag=Flag.PIECE):
    """`script` gives the boxes and labels at a time."""
    tracker = Tracker(SIZE)
    for time in frame_times(4):
        boxes, labels = zip(*script(time), strict=True)
        found = Detections(np.array(boxes), None, labels, np.full(len(boxes), flag, np.uint8))
        tracks = tracker.update(found, time)
    return tracks


def cut_in_two(time):
    return [(box, "red object") for box in ([TRAY] if time < 1 else [LEFT, RIGHT])]


def test_an_object_that_is_cut_in_two_stays_one():
    assert last_tracks(cut_in_two).boxes == pytest.approx(np.array([TRAY]), abs=2)


def test_the_boxes_of_a_detector_that_knows_objects_are_not_joined():
    assert len(last_tracks(cut_in_two, flag=0)) == 2


def test_a_part_that_was_apart_in_the_first_frames_is_not_remembered_as_hidden():
    tracks = last_tracks(lambda time: [(TRAY, "red object"), *[((370, 220, 30, 60), "red object")] * int(time < 0.5)])
    assert len(tracks) == 1


def test_an_unlike_thing_that_shows_within_a_tray_is_an_object():
    tracks = last_tracks(lambda time: [(TRAY, "red object"), *[((280, 230, 30, 30), "blue object")] * int(time > 1)])
    assert tracks.label.tolist() == ["red object", "blue object"]
