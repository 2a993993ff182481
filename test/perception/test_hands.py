import logging
from importlib.util import find_spec
from itertools import islice
from unittest.mock import Mock

import numpy as np
import pytest
from perception.drawn import CAMERA, frames_of, picture

from qqstr_ros import Detections, Frame, Parameters
from qqstr_ros.perception.hands.finder import HandFinder
from qqstr_ros.scene.detections import Flag
from qqstr_ros.scene.hands import with_hands
from qqstr_ros.scene.parameters.perception import PoseParameters
from qqstr_ros.sources import open_source

GRIPPERS = np.array([[0.0, 0.0, 0.5], [0.0, 0.0, -0.5], [5.0, 0.0, 0.5]])  # in view, behind the camera, beside it


def test_a_gripper_in_view_is_a_hand():
    hands = HandFinder(PoseParameters()).update(Frame(1, 0.0, CAMERA, grippers=GRIPPERS))
    assert with_hands(Detections(np.empty((0, 4))), hands).boxes == pytest.approx(np.array([[133.9, 93.9, 51.2, 51.2]]))
    assert hands.centers.tolist() == GRIPPERS.tolist()


def test_a_hand_takes_the_place_of_the_detectors_own_and_joins_every_part():
    hands = HandFinder(PoseParameters()).update(Frame(1, 0.0, CAMERA, grippers=GRIPPERS))
    boxes = np.array([[130.0, 60, 60, 90], [140, 100, 40, 40]])
    found = Detections(boxes, None, ["hand", "ball"], np.uint8([Flag.HAND, 0]), np.ones((2, 32), np.float32))
    found.centers, found.extents, found.camera = np.ones((2, 3)), np.ones((2, 3)), CAMERA
    joined = with_hands(found, hands)
    assert joined.labels == ["ball", "gripper"]
    assert joined.flags.tolist() == [0, Flag.HAND]
    assert joined.extents[1] == pytest.approx([0.1] * 3)
    assert np.isnan(joined.appearance).all(axis=1).tolist() == [False, True]


@pytest.mark.skipif(find_spec("mediapipe") is not None, reason="the hands extra is installed")
def test_without_the_extra_it_says_so_once(caplog):
    finder = HandFinder(PoseParameters())
    with caplog.at_level(logging.DEBUG, "qqstr_ros"):
        assert [len(finder.update(frame)) for frame in frames_of([picture()] * 3)] == [0, 0, 0]
    assert caplog.messages == ["no hand keypoints: they need the 'hands' extra, on Python 3.12 or older"]


def test_an_empty_scene_is_searched_a_few_times_a_second(monkeypatch):
    pytest.importorskip("mediapipe", reason="needs the hands extra")
    finder = HandFinder(PoseParameters())
    finder.warm_up()
    search = Mock(wraps=finder._model.process)
    monkeypatch.setattr(finder._model, "process", search)
    assert not any(len(finder.update(Frame(index + 1, index / 30, CAMERA, picture()))) for index in range(60))
    assert search.call_count == 10


def test_a_real_hand_is_found_with_its_joints(shared):
    pytest.importorskip("mediapipe", reason="needs the hands extra")
    finder = HandFinder(PoseParameters())
    *_, hands = map(
        finder.update, islice(open_source(shared / "data/shell_game/cups.mp4", Parameters().camera), 70, 80)
    )
    reaching = hands.boxes[:, 0].argmin()
    assert np.median(hands.keypoints[reaching], axis=0) == pytest.approx([500, 320], abs=80)
