import cv2
import numpy as np
import pytest
from perception.drawn import BLUE, GREEN, RED, YELLOW, best_overlap, frames_of, perceive, picture, target_boxes

from qqstr_ros.perception.stage import Perception
from qqstr_ros.scene.parameters.perception import DetectorParameters

pytest.importorskip("transformers", reason="needs the neural extra")
BALL = (60, 150, 24, 24)


def followed(pictures, box=BALL):
    return perceive(frames_of(pictures), detector="external", targets=box)


def cup(left, top=115):
    return (left, top, 50, 70), RED


@pytest.fixture(scope="module")
def game():
    """A cup comes down on the ball, slides past its twin, and lifts."""
    path = [(47, top) for top in range(15, 116, 10)] + [(left, 115) for left in range(47, 248, 8)]
    path += [(247, top) for top in range(115, 30, -12)]
    pictures = [picture(((left + 13, *BALL[1:]), YELLOW), cup(150, 95), cup(left, top)) for left, top in path]
    return path, followed(pictures)


def test_a_target_does_not_slide_onto_the_cup_and_finds_the_ball_again(game):
    path, run = game
    assert not any(len(target_boxes(found)) for (_, top), found in zip(path, run, strict=True) if top == 115)
    assert target_boxes(run[-1])[0] == pytest.approx([260, *BALL[1:]], abs=3)


def test_the_cup_is_followed_without_its_twin(game):
    path, run = game
    for (left, top), found in zip(path[12:], run[12:], strict=True):
        assert left > 95 or best_overlap(found, cup(left, top)[0]) > 0.7


def test_a_partly_covered_target_is_boxed_by_what_is_seen():
    run = followed(
        [picture(((60, 100, 40, 40), YELLOW), ((left, 60, 80, 120), BLUE)) for left in range(110, 79, -5)],
        (60, 100, 40, 40),
    )
    assert target_boxes(run[-1])[0] == pytest.approx([60, 100, 20, 40], abs=6)


def lettered(color, letter, center, degrees=0):
    tile = cv2.putText(np.full((40, 40, 3), GREEN, np.uint8), letter, (7, 33), 2, 1.2, (255, 255, 255), 4)
    placing = cv2.getRotationMatrix2D((20, 20), degrees, 1) + np.c_[np.zeros((2, 2)), np.subtract(center, 20)]
    return cv2.warpAffine(tile, placing, (320, 240), color, borderMode=cv2.BORDER_TRANSPARENT)


def test_a_target_that_comes_back_turned_is_told_from_its_look_alike():
    def others():
        return lettered(picture(), "O", (130, 120))

    pictures = [lettered(others(), "T", (70, 120))] * 3 + [others()] * 5 + [lettered(others(), "T", (250, 60), 90)] * 2
    run = followed(pictures, (50, 100, 40, 40))
    assert [len(target_boxes(found)) for found in run] == [1] * 3 + [0] * 5 + [1] * 2
    assert target_boxes(run[-1])[0] == pytest.approx([230, 40, 40, 40], abs=4)


def test_a_target_is_followed_as_it_comes_nearer():
    boxes = [(60 + 3 * step, 80, 24 + step, 24 + step) for step in range(30)]
    run = followed([picture((box, YELLOW)) for box in boxes], boxes[0])
    assert best_overlap(run[-1], boxes[-1]) > 0.7


def test_a_restored_stage_still_knows_its_target_and_does_not_take_the_first_box_again():
    parameters = DetectorParameters(detector="external", targets=BALL)
    first, later = frames_of([picture((BALL, YELLOW)), picture((BALL, BLUE), ((200, 40, 24, 24), YELLOW))])
    before, after = Perception(parameters), Perception(parameters)
    before.update(first)
    after.restore(before.snapshot(), later.time)
    assert target_boxes(after.update(later))[0] == pytest.approx([200, 40, 24, 24], abs=3)
