import numpy as np
import pytest
from outputs.made import tracks_of, violation

from qqstr_ros.outputs.annotate import Alarms, annotate, canvas
from qqstr_ros.outputs.drawing import color_of
from qqstr_ros.scene.camera import Camera
from qqstr_ros.scene.frame import Frame
from qqstr_ros.scene.tracks import State

BLACK = np.zeros((480, 640, 3), np.uint8)


@pytest.mark.parametrize(("state", "least", "most"), [(State.VISIBLE, 1, 1), (State.CONTAINED, 0.4, 0.9)])
def test_seen_objects_are_solid_and_hidden_ones_dashed(state, least, most):
    picture = annotate(BLACK, tracks_of(1, {"id": 1, "box": (100, 100, 200, 200), "state": state}))
    assert least <= (picture[110:290, 300] == color_of(1)).all(axis=1).mean() <= most
    assert not BLACK.any()


def test_a_hidden_objects_caption_names_its_container():
    def drawn(container):
        ball = {"id": 1, "box": (100, 100, 40, 40), "state": State.CONTAINED, "parent": 2}
        cup = {"id": 2, "label": 1, "state": State.LOST}
        return annotate(BLACK, tracks_of(1, ball, cup, vocabulary=["ball", container]))

    assert not np.array_equal(drawn("Würfel"), drawn("Wärfel"))


@pytest.mark.parametrize("size", [(2, 2), (640, 480)])
def test_odd_boxes_and_labels_are_drawn_on_any_picture(size):
    odd = [{"id": 1, "box": (-1e9, 5, 1e12, 0)}, {"id": 2, "state": State.OCCLUDED, "region": np.nan}]
    tracks = tracks_of(1, *odd, events=[violation(1, "long " * 200)], vocabulary=["a\nb" * 60])
    picture = annotate(canvas(Frame(1, 0.0, Camera.typical(*size))), tracks)
    assert picture.shape == (*size[::-1], 3)
    assert picture[0, -1, 2] > 200


def test_an_alarm_stays_for_three_seconds():
    alarms = Alarms()
    shown = [len(alarms.update(tracks_of(n, events=[violation(n, "gone")] * (n == 1)))) for n in range(1, 40)]
    assert shown == [1] * 30 + [0] * 9
