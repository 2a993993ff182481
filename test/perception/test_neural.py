import time
from itertools import islice

import numpy as np
import pytest
from perception.drawn import best_overlap, frames_of, perceive, picture

from qqstr_ros import InputError, Parameters
from qqstr_ros.perception.detectors.hub_model import HubModel
from qqstr_ros.perception.detectors.neural import NeuralDetector
from qqstr_ros.perception.hub import is_installed
from qqstr_ros.perception.view import View
from qqstr_ros.scene.parameters.perception import DetectorParameters
from qqstr_ros.sources import open_source

needs_extra = pytest.mark.skipif(not is_installed(), reason="needs the neural extra")


@pytest.fixture(scope="module")
def model():
    return HubModel(DetectorParameters(resolution=256))


@pytest.fixture(scope="module")
def first_frame(shared):
    return next(islice(open_source(shared / "data/shell_game/cups.mp4", Parameters().camera), 1))


def smallest(found):
    return found.boxes[found.boxes[:, 2:].prod(axis=1).argmin()]


def panned(frame, step):
    (moved,) = frames_of([np.roll(frame.color, 4 * step, axis=1)])
    moved.camera, moved.time = frame.camera, step / 30
    return View(moved)


@needs_extra
def test_the_boxes_are_those_of_the_plain_pipeline(model, first_frame):
    from PIL import Image
    from transformers import pipeline

    plain = pipeline("object-detection", DetectorParameters().model, device="cpu")
    plain.image_processor.size = type(plain.image_processor.size)(shortest_edge=256, longest_edge=512)
    theirs = plain(Image.fromarray(first_frame.color[..., ::-1]), threshold=0.3)
    ours = model.detect(first_frame.color)
    assert ours.labels == [found["label"] for found in theirs]
    corners = np.c_[ours.boxes[:, :2], ours.boxes[:, :2] + ours.boxes[:, 2:]]
    assert corners == pytest.approx(np.array([list(found["box"].values()) for found in theirs]), abs=1.5)


@needs_extra
def test_boxes_are_followed_between_answers(model, first_frame):
    detector = NeuralDetector(lambda: model, interval=1.0, live=False)
    first, *_, found = (detector.detect(panned(first_frame, step)) for step in range(10))
    assert best_overlap(found, smallest(first) + np.array([36, 0, 0, 0])) > 0.85


@needs_extra
def test_a_live_camera_never_waits_and_a_late_answer_is_brought_up_to_date(model, first_frame):
    detector = NeuralDetector(lambda: model, interval=100.0, live=True)
    found, step = detector.detect(panned(first_frame, 0)), 0
    assert len(found) == 0
    while not len(found):
        time.sleep(0.05)
        step = min(step + 1, 40)
        found = detector.detect(panned(first_frame, step))
    assert best_overlap(found, smallest(model.detect(first_frame.color)) + np.array([4 * step, 0, 0, 0])) > 0.8


@needs_extra
def test_a_folder_with_no_model_is_refused_by_name(tmp_path):
    with pytest.raises(InputError, match=f"model {tmp_path}"):
        perceive(frames_of([picture()]), detector="neural", model=str(tmp_path))


@pytest.mark.skipif(is_installed(), reason="the neural extra is installed")
def test_the_missing_extra_is_named():
    with pytest.raises(InputError, match="'neural' extra"):
        perceive(frames_of([picture()]), detector="neural")
