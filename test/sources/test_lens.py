"""A bag's pictures give the true directions, whatever its CameraInfo says of crop, binning and lens."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from sources import recordings as ros
from sources.recordings import START, write_bag

from qqstr_ros.scene.errors import InputError
from qqstr_ros.scene.parameters.camera import CameraParameters
from qqstr_ros.sources import open_source

POINT = np.array([0.42, -0.25, 1.0])
PLAIN = ros.camera_info(640, 480, 420.0)
K = PLAIN.k.reshape(3, 3)
P = K * [[0.85], [0.85], [1]]
BARREL, FISHEYE = np.array([-0.28, 0.07, 0, 0, 0]), np.array([0.05, 0.01, 0, 0])
STILL = np.zeros(3), np.zeros(3)


def first_frame(folder, records, **settings):
    with open_source(write_bag(folder / "run", records), CameraParameters(**settings)) as source:
        return next(iter(source))


def dotted(pixel, size):
    return cv2.circle(np.zeros((*size[::-1], 3), np.uint8), np.rint(pixel).astype(int).tolist(), 3, (255,) * 3, -1)


@pytest.mark.parametrize(
    ("topic", "changes", "pixel", "size"),
    [
        (
            "image_raw",
            {"roi": ros.message("sensor_msgs/RegionOfInterest", 240, 60, 300, 400, False)},
            (K @ POINT)[:2] - (240, 60),
            (400, 300),
        ),
        ("image_raw", {"binning_x": 2, "binning_y": 2}, (K @ POINT)[:2] / 2, (320, 240)),
        ("image_rect", {"d": BARREL, "p": (P @ np.eye(3, 4)).ravel()}, (P @ POINT)[:2], (640, 480)),
        ("image_raw", {"d": BARREL}, cv2.projectPoints(POINT, *STILL, K, BARREL)[0].ravel(), (640, 480)),
        (
            "image_raw",
            {"d": FISHEYE, "distortion_model": "equidistant"},
            cv2.fisheye.projectPoints(POINT[None, None], *STILL, K, FISHEYE)[0].ravel(),
            (640, 480),
        ),
    ],
    ids=["cropped", "binned", "rectified", "barrel", "fisheye"],
)
def test_a_point_a_metre_away_is_placed_within_a_centimetre(tmp_path, topic, changes, pixel, size):
    info, picture = replace(PLAIN, **changes), ros.image(dotted(pixel, size), "bgr8")
    frame = first_frame(tmp_path, [(START, "/cam/camera_info", info), (START, f"/cam/{topic}", picture)])
    rows, columns = np.nonzero(frame.color[..., 0] > 128)
    assert frame.camera.lift(np.array([columns.mean(), rows.mean()]), 1.0) == pytest.approx(POINT, abs=0.01)


def test_a_lens_of_no_known_kind_is_refused(tmp_path):
    info, picture = replace(PLAIN, d=np.ones(3)), ros.image(dotted((9, 9), (640, 480)), "bgr8")
    with pytest.raises(InputError, match="'plumb_bob' with 3 numbers"):
        first_frame(tmp_path, [(START, "/cam/camera_info", info), (START, "/cam/image_raw", picture)])


@pytest.mark.parametrize("name", ["camera_link", "camera_optical_frame"])
def test_pictures_stamped_with_a_body_frame_look_the_same_way(tmp_path, name):
    body = Rotation.from_euler("ZY", (70, 30), degrees=True)
    optical = body * Rotation.from_quat((-0.5, 0.5, -0.5, 0.5))
    turn = (optical if "optical" in name else body).as_quat()
    records = [
        (START, "/tf_static", ros.tf("odom", name, START, (0, 0, 1), turn)),
        (START, "/cam/camera_info", ros.camera_info(frame=name)),
        (START, "/cam/image_raw", ros.image(ros.color_of(0), "bgr8", frame=name)),
    ]
    assert first_frame(tmp_path, records, fixed_frame="odom").pose[:3, :3] == pytest.approx(optical.as_matrix())


@pytest.mark.parametrize("units", [1, 1000], ids=["metres", "millimetres"])
def test_float_depth_is_read_in_either_unit(tmp_path, units):
    depth = ros.image(np.full((24, 32), 1.25 * units, np.float32), "32FC1")
    records = [*ros.camera_stream(1, depth_delay=None), (START, ros.DEPTH, depth)]
    assert (first_frame(tmp_path, records).depth == 1250).all()
