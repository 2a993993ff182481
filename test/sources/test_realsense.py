"""Through the SDK's own pipeline, on recordings of its software device."""

import time
from itertools import islice

import numpy as np
import pytest

from qqstr_ros.scene.errors import InputError
from qqstr_ros.scene.parameters.camera import CameraParameters
from qqstr_ros.sources import open_source

rs = pytest.importorskip("pyrealsense2", exc_type=ImportError)

from qqstr_ros.sources.realsense import RealSense  # noqa: E402

COUNT, DEPTH_UNIT, SERIAL = 12, 0.0005, "0123456"


def add_video(sensor, kind, pixel_format, depth, size, focal, fps):
    lens = rs.intrinsics()
    lens.width, lens.height, lens.ppx, lens.ppy, lens.fx, lens.fy = *size, size[0] / 2, size[1] / 2, focal, focal
    stream = rs.video_stream()
    stream.type, stream.uid, stream.fps, stream.fmt, stream.bpp = kind, int(kind), fps, pixel_format, depth
    stream.width, stream.height, stream.intrinsics = *size, lens
    return sensor.add_video_stream(stream, True)


def stamped(frame, profile, index):
    frame.profile, frame.frame_number, frame.timestamp = profile, index + 1, 1000 + index * 1000 / 30
    frame.domain = rs.timestamp_domain.hardware_clock
    return frame


def record(path, size=(64, 48), imu_samples=COUNT, fps=30, delay=0.0, serial=SERIAL):
    """Depth shows a wall, and a square before it. Colour has twice the focal length, and is turned and shifted."""
    device = rs.software_device()
    device.register_info(rs.camera_info.serial_number, serial)
    sensors = stereo, rgb, imu = [device.add_sensor(name) for name in ("Stereo", "RGB", "Motion")]
    motion = rs.motion_stream()
    motion.type, motion.uid, motion.fps, motion.fmt = rs.stream.accel, 9, 100, rs.format.motion_xyz32f
    profiles = depth, color, accel = (
        add_video(stereo, rs.stream.depth, rs.format.z16, 2, size, 30, fps),
        add_video(rgb, rs.stream.color, rs.format.rgb8, 3, size, 60, fps),
        imu.add_motion_stream(motion, True),
    )
    stereo.add_read_only_option(rs.option.depth_units, DEPTH_UNIT)
    together, beside = rs.extrinsics(), rs.extrinsics()
    together.rotation, together.translation = np.eye(3).ravel().tolist(), [0, 0, 0]
    beside.rotation, beside.translation = [0.995, 0.1, 0, -0.1, 0.995, 0, 0, 0, 1], [0.1, 0, 0]
    depth.register_extrinsics_to(color, beside)
    depth.register_extrinsics_to(accel, together)
    recorder = rs.recorder(str(path), device)
    for sensor, profile in zip(sensors, profiles, strict=True):
        sensor.open(profile)
        sensor.start(rs.frame_queue())
    time.sleep(delay)
    for index in range(COUNT):
        felt, vector = rs.software_motion_frame(), rs.vector()
        vector.x, vector.y, vector.z = 0, -0.6 * 9.8, -0.8 * 9.8
        felt.data = vector
        if index < imu_samples:
            imu.on_motion_frame(stamped(felt, accel.as_motion_stream_profile(), index))
        units = np.full(size[::-1], (2000 + index) * 2, np.uint16)
        units[20:28, 32:40] = 2000
        for sensor, profile, pixels in (
            (stereo, depth, units),
            (rgb, color, np.full((*size[::-1], 3), (200, 100, index), np.uint8)),
        ):
            frame = rs.software_video_frame()
            frame.pixels, frame.stride, frame.bpp, frame.depth_units = pixels, *pixels.strides[:2], DEPTH_UNIT
            sensor.on_video_frame(stamped(frame, profile.as_video_stream_profile(), index))
        time.sleep(1 / 30)  # the recorder notes when each frame came, and plays it back at that pace
    for sensor in sensors:
        sensor.stop()
        sensor.close()
    del recorder
    return path


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    return record(tmp_path_factory.mktemp("sdk") / "small.db3")


@pytest.fixture
def context():
    """Sees no camera that may be plugged into this machine."""
    return rs.context({"device-mask": int(rs.product_line.sw_only), "dds": False})


@pytest.fixture
def plugged_in(context, recording):
    """The recording stands in for a camera for as long as the device is held."""
    return context.load_device(str(recording))


def test_a_recording_gives_each_moment_once(recording):
    with open_source(recording) as source:
        frames = list(source)
    assert [(f.color[0, 0].tolist(), f.depth[10, 25]) for f in frames] == [
        ([i, 100, 200], 2000 + i) for i in range(COUNT)
    ]
    assert np.diff([frame.time for frame in frames]) == pytest.approx(1 / 30, abs=1e-4)


@pytest.mark.parametrize("live", [False, True])
def test_depth_is_aligned_to_colour_and_gravity_points_down(context, plugged_in, recording, live):
    with RealSense(CameraParameters(width=64, height=48), context) if live else open_source(recording) as source:
        frame = next(iter(source))
    assert (frame.camera.size, frame.camera.fx) == ((64, 48), 60)
    rows, columns = np.nonzero(frame.depth == 1000)
    assert [columns.mean(), rows.mean(), len(rows) ** 0.5] == pytest.approx([45.1, 23.7, 16.5], abs=0.7)
    assert frame.gravity == pytest.approx([-0.06, 0.597, 0.8], abs=1e-3)


def test_a_real_cameras_recording_is_aligned_as_the_sdk_aligns_it(context, shared):
    path = shared / "data" / "bags" / "realsense_sdk.bag"
    with open_source(path) as source:
        (frame,) = source
    config, pipeline = rs.config(), rs.pipeline(context)
    config.enable_device_from_file(str(path))
    pipeline.start(config)
    reference = np.array(rs.align(rs.stream.color).process(pipeline.wait_for_frames()).get_depth_frame().get_data())
    pipeline.stop()
    assert frame.camera.fx == pytest.approx(613.2, abs=0.1)
    assert np.mean((frame.depth > 0) == (reference > 0)) > 0.95
    both = (frame.depth > 0) & (reference > 0)
    # The SDK takes the later depth picture, and leaves its values as distances from the depth sensor.
    assert np.quantile(np.abs(frame.depth[both] / reference[both] - 1), 0.9) < 0.03


def test_no_camera_is_a_clear_error(context):
    with pytest.raises(InputError, match="no RealSense camera is connected"):
        RealSense(CameraParameters(), context)


def test_a_wrong_serial_or_mode_lists_what_there_is(context, plugged_in):
    with pytest.raises(InputError, match=f"serial '9'; found {SERIAL}"):
        RealSense(CameraParameters(serial="9"), context)
    with pytest.raises(InputError, match="no mode 640x480@30; it offers 64x48@30"):
        RealSense(CameraParameters(), context)


def test_a_camera_that_falls_silent_is_opened_again(context, plugged_in, caplog, monkeypatch):
    monkeypatch.setattr("qqstr_ros.sources.realsense._SILENT_SECONDS", 0.5)
    with RealSense(CameraParameters(width=64, height=48, serial=SERIAL), context) as camera:
        stream = iter(camera)
        frames = list(islice(stream, COUNT + 2))
    assert [frame.number for frame in frames] == list(range(1, COUNT + 3))
    assert abs(frames[-1].time - time.time()) < 60
    assert "is lost" in caplog.text
    assert list(stream) == []


def test_a_silent_imu_does_not_hold_up_the_pictures(context, tmp_path, monkeypatch):
    monkeypatch.setattr("qqstr_ros.sources.realsense._START_SECONDS", 0.5)
    device = context.load_device(str(record(tmp_path / "no_imu.db3", imu_samples=0)))
    with RealSense(CameraParameters(width=64, height=48), context) as camera:
        frame = next(iter(camera))
    assert (frame.depth.any(), frame.gravity) == (True, None)
    del device


def test_a_camera_whose_first_picture_is_slow_is_not_restarted(context, tmp_path, caplog, monkeypatch):
    monkeypatch.setattr("qqstr_ros.sources.realsense._SILENT_SECONDS", 0.3)
    device = context.load_device(str(record(tmp_path / "slow.db3", delay=1.2)))
    with RealSense(CameraParameters(width=64, height=48), context) as camera:
        assert next(iter(camera)).depth.any()  # not always the first recorded: a busy SDK drops frames
    assert "is lost" not in caplog.text
    del device


def test_a_link_that_offers_only_15_hz_is_used_with_a_note(context, tmp_path, caplog):
    device = context.load_device(str(record(tmp_path / "usb2.db3", fps=15)))
    with RealSense(CameraParameters(width=64, height=48), context) as camera:
        assert (camera.fps, next(iter(camera)).depth.any()) == (15, True)
    assert "USB 2" in caplog.text
    del device


def test_an_imu_that_repeats_its_last_sample_is_noticed(context, tmp_path, caplog, monkeypatch):
    monkeypatch.setattr("qqstr_ros.sources.realsense._STUCK_SECONDS", 0.1)
    monkeypatch.setattr("qqstr_ros.sources.realsense._SILENT_SECONDS", 0.5)
    device = context.load_device(str(record(tmp_path / "stuck.db3", imu_samples=2)))
    with RealSense(CameraParameters(width=64, height=48), context) as camera:
        frames = list(islice(camera, 2 * COUNT))
    assert any(frame.gravity is not None for frame in frames)
    assert any(frame.gravity is None for frame in frames[2:])
    assert "repeats its last sample" in caplog.text
    del device


def test_a_device_that_cannot_be_opened_does_not_stop_the_next(context, plugged_in, monkeypatch, tmp_path):
    second = context.load_device(str(record(tmp_path / "busy.db3", serial="busy")))

    def serial_of(device):
        if (serial := device.get_info(rs.camera_info.serial_number)) == "busy":
            raise RuntimeError("failed to set power state")
        return serial

    monkeypatch.setattr("qqstr_ros.sources.realsense._serial_of", serial_of)
    assert RealSense(CameraParameters(width=64, height=48), context).name.endswith(SERIAL)
    with pytest.raises(InputError, match="cannot be opened: failed to set power state"):
        RealSense(CameraParameters(serial="busy"), context)
    del second
