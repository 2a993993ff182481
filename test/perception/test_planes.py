import numpy as np

from qqstr_ros import Camera, Frame
from qqstr_ros.perception.geometry.planes import PlaneFinder
from qqstr_ros.perception.view import View


def room(card_width):
    """A level camera 0.8 m above a floor, with a wall 4 m away, and a leaning card at 1 m."""
    camera = Camera.typical(320, 240)
    down = np.tile((np.arange(240)[:, None] - camera.cy) / camera.fy, 320)
    depth = np.minimum(0.8 / down.clip(1e-3), 4.0)
    depth[40:, :card_width] = (1 / (0.85 + 0.5 * down))[40:, :card_width]
    return View(Frame(1, 0.0, camera, depth=(1000 * depth).astype(np.uint16)))


def test_a_floor_stays_the_support_while_something_flat_hides_most_of_it():
    finder = PlaneFinder()
    for width in (0, 150, 250, 300):
        assert np.allclose(finder.update(room(width), None).support, (0, -1, 0, 0.8), atol=0.03), width
