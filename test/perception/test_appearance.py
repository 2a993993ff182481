import numpy as np
import pytest
from perception.drawn import BLUE, CAMERA, GREEN, RED, YELLOW, perceive, picture

from qqstr_ros import Detections, Frame

BOX = (100, 80, 60, 60)


@pytest.fixture(params=["color", "neural"])
def look(request):
    if request.param == "neural":
        pytest.importorskip("timm", reason="needs the neural extra")

    def vectors(*views):
        frames = [Frame(1, 0.0, CAMERA, color, detections=Detections(np.array([box], float))) for color, box in views]
        return np.concatenate([found.appearance for found in perceive(frames, appearance=request.param)])

    return vectors


def test_one_object_stays_close_in_shade_and_half_covered_and_unlike_ones_lie_apart(look):
    whole = picture((BOX, RED))
    first, *others = look(
        (whole, BOX),
        ((whole * 0.75).astype(np.uint8), BOX),
        (picture((BOX, RED), ((130, 0, 99, 240), BLUE)), (100, 80, 30, 60)),
        *((picture((BOX, paint), ((0, 0, 30, 30), RED)), BOX) for paint in (GREEN, BLUE, YELLOW, (128, 128, 128))),
    )
    distances = np.linalg.norm(others - first, axis=1)
    assert distances[:2].max() < 0.3
    assert distances[2:].min() > 0.6


def test_objects_with_no_class_are_named_by_colour():
    paints = RED, GREEN, BLUE, YELLOW, (250, 250, 250)
    things = [((10 + 60 * index, 50, 40, 40), paint) for index, paint in enumerate(paints)]
    mask = picture(*((box, (index + 1,) * 3) for index, (box, _) in enumerate(things)), behind=picture() * 0)[..., 0]
    (found,) = perceive([Frame(1, 0.0, CAMERA, picture(*things), mask=mask)])
    assert found.labels == [f"{name} object" for name in ("red", "green", "blue", "yellow", "white")]
