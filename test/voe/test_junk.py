import numpy as np
import pytest

from qqstr_ros import Camera, Detections, Tracker
from qqstr_ros.perception.shapes.surveyor import Surveyor
from qqstr_ros.scene.detections import Flag
from qqstr_ros.scene.network import load_network
from qqstr_ros.scene.patches import cut_patches
from qqstr_ros.voe.monitor import Monitor

CAMERA = Camera.typical(160, 120)
FLOOR = np.array([0.0, -0.9, -0.436, 0.5])


def junk(seed, frames=120):
    """Squares that drift, stop, jump, swell and vanish, with and without depth, under uneven stamps."""
    rng = np.random.default_rng(seed)
    rays = CAMERA.lift(np.indices(CAMERA.size).T.astype(float), np.ones((120, 160)))
    floor = np.clip(-FLOOR[3] / np.minimum(rays @ FLOOR[:3], -1e-3), 0, 3)
    places, speeds, time = rng.uniform(0, 120, (5, 2)), np.zeros((5, 2)), 0.0
    sizes, colors, lifts = rng.integers(1, 40, (5, 2)), rng.integers(0, 256, (6, 3), np.uint8), rng.uniform(0.7, 1, 5)
    shown, holed = np.ones((2, 5), bool)
    for number in range(1, frames):
        time += rng.choice([0.033, 0.1, 0.0, 0.001], p=(0.85, 0.1, 0.03, 0.02))
        speeds = np.where(rng.random((5, 1)) < 0.06, rng.normal(0, 4, (5, 2)) * (rng.random((5, 1)) < 0.6), speeds)
        places = (places + speeds + 10) % 150 - 10
        sizes = np.where(rng.random((5, 1)) < 0.02, rng.integers(1, 40, (5, 2)), sizes)
        shown ^= rng.random(5) < np.where(shown, 0.03, 0.15)
        holed ^= rng.random(5) < np.where(holed, 0.3, 0.02)
        segments, depth = np.zeros((120, 160), np.uint8), floor.copy()
        for index in np.flatnonzero(shown):
            (x, y), (w, h) = places[index].astype(int).clip(0), sizes[index]
            segments[y : y + h, x : x + w] = index + 1
            depth[y : y + h, x : x + w] = floor[min(y + h, 119), 0] * lifts[index] * (not holed[index])
        yield number, time, segments, colors[segments], depth


def detections(seed, surveyor, time, segments, color, depth):
    values = np.unique(segments[segments > 0])
    pixels = [np.argwhere(segments == value)[:, ::-1] for value in values]
    boxes = np.array([(*p.min(axis=0), *(np.ptp(p, axis=0) + 1)) for p in pixels], float).reshape(-1, 4)
    millimetres = (depth * 1000).astype(np.uint16) if seed % 4 else None
    found = Detections(boxes, camera=CAMERA, patches=cut_patches(segments, values, boxes, color, millimetres))
    found.flags = np.where((values == 5) & (seed % 3 == 0), Flag.HAND, 0).astype(np.uint8)
    found.patches[found.flags > 0] = np.zeros(1, found.patches.dtype)
    if millimetres is None:
        found.backdrop = segments[::2, ::2] == 0
    else:
        found.depth = depth[1::2, 1::2].astype(np.float32)
        found.support, found.gravity = (FLOOR, -FLOOR[:3]) if seed % 4 > 1 else (None, None)
    found.shapes = surveyor.measure(found, time)
    return found


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(16))
def test_whatever_is_seen_the_verdict_is_well_formed(seed):
    monitor, tracker, surveyor = Monitor(), Tracker(CAMERA.size), Surveyor(load_network("forms"))
    for _, time, *pictures in junk(seed):
        verdict = monitor.update(tracker.update(detections(seed, surveyor, time, *pictures), time))
        assert 0 <= verdict.surprise <= 1
        assert all(0.5 <= v.confidence <= 1 and np.isfinite(v.box).all() for v in verdict.violations)
