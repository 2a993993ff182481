import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from qqstr_ros import Camera, Frame, Parameters, Pipeline
from qqstr_ros.sim.body import look_at

CAMERA = Camera.typical(320, 240)
SIDES = np.array([0.2, 0.08, 0.06])


def brick(yaw):
    """Depth and mask of a brick on a floor, by the slab method."""
    pose = look_at(np.array([0.0, -0.6, 0.55]), np.zeros(3))
    turn = Rotation.from_rotvec((0, 0, yaw)).as_matrix()
    rays = CAMERA.lift(np.indices(CAMERA.size).T.astype(float), np.ones((240, 320))) @ pose[:3, :3].T @ turn
    eye = pose[:3, 3] @ turn
    ends = np.stack([(corner - eye) / rays for corner in (SIDES * (-0.5, -0.5, 0), SIDES * (0.5, 0.5, 1))])
    near, far = ends.min(axis=0).max(axis=2), ends.max(axis=0).min(axis=2)
    depth = 1000 * np.where(near < far, near, -eye[2] / rays[..., 2])
    return Frame(1, 0.0, CAMERA, None, depth.astype(np.uint16), (near < far).astype(np.uint8), pose=pose)


@pytest.mark.parametrize("yaw", [0.0, 0.5, 1.2, 2.4])
def test_a_brick_gets_its_heading_and_its_sides(yaw):
    (row,) = Pipeline(Parameters(pose={"hands": 0})).update(brick(yaw)).rows
    axes = Rotation.from_quat(row["orientation"]).as_matrix()
    assert abs(axes[:2, 0] @ (np.cos(yaw), np.sin(yaw))) > np.cos(0.1) and axes[2, 2] > 0.99
    assert row["size"] == pytest.approx(SIDES, abs=0.02)
