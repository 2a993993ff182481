import numpy as np
from perception.drawn import RED, backdrop, frames_of, picture

from qqstr_ros.perception.lighting import Lighting

SCENE = picture(((100, 80, 60, 60), RED), behind=backdrop())


def evened(*pictures):
    return [frame.color for frame in map(Lighting().evened, frames_of(pictures))]


def test_a_light_that_is_switched_off_and_on_changes_little():
    for color in evened(SCENE, *[(SCENE * 0.4).astype(np.uint8)] * 2, SCENE):
        assert np.abs(color.astype(int) - SCENE).max() <= 6


def test_something_dark_that_fills_half_the_picture_is_no_change_of_light():
    covered = picture(((0, 0, 170, 240), (30, 30, 30)), behind=SCENE)
    assert evened(SCENE, covered)[1] is covered


def test_an_exposure_that_drifts_is_undone_while_something_stands_before_the_scene():
    covered = picture(((0, 0, 90, 240), (30, 30, 30)), behind=SCENE)
    drifting = [
        (255 * (covered / 255) ** np.array([power, power, 1])).astype(np.uint8) for power in np.linspace(1, 1.4, 30)
    ]
    assert np.abs(drifting[-1].astype(int) - SCENE)[:, 90:].mean() > 15
    assert np.abs(evened(SCENE, *drifting)[-1].astype(int) - SCENE)[:, 90:].mean() < 4


def test_an_underexposed_stream_is_brightened_from_its_first_picture():
    assert evened(SCENE // 2)[0].mean() > 0.9 * SCENE.mean()
