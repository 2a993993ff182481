import copy
import pickle
import subprocess
import sys

import numpy as np
import pytest
from scripted import SIZE, covered_ball, play

from qqstr_ros import Camera, Detections, InputError, Parameters, Tracker

BOX = np.array([[100.0, 100.0, 40.0, 40.0]])


def test_the_result_has_the_columns_of_the_table():
    tracks = Tracker(image_size=SIZE).update(Detections(BOX, np.array([0.9]), ["cup"]), time=0.033)
    names = ["frame", "time", "id", "label", "x", "y", "w", "h", "state", "parent"]
    assert [getattr(tracks, name).tolist() for name in names] == [
        [value] for value in (1, 0.033, 1, "cup", 100, 100, 40, 40, "visible", -1)
    ]
    assert tracks.confidence[0] > 0.5
    assert np.isnan([tracks.px, tracks.py, tracks.pz]).all()


@pytest.mark.parametrize("boxes", [BOX.tolist(), BOX.astype(np.int16), np.asfortranarray(BOX, np.float32)])
def test_any_array_of_numbers_will_do(boxes):
    assert Tracker(SIZE).update(Detections(boxes, [1], np.array(["cup"])), 0).boxes.tolist() == BOX.tolist()


def test_bad_boxes_are_dropped_and_counted():
    bad = [[0, 0, 0, 10], [5, 5, -3, 10], [np.nan, 0, 5, 5], [0, 0, np.inf, 5], [700, 0, 20, 20], [-30, 0, 20, 20]]
    tracker = Tracker(SIZE)
    tracks = tracker.update(Detections(np.vstack([bad, BOX, BOX + 99]), np.r_[np.ones(7), np.nan]), 0.0)
    assert tracks.boxes.tolist() == BOX.tolist()
    assert tracks.rows["detection"].tolist() == [6]
    assert sorted(tracker.dropped.values()) == [1, 2, 2, 2]


@pytest.mark.parametrize(
    ("detections", "time", "cause"),
    [
        (Detections(np.zeros((2, 5))), 0, r"shape \(n, 4\)"),
        (Detections([["a", 1, 2, 3]]), 0, "numbers"),
        (Detections(BOX, np.ones(2)), 0, "scores"),
        (Detections(BOX, labels=["a", "b"]), 0, "labels"),
        (Detections(BOX, centers=np.ones((1, 2))), 0, "centers"),
        (Detections(BOX, pose=np.zeros((4, 4))), 0, "pose"),
        (Detections(BOX, depth=np.ones(4)), 0, "depth"),
        (Detections(np.ones((5001, 4))), 0, "limit is 5000"),
        (Detections(BOX, support=np.ones(3)), 0, "support"),
        (Detections(BOX, camera=Camera(640, 480, np.nan, 500, 320, 240)), 0, "finite"),
        (Detections(BOX), np.nan, "time"),
    ],
)
def test_bad_input_is_refused_with_its_cause(detections, time, cause):
    with pytest.raises(InputError, match=cause):
        Tracker(SIZE).update(detections, time)


def test_weights_that_cannot_be_used_are_refused(tmp_path):
    parameters = Parameters.model_validate({"srr": {"weights": str(tmp_path)}})
    with pytest.raises(InputError, match="no weights here"):
        Tracker(SIZE, parameters)
    (tmp_path / "relations.onnx").write_text("not a model")
    with pytest.raises(InputError, match=r"relations\.onnx"):
        Tracker(SIZE, parameters)


@pytest.mark.parametrize("reset", [True, False])
def test_a_second_pass_equals_the_first(reset):
    tracker = Tracker(SIZE)
    first = play(covered_ball(), 5, tracker=tracker)
    if reset:
        tracker.reset()
    for a, b in zip(first, play(covered_ball(), 5, tracker=tracker), strict=True):
        assert (a.id.tolist(), a.boxes.tolist(), a.events) == (b.id.tolist(), b.boxes.tolist(), b.events)


@pytest.mark.parametrize("error", [-0.034, -0.5, 0.15])
def test_one_bad_stamp_forgets_nothing(error):
    tracker, results = Tracker(SIZE), play(covered_ball(), 3)
    for tracks in results:
        latest = tracker.update(tracks.evidence, tracks.stamp + error * (tracks.number == len(results) - 20))
    assert (latest.id.tolist(), latest.parent.tolist()) == (results[-1].id.tolist(), results[-1].parent.tolist())
    assert latest.parent.max() > 0


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda tracker: pickle.loads(pickle.dumps(tracker))])
def test_a_copy_carries_on_as_the_original_does(clone):
    results, tracker = play(covered_ball(), 5), Tracker(SIZE)
    for tracks in results:
        tracker = clone(tracker) if tracks.number % 40 == 0 else tracker
        latest = tracker.update(tracks.evidence, tracks.stamp)
        assert (latest.boxes.tolist(), latest.events) == (tracks.boxes.tolist(), tracks.events)


def test_tensors_are_taken_as_arrays():
    torch = pytest.importorskip("torch")
    table = torch.tensor([[*BOX[0], 0.9, 3]], requires_grad=True)
    tracks = Tracker(SIZE).update(Detections(table[:, :4], table[:, 4], table[:, 5]), 0.0)
    assert (tracks.boxes.tolist(), tracks.label.tolist()) == (BOX.tolist(), ["3"])


def test_the_library_loads_neither_ros_nor_torch():
    program = "import sys, qqstr_ros; qqstr_ros.Tracker((9, 9)); assert not {'rclpy', 'torch'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", program], check=True)
