import numpy as np
import pytest

from qqstr_ros.scene.camera import Camera
from qqstr_ros.sim.detector import DETECTORS, SimulatedDetector

BOX = np.array([200.0, 150.0, 100.0, 100.0])


def detect(name, share=1.0, frames=4000):
    detector = SimulatedDetector(DETECTORS[name], Camera.typical(640, 480), 30, np.random.default_rng(0))
    return detector.detect(np.tile(BOX, (frames, 1, 1)), np.full((frames, 1), share), np.array(["cup"]))


def near(seen):
    return seen.boxes[np.abs(seen.boxes - BOX).max(axis=1) < 25]


def longest_miss(frames):
    return np.diff(np.flatnonzero([len(near(seen)) for seen in frames])).max() - 1


def test_the_exact_detector_changes_nothing():
    assert all(seen.boxes.tolist() == [BOX.tolist()] and seen.labels == ["cup"] for seen in detect("exact"))


def test_the_mild_detector_jitters_by_two_percent_and_misses_three():
    found = np.concatenate([near(seen) for seen in detect("mild")])
    assert len(found) / 4000 == pytest.approx(0.97, abs=0.01)
    assert found[:, 0].std() == pytest.approx(2.3, abs=0.3)


def test_what_is_mostly_covered_is_missed_more_and_what_is_hidden_always():
    assert np.mean([len(near(seen)) for seen in detect("mild", share=0.1)]) < 0.6
    assert not any(len(near(seen)) for seen in detect("harsh", share=0.0))


def test_the_harsh_detector_has_doubles_scenery_and_misses_that_last():
    frames = detect("harsh")
    assert np.mean([len(near(seen)) > 1 for seen in frames]) > 0.05
    assert np.mean([(seen.boxes[:, 2] > 280).any() for seen in frames]) > 0.5
    assert longest_miss(frames) > 10 > longest_miss(detect("mild"))
