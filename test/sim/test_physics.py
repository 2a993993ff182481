import numpy as np
import pytest

from qqstr_ros.scene.events import Expectation
from qqstr_ros.sim.body import TARGET
from qqstr_ros.sim.physics.dynamics import GRAVITY, Launch, simulate
from qqstr_ros.sim.physics.families import STORIES, make_trial
from qqstr_ros.sim.physics.props import make_prop


@pytest.mark.parametrize("scale", [1.0, 0.1])
def test_things_fall_as_they_do_on_earth_at_any_scale(scale):
    cube = make_prop("cube", 0.2, (1, 0, 0), np.random.default_rng(0))
    (path,) = simulate([Launch(cube, (0, 0, 5))], (), 60, 30.0, scale)
    assert np.diff(path.position[:6, 2] * scale, 2) * 30**2 == pytest.approx(-GRAVITY, rel=0.01)
    assert path.position[-1, 2] == pytest.approx(0.2, abs=0.01)


@pytest.mark.parametrize("kind", Expectation)
def test_every_story_gives_a_pair_that_differs_in_what_is_seen(kind):
    for pair in range(len(STORIES[kind])):
        fair, foul = make_trial(kind, 2 * pair), make_trial(kind, 2 * pair + 1)
        assert fair.onset is None
        assert 0 < foul.onset < foul.scene.length / foul.scene.fps
        assert np.array_equal(fair.scene.view, foul.scene.view)
        a, b = (trial.scene for trial in (fair, foul))
        moved = a.sights.shape != b.sights.shape or not np.array_equal(a.sights["visible"], b.sights["visible"])
        assert moved or not np.array_equal(a.objects["color"][:, TARGET], b.objects["color"][:, TARGET])


def test_a_seed_always_gives_the_same_scene():
    assert make_trial(Expectation.COLLISION, 3).scene.truth.equals(make_trial(Expectation.COLLISION, 3).scene.truth)
