import numpy as np
import pytest

from qqstr_ros.scene.clock import Clock

STAMPS = 1.7e9 + np.arange(300) / 30


def read(stamps, **options):
    clock = Clock()
    times, restarts = zip(*((clock.read(stamp, **options), clock.restarted) for stamp in stamps), strict=True)
    return np.array(times), np.flatnonzero(restarts).tolist()


def test_good_stamps_pass_through():
    assert read(STAMPS)[0].tolist() == STAMPS.tolist()


@pytest.mark.parametrize("error", [-0.034, -2.0, 0.15, 0.9, -STAMPS[100]])
def test_one_bad_stamp_restarts_nothing_and_leaves_no_offset(error):
    stamps = np.r_[STAMPS, STAMPS[-1] + np.arange(1, 600) / 30]
    times, restarts = read(stamps + error * (np.arange(len(stamps)) == 100))
    assert restarts == []
    assert np.diff(times).min() > 0
    assert times[-1] == pytest.approx(stamps[-1], abs=1e-3)


@pytest.mark.parametrize(("step", "may_restart"), [(0.5, True), (3.0, True), (3600.0, False)])
def test_time_runs_on_when_a_clock_is_set_back(step, may_restart):
    times, restarts = read(STAMPS - step * (np.arange(300) >= 200), may_restart=may_restart)
    assert restarts == []
    assert np.diff(times) == pytest.approx(1 / 30, rel=0.06)


@pytest.mark.parametrize(("joined", "missed"), [(0, 0), (100, 0), (0, 5)])
def test_a_recording_that_loops_starts_again(joined, missed):
    times, restarts = read(np.r_[STAMPS[joined:], STAMPS[missed:]])
    assert restarts == [300 - joined]
    assert times[-1] == STAMPS[-1]
