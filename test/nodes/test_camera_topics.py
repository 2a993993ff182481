"""The camera node against a driver's topics, with the real message_filters, cv_bridge, tf2 and vision_msgs."""

from array import array

import numpy as np
import pytest

pytest.importorskip("qqstr_ros.msg", reason="needs ROS 2 and the built messages: run make setup")
pytest.importorskip("message_filters")

import cv2
from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import TransformStamped
from rclpy.qos import QoSProfile, qos_profile_sensor_data
from rclpy.time import Time
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from std_msgs.msg import Header

from qqstr_ros.nodes import topics
from qqstr_ros.nodes.convert.pictures import pack_camera_info, pack_image, unpack_frame
from qqstr_ros.nodes.topics import Topic
from qqstr_ros.scene.camera import Camera

RNG = np.random.default_rng(0)
COLOR, DEPTH = RNG.integers(0, 255, (48, 64, 3), np.uint8), RNG.integers(300, 3000, (48, 64), np.uint16)
CAMERA = Camera(64, 48, 60.0, 60.0, 32.0, 24.0)
RELIABLE = QoSProfile(depth=10)


def header(seconds, frame="optical"):
    return Header(stamp=Time(nanoseconds=round(seconds * 1e9)).to_msg(), frame_id=frame)


def raw(data, encoding, step, **fields):
    return Image(width=64, height=48, encoding=encoding, step=step, data=array("B", data.tobytes()), **fields)


class Driver:
    def __init__(self, probe, qos=RELIABLE, kind=Image, **parameters):
        self._probe = probe
        names = {"color_topic": "driver/color", "depth_topic": "driver/depth/image", "info_topic": "driver/info"}
        kinds = (kind, kind, CameraInfo)
        offered = [Topic(name, each, qos) for name, each in zip(names.values(), kinds, strict=True)]
        self.color, self.depth, self.info = (probe.publisher(topic, matched=False) for topic in offered)
        self.camera = probe.start("camera", source="topics", **{**names, **parameters})
        self.frames, self.status = probe.collect(topics.FRAMES), probe.diagnostics()
        probe.until(lambda: self.color.get_subscription_count() and self.info.get_subscription_count(), "the camera")
        self.info.publish(pack_camera_info(CAMERA))
        probe.spin(0.1)

    def send(self, seconds, color=None, depth=None, lag=0.0, depth_frame="optical"):
        color, depth = color or pack_image(COLOR), depth or pack_image(DEPTH)
        color.header, depth.header = header(seconds), header(seconds + lag, depth_frame)
        self.color.publish(color)
        self.depth.publish(depth)
        self._probe.spin(0.03)

    def frame(self, *arguments, **options):
        count = len(self.frames)
        self.send(*arguments, **options)
        self._probe.until(lambda: len(self.frames) > count, "a frame")
        return unpack_frame(self.frames[-1])

    def complaint(self, level=DiagnosticStatus.ERROR):
        self.status.clear()
        self._probe.until(lambda: "camera" in self.status and self.status["camera"].level == level, "diagnostics")
        return self.status["camera"].message, {each.key: each.value for each in self.status["camera"].values}


@pytest.mark.parametrize("qos", [RELIABLE, qos_profile_sensor_data], ids=["reliable", "best effort"])
def test_a_camera_of_either_reliability_is_received(probe, qos):
    driver = Driver(probe, qos)
    frame = driver.frame(100.25, lag=0.005)
    assert (frame.color == COLOR).all()
    assert (frame.depth == DEPTH).all()
    assert (frame.camera, frame.time, driver.frames[0].header) == (CAMERA, 0, header(100.25))


def test_padded_rows_metres_and_big_endian_decode_and_truncated_data_is_counted(probe):
    driver = Driver(probe)
    padded = np.pad(COLOR[..., ::-1].reshape(48, -1), ((0, 0), (0, 4)))
    frame = driver.frame(1, raw(padded, "rgb8", 196), raw(DEPTH.astype(">u2"), "16UC1", 128, is_bigendian=1))
    assert (frame.color == COLOR).all()
    assert (frame.depth == DEPTH).all()
    assert (driver.frame(2, depth=raw((DEPTH / 1000).astype("f4"), "32FC1", 256)).depth == DEPTH).all()
    driver.send(3, raw(COLOR[:20], "bgr8", 192))
    message, figures = driver.complaint()
    assert "cut short" in message
    assert figures["dropped"] == "1"
    assert driver.frame(4).time == 3


def test_cv_bridge_converts_a_rare_encoding(probe):
    pytest.importorskip("cv_bridge")
    wide = cv2.cvtColor(COLOR, cv2.COLOR_BGR2RGBA).astype(np.uint16) * 257
    assert (Driver(probe).frame(1, raw(wide, "rgba16", 512)).color == COLOR).all()


def test_compressed_topics_decode_and_depth_as_jpeg_is_refused(probe):
    def compressed(picture, extension, format_, prefix=b""):
        return CompressedImage(format=format_, data=array("B", prefix + cv2.imencode(extension, picture)[1].tobytes()))

    driver = Driver(probe, kind=CompressedImage)
    color = compressed(COLOR, ".png", "bgr8; png compressed bgr8")
    frame = driver.frame(1, color, compressed(DEPTH, ".png", "16UC1; compressedDepth png", bytes(12)))
    assert (frame.color == COLOR).all()
    assert (frame.depth == DEPTH).all()
    driver.send(2, color, compressed(COLOR[..., 0], ".jpg", "jpeg"))
    assert "JPEG" in driver.complaint()[0]


def test_depth_that_is_not_aligned_names_the_aligned_topic(probe):
    driver = Driver(probe)
    driver.send(1, depth_frame="depth_optical")
    assert "driver/aligned_depth_to_color/image_raw" in driver.complaint()[0]
    assert not driver.frames


def test_depth_that_is_seconds_late_gives_a_warning_with_each_count(probe, capfd):
    driver = Driver(probe)
    for index in range(3):
        driver.send(10 + index / 30, lag=-5)
    _, figures = driver.complaint()
    assert figures[f"received: {probe.namespace}/driver/depth/image"] == "3"
    assert figures["received: paired pictures"] == "0"
    assert f"{probe.namespace}/driver/color 3" in capfd.readouterr().err


def test_a_colour_camera_needs_no_depth(probe):
    assert Driver(probe, depth_topic="none").frame(1).depth is None


def test_late_detections_pair_with_their_picture(probe):
    vision = pytest.importorskip("vision_msgs.msg")
    driver = Driver(probe, detections_topic="driver/boxes")
    boxes = probe.publisher(Topic("driver/boxes", vision.Detection2DArray, RELIABLE))
    for index in range(10):
        driver.send(10 + index / 30)
    detection = vision.Detection2D(results=[vision.ObjectHypothesisWithPose()])
    detection.bbox.center.position.x, detection.bbox.center.position.y = 20.0, 30.0
    detection.bbox.size_x, detection.bbox.size_y, detection.results[0].hypothesis.class_id = 10.0, 8.0, "cup"
    boxes.publish(vision.Detection2DArray(header=header(10 + 1 / 30), detections=[detection]))
    (message,) = probe.until(lambda: driver.frames, "a frame")
    assert message.header == header(10 + 1 / 30)
    found = unpack_frame(message).detections
    assert (found.boxes.tolist(), found.labels) == ([[15, 26, 10, 8]], ["cup"])


def test_a_bag_that_loops_goes_on_pairing_and_starts_the_clock_again(probe):
    driver = Driver(probe)
    assert [driver.frame(seconds).time for seconds in (10, 11)] == [0, 1]
    for index in range(35):  # unpaired messages fill the history
        driver.send(12 + index / 10, lag=0.05)
    assert [driver.frame(seconds).time for seconds in (10, 11)] == [0, 1]


def test_a_camera_that_is_unplugged_returns_at_another_resolution(probe):
    driver = Driver(probe)
    driver.frame(1)
    assert "nothing from" in driver.complaint()[0]
    driver.info.publish(pack_camera_info(CAMERA.resized(32, 24)))
    assert driver.frame(6, pack_image(COLOR[::2, ::2]), pack_image(DEPTH[::2, ::2])).camera == CAMERA.resized(32, 24)
    driver.complaint(DiagnosticStatus.OK)


def test_tf_that_is_late_is_waited_for_and_tf_that_stops_drops_the_frame(probe):
    pytest.importorskip("tf2_ros")
    driver = Driver(probe, fixed_frame="odom", gripper_frames=["gripper"])
    tf = probe.publisher(topics.tf())
    robot = TransformStamped(header=header(5, "odom"), child_frame_id="optical")
    gripper = TransformStamped(header=header(5), child_frame_id="gripper")
    robot.transform.translation.x, gripper.transform.translation.z = 2.0, 0.5
    driver.send(5)
    probe.spin(0.02)
    tf.publish(tf.msg_type(transforms=[robot, gripper]))
    (message,) = probe.until(lambda: driver.frames, "a frame")
    frame = unpack_frame(message)
    assert (message.capture.fixed_frame, frame.pose[0, 3], frame.grippers.tolist()) == ("odom", 2, [[0, 0, 0.5]])

    robot.header = header(6, "odom")
    tf.publish(tf.msg_type(transforms=[robot]))
    assert np.isnan(driver.frame(6).grippers).all()

    driver.send(7)
    assert "no transform from optical to odom" in driver.complaint()[0]
    assert len(driver.frames) == 2


def test_standard_pictures_are_published_while_someone_listens(probe):
    driver = Driver(probe)
    colors, depths, infos = (probe.collect(topic) for topic in (topics.COLOR, topics.DEPTH, topics.CAMERA_INFO))
    driver.send(1)
    probe.until(lambda: colors and depths and infos, "all three")
    assert (bytes(colors[0].data), bytes(depths[0].data)) == (COLOR.tobytes(), DEPTH.tobytes())
    assert (infos[0].k[0], infos[0].header) == (60, header(1))


def test_boxes_from_yolo_ros_are_taken(probe):
    yolo = pytest.importorskip("yolo_msgs.msg")
    boxes = probe.publisher(Topic("driver/boxes", yolo.DetectionArray, RELIABLE), matched=False)
    driver = Driver(probe, detections_topic="driver/boxes")
    probe.until(boxes.get_subscription_count, "the camera")
    detection = yolo.Detection(class_name="cup", score=0.8)
    detection.bbox.center.position.x, detection.bbox.center.position.y = 20.0, 30.0
    detection.bbox.size.x, detection.bbox.size.y = 10.0, 8.0
    boxes.publish(yolo.DetectionArray(header=header(10), detections=[detection]))
    found = driver.frame(10).detections
    assert (found.boxes.tolist(), found.scores.tolist(), found.labels) == ([[15, 26, 10, 8]], [0.8], ["cup"])


def test_a_topic_of_another_type_is_named(probe):
    probe.publisher(Topic("driver/boxes", Header, RELIABLE), matched=False)
    assert "is a std_msgs/msg/Header" in Driver(probe, detections_topic="driver/boxes").complaint()[0]
