import logging
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from perception.drawn import CAMERA, RED, frames_of, perceive, picture

from qqstr_ros import Camera, Detections, Frame, InputError
from qqstr_ros.perception.hub import is_installed
from qqstr_ros.perception.stage import Perception
from qqstr_ros.scene.detections import Flag
from qqstr_ros.scene.parameters.perception import DetectorParameters

BOXES = np.array([[10.0, 10, 30, 30], [100, 50, 60, 80], [200, 20, 50, 150]])


def masked(values):
    mask = np.zeros((240, 320), np.int32)
    for (x, y, w, h), value in zip(BOXES.astype(int), values, strict=True):
        mask[y : y + h, x : x + w] = value
    return Frame(1, 0.0, CAMERA, mask=mask)


@pytest.mark.parametrize("values", [(1, 2, 3), (200, 7, 31), (1 << 23, -4, 9)])
def test_masks_give_the_same_boxes_whatever_their_values(values):
    (found,) = perceive([masked(values)])
    assert found.boxes.tolist() == BOXES.tolist()


def test_settings_name_flag_and_drop_a_detectors_classes():
    frame = Frame(1, 0.0, CAMERA, detections=Detections(BOXES, labels=["0", "1", "Person"]))
    (found,) = perceive([frame], classes=("bolt", "Tote"), containers=("tote",), ignore=("person",))
    assert found.labels == ["bolt", "Tote"]
    assert found.flags.tolist() == [0, Flag.CONTAINER]
    assert frame.detections.labels == ["0", "1", "Person"]


def test_boxes_alone_import_no_opencv():
    script = (
        "import sys, numpy; from qqstr_ros import *; from qqstr_ros.perception.stage import Perception;"
        "Perception().update(Frame(1, 0, Camera.typical(9, 9), detections=Detections(numpy.ones((1, 4)))));"
        "sys.exit('cv2' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


def test_a_target_among_boxes_alone_is_the_box_that_it_overlaps():
    (found,) = perceive([Frame(1, 0.0, CAMERA, detections=Detections(BOXES))], targets=(98, 52, 60, 75))
    assert found.flags.tolist() == [0, Flag.TARGET, 0]


def test_a_target_outside_the_picture_is_refused():
    with pytest.raises(InputError, match=r"400,10,30,30.*320x240"):
        perceive(frames_of([picture()]), targets=(400, 10, 30, 30))


@pytest.mark.parametrize(("detector", "need"), [("depth", "depth pictures"), ("masks", "masks")])
def test_a_detector_names_what_the_input_lacks(detector, need):
    with pytest.raises(InputError, match=need):
        perceive(frames_of([picture()] * 40), detector=detector)


def test_auto_says_its_choice_once_and_keeps_it_through_a_gap(caplog):
    frames = [replace(frame, depth=np.full((240, 320), 900, np.uint16)) for frame in frames_of([picture()] * 3)]
    frames[1].depth = None
    with caplog.at_level(logging.INFO, "qqstr_ros"):
        perceive(frames, detector="auto")
    choice = "segmenter, for all objects" if is_installed() else "depth, as the input has depth pictures"
    assert caplog.messages == [f"detector: {choice}"]


def test_bad_boxes_and_holes_in_the_depth_leave_positions_unknown():
    depth = np.full((240, 320), 1000, np.uint16)
    depth[:45, :45] = 0
    boxes = np.r_[BOXES[:2], [[np.nan, 0, 5, 5], [900, 900, 10, 10], [50, 50, -5, 0]]]
    (found,) = perceive([Frame(1, 0.0, CAMERA, picture(), depth, detections=Detections(boxes))])
    assert np.isnan(found.centers[[0, 3]]).all()
    assert found.centers[1, 2] == pytest.approx(1.0, abs=0.1)


@pytest.mark.parametrize("detector", ["depth", "motion", "masks"])
@pytest.mark.parametrize("sizes", [[(2, 2)] * 3, [(700, 3)] * 3, [(64, 48), (333, 251), (64, 48)]])
def test_pictures_of_any_size_pass_and_the_size_may_change(detector, sizes):
    rng, frames = np.random.default_rng(0), []
    for number, (width, height) in enumerate(sizes):
        color = rng.integers(0, 256, (height, width, 3), np.uint8)
        depth = rng.integers(0, 3000, (height, width), np.uint16)
        frames.append(Frame(number + 1, number / 30, Camera.typical(width, height), color, depth, depth % 3))
    for found in perceive(frames, detector=detector, targets=(0, 0, 2, 2)):
        assert np.isfinite(found.boxes).all()


def test_a_second_pass_equals_the_first():
    frames = frames_of([picture(((20 + 6 * step, 100, 30, 30), RED)) for step in range(8)])
    found = perceive(frames * 2, detector="motion", targets=(20, 100, 30, 30))
    assert [each.boxes.tolist() for each in found[:8]] == [each.boxes.tolist() for each in found[8:]]


def test_nothing_compiles_after_warming_up():
    from numba.core import event

    perception = Perception(DetectorParameters(detector="motion", targets=(20, 100, 30, 30)))
    perception.warm_up()
    ball, cover = ((20, 100, 30, 30), RED), lambda step: ((80 - 9 * step, 80, 60, 70), (200, 90, 20))
    with event.install_recorder("numba:compiler_lock") as compiled:
        for frame in frames_of([picture(ball, cover(step)) for step in range(9)]):
            perception.update(frame)
    assert not compiled.buffer


def test_other_detectors_names_for_furniture_are_left_out_as_detrs_are():
    from qqstr_ros import Tracker

    def states(label):
        tracker = Tracker((320, 240))
        for step in range(20):
            boxes = np.array([[20.0, 60, 280, 170], [60 + 4 * step, 100, 20, 20]])
            tracks = tracker.update(Detections(boxes, labels=[label, "cup"]), step / 30)
        return tracks.state.tolist(), tracks.parent.tolist(), tracks.rows["flags"].tolist()

    assert states("diningtable") == states("dining table")
    assert states("sofa") == states("couch")
