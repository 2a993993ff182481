"""Writes small bags, as a robot's drivers and recorder would."""

import cv2
import numpy as np
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_typestore

from qqstr_ros.sources.bag.reader import known_types

COLOR = "/camera/camera/color/image_raw"
INFO = "/camera/camera/color/camera_info"
DEPTH = "/camera/camera/aligned_depth_to_color/image_raw"
OPTICAL = "camera_color_optical_frame"
START = 1_700_000_000.0


def message(kind, *arguments, **fields):
    package, name = kind.split("/")
    return known_types().types[f"{package}/msg/{name}"](*arguments, **fields)


def header(time, frame=OPTICAL):
    stamp = message("builtin_interfaces/Time", int(time), round(time % 1 * 1e9))
    return message("std_msgs/Header", stamp, frame)


def image(pixels, encoding, time=START, frame=OPTICAL, padding=0):
    rows = np.pad(np.ascontiguousarray(pixels).reshape(len(pixels), -1).view(np.uint8), ((0, 0), (0, padding)))
    height, width = pixels.shape[:2]
    big_endian = int(pixels.dtype.byteorder == ">")
    return message(
        "sensor_msgs/Image", header(time, frame), height, width, encoding, big_endian, rows.shape[1], rows.ravel()
    )


def compressed(pixels, form, suffix=".png", prefix=b"", time=START):
    data = prefix + cv2.imencode(suffix, pixels)[1].tobytes()
    return message("sensor_msgs/CompressedImage", header(time), form, np.frombuffer(data, np.uint8))


def camera_info(width=32, height=24, focal=40.0, time=START, frame=OPTICAL):
    matrix = np.array([focal, 0, (width - 1) / 2, 0, focal, (height - 1) / 2, 0, 0, 1])
    area = message("sensor_msgs/RegionOfInterest", 0, 0, 0, 0, False)
    fields = (height, width, "plumb_bob", np.zeros(5), matrix, np.eye(3).ravel(), np.zeros(12), 0, 0, area)
    return message("sensor_msgs/CameraInfo", header(time, frame), *fields)


def tf(parent, child, time, shift=(0, 0, 0), turn=(0, 0, 0, 1)):
    parts = message("geometry_msgs/Vector3", *shift), message("geometry_msgs/Quaternion", *turn)
    transform = message("geometry_msgs/Transform", *parts)
    stamped = message("geometry_msgs/TransformStamped", header(time, parent), child, transform)
    return message("tf2_msgs/TFMessage", [stamped])


def detections(time, *found):
    """Each of `found` is x, y, w, h and a dictionary of scores by class."""
    origin = message("geometry_msgs/Point", 0, 0, 0), message("geometry_msgs/Quaternion", 0, 0, 0, 1)
    pose = message("geometry_msgs/PoseWithCovariance", message("geometry_msgs/Pose", *origin), np.zeros(36))

    def one(x, y, w, h, scores):
        center = message("vision_msgs/Pose2D", message("vision_msgs/Point2D", x + w / 2, y + h / 2), 0.0)
        guesses = [message("vision_msgs/ObjectHypothesis", *item) for item in scores.items()]
        results = [message("vision_msgs/ObjectHypothesisWithPose", guess, pose) for guess in guesses]
        box = message("vision_msgs/BoundingBox2D", center, w, h)
        return message("vision_msgs/Detection2D", header(time), results, box, "")

    return message("vision_msgs/Detection2DArray", header(time), [one(*item) for item in found])


def color_of(index, size=(32, 24)):
    return np.full((size[1], size[0], 3), (index, 100, 200), np.uint8)


def depth_of(index, size=(32, 24)):
    return np.full((size[1], size[0]), 1000 + index, np.uint16)


def camera_stream(count, depth_delay=0.0, start=START):
    """Records of a 30 Hz camera: (time of receipt, topic, message). A `depth_delay` of None means no depth."""
    for index in range(count):
        time = start + index / 30
        yield time, COLOR, image(color_of(index), "bgr8", time)
        yield time, INFO, camera_info(time=time)
        if depth_delay is not None:
            yield time + 0.004, DEPTH, image(depth_of(index), "16UC1", time + depth_delay)


def write_bag(path, records, storage="mcap"):
    types = known_types()
    with rosbag2.Writer(path, version=9, storage_plugin=rosbag2.StoragePlugin[storage.upper()]) as writer:
        _write(writer, records, types, types.serialize_cdr)
    return path


def write_ros1_bag(path, count):
    types = get_typestore(Stores.ROS1_NOETIC)
    records = []
    for time, topic, new in camera_stream(count):
        fields = {name.upper() if len(name) == 1 else name: value for name, value in vars(new).items()}
        fields["header"] = types.types["std_msgs/msg/Header"](0, new.header.stamp, OPTICAL)
        records.append((time, topic, types.types[fields.pop("__msgtype__")](**fields)))
    with rosbag1.Writer(path) as writer:
        _write(writer, records, types, types.serialize_ros1)
    return path


def _write(writer, records, types, serialize):
    connections = {}
    for time, topic, content in sorted(records, key=lambda record: record[0]):
        if topic not in connections:
            connections[topic] = writer.add_connection(topic, content.__msgtype__, typestore=types)
        writer.write(connections[topic], round(time * 1e9), serialize(content, content.__msgtype__))
