import struct

import numpy as np
import pytest
from sources.recordings import camera_info, compressed, image

from qqstr_ros.scene.errors import InputError
from qqstr_ros.sources.images import decode_color, decode_depth
from qqstr_ros.sources.messages import frame_of
from qqstr_ros.sources.pictures import BrokenPictureError

BGR = np.random.default_rng(0).integers(0, 256, (6, 8, 3), dtype=np.uint8)
MILLIMETRES = np.random.default_rng(1).integers(300, 4000, (6, 8), dtype=np.uint16)


@pytest.mark.parametrize(
    "message",
    [
        image(BGR, "bgr8"),
        image(BGR[..., ::-1], "rgb8"),
        image(BGR[..., ::-1], "rgb8", padding=5),
        image(np.dstack([BGR[..., ::-1], BGR[..., :1]]), "rgba8"),
        image((BGR.astype(np.uint16) << 8).astype(">u2"), "bgr16"),
        compressed(BGR, "rgb8; png compressed bgr8"),
        compressed(BGR, "png"),
    ],
)
def test_colour_decodes_exactly(message):
    assert np.array_equal(decode_color(message), BGR)


def test_bayer_gives_its_colours_in_the_right_order():
    mosaic = np.tile(np.array([[200, 100], [100, 10]], np.uint8), (4, 4))
    assert decode_color(image(mosaic, "bayer_rggb8"))[3, 3].tolist() == [10, 100, 200]


@pytest.mark.parametrize(
    "message",
    [
        image(MILLIMETRES, "16UC1"),
        image(MILLIMETRES, "16UC1", padding=3),
        image(MILLIMETRES.astype(">u2"), "16UC1"),
        image((MILLIMETRES / 1000).astype("<f4"), "32FC1"),
        image((MILLIMETRES / 1000).astype(">f4"), "32FC1", padding=4),
        compressed(MILLIMETRES, "16UC1; compressedDepth png", prefix=bytes(12)),
        compressed(MILLIMETRES, "16UC1; png compressed "),
    ],
)
def test_depth_decodes_to_the_same_millimetres(message):
    depth = decode_depth(message)
    assert depth.dtype == np.uint16
    assert np.array_equal(depth, MILLIMETRES)


def test_compressed_float_depth_is_inverted():
    a, b = 10100.0, 1 - 10100 / 10
    inverse = np.rint(a / (MILLIMETRES / 1000) + b).astype(np.uint16)
    inverse[0, 0] = 0
    depth = decode_depth(compressed(inverse, "32FC1; compressedDepth", prefix=struct.pack("<iff", 0, a, b)))
    assert depth[0, 0] == 0
    assert np.abs(depth.astype(int) - MILLIMETRES).ravel()[1:].max() <= 1


def test_what_is_no_distance_is_unknown():
    metres = np.array([[0, np.nan, np.inf, -np.inf, -1, 1e30, 1.5]], np.float32)
    assert decode_depth(image(metres, "32FC1")).tolist() == [[0, 0, 0, 0, 0, 0, 1500]]


def test_depth_as_jpeg_is_refused_with_the_reason():
    with pytest.raises(InputError, match=r"JPEG.*compressedDepth") as refusal:
        decode_depth(compressed(BGR[..., 0], "16UC1; jpeg compressed mono8", ".jpg"))
    assert not isinstance(refusal.value, BrokenPictureError)


@pytest.mark.parametrize("message", [image(BGR, "bgr8"), compressed(BGR, "png"), compressed(BGR, "jpeg", ".jpg")])
def test_truncated_data_is_a_broken_picture(message):
    message.data = message.data[:-20]
    with pytest.raises(BrokenPictureError):
        decode_color(message)


def test_an_unknown_encoding_lists_the_known_ones():
    with pytest.raises(InputError, match=r"'nv24'.*rgb8"):
        decode_color(image(BGR, "nv24"))


def test_depth_and_calibration_at_another_scale_are_brought_to_the_colour_picture():
    frame = frame_of(1, image(BGR, "bgr8"), image(MILLIMETRES[::2, ::2], "16UC1"), camera_info(16, 12, focal=20.0))
    assert frame.depth.shape == (6, 8)
    assert (frame.camera.size, frame.camera.fx) == ((8, 6), 10.0)


def test_a_driver_without_calibration_gets_a_typical_camera():
    assert frame_of(1, image(BGR, "bgr8"), None, camera_info(8, 6, focal=0.0)).camera.fx > 0
