import numpy as np
import pytest

from qqstr_ros.sim.scenes import make_scene
from qqstr_ros.sim.shapes import Solid
from qqstr_ros.sim.tabletop.stories import STORIES

TOLERANCE = 0.003


def surface(part):
    """Points on a part's skin, in its own frame."""
    a, b, c = part.size
    grid = np.stack(np.meshgrid(*[np.linspace(-1, 1, 7)] * 3), axis=-1).reshape(-1, 3)
    cube = grid[np.abs(grid).max(axis=1) == 1]
    ball = cube / np.linalg.norm(cube, axis=1, keepdims=True)
    if part.solid == Solid.BOX:
        return cube * part.size
    if part.solid == Solid.ELLIPSOID:
        return ball * part.size
    if part.solid == Solid.CAPSULE:
        return ball * a + cube * (0, 0, c)
    angle, level = (x.ravel() for x in np.meshgrid(np.linspace(0, 6.28, 24), np.linspace(0, 1, 8)))
    radius = a + (b - a) * level
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle), (2 * level - 1) * c])


def depth_inside(part, points):
    a, b, c = part.size
    flat, z = np.hypot(points[..., 0], points[..., 1]), points[..., 2]
    if part.solid == Solid.BOX:
        return (part.size - np.abs(points)).min(axis=-1)
    if part.solid == Solid.ELLIPSOID:
        return (1 - np.linalg.norm(points / part.size, axis=-1)) * min(part.size)
    if part.solid == Solid.CAPSULE:
        return a - np.hypot(flat, np.maximum(np.abs(z) - c, 0))
    return np.minimum(a + (b - a) * (z + c) / (2 * c) - flat, c - np.abs(z))


def intrusions(scene, step):
    """(id, id, frame, metres) wherever one object's skin is inside another's solid."""
    moments = scene.moments[::step]
    # An unreported arm belongs to the hand before it.
    owners = np.maximum.accumulate([body.id for body in scene.bodies])
    for i, body in enumerate(scene.bodies[1:], 1):
        local = np.concatenate([surface(part) @ part.rotation.T + part.offset for part in body.parts])
        world = local @ moments["rotation"][:, i].transpose(0, 2, 1) + moments["position"][:, i, None]
        for j, other in enumerate(scene.bodies):
            if owners[i] == owners[j]:
                continue
            inside = (world - moments["position"][:, j, None]) @ moments["rotation"][:, j]
            for part in other.parts:
                near = np.linalg.norm(inside - part.offset, axis=-1) < sum(part.size)
                near &= (moments["present"][:, i] & moments["present"][:, j])[:, None]
                if part.solid != Solid.CUP and near.any():
                    depth = depth_inside(part, (inside[near] - part.offset) @ part.rotation)
                    if depth.max() > TOLERANCE:
                        yield body.id, other.id, np.nonzero(near)[0][depth.argmax()] * step + 1, depth.max()


@pytest.mark.parametrize("story", STORIES)
def test_nothing_passes_through_anything(story):
    assert list(intrusions(make_scene(story, 1, size=(160, 120), fps=10), step=2)) == []
