from functools import cache

import pytest

from qqstr_ros import Tracker
from qqstr_ros.perception.stage import Perception
from qqstr_ros.scene.events import Expectation
from qqstr_ros.scene.parameters.perception import DetectorParameters
from qqstr_ros.sim.physics.families import make_trial
from qqstr_ros.voe.monitor import Monitor


def _track(frames):
    perception, tracker = Perception(DetectorParameters(outlines=False)), Tracker((320, 240))
    return [tracker.update(perception.update(frame), frame.time) for frame in frames]


@pytest.fixture(scope="session")
def track():
    """From frames to the tracks of each."""
    return _track


@pytest.fixture(scope="session")
def played():
    """A trial and its tracks, rendered once."""

    @cache
    def play(kind, seed, noise=False):
        trial = make_trial(Expectation(kind), seed)
        return trial, _track(trial.scene.frames(noise=noise))

    return play


@pytest.fixture(scope="session")
def violations():
    """All that a fresh monitor reports of a stream of tracks."""

    def judge(stream, monitor=None):
        monitor = monitor or Monitor()
        return [violation for tracks in stream for violation in monitor.update(tracks).violations]

    return judge
