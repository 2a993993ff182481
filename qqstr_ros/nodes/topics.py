"""The graph's own topics, each with its type and quality of service."""

from typing import Any, NamedTuple

from geometry_msgs.msg import PointStamped
from rclpy.qos import DurabilityPolicy, QoSProfile
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Bool
from visualization_msgs.msg import MarkerArray

import qqstr_ros.msg as msg
from qqstr_ros.nodes.optional import require


class Topic(NamedTuple):
    name: str
    kind: Any
    qos: QoSProfile


# All are reliable, as DDS loses most large messages otherwise. The short history is what drops frames: a slow node
# takes the newest picture rather than fall behind, and no publisher ever waits.
_PICTURES = QoSProfile(depth=2)
_RESULTS = QoSProfile(depth=10)

FRAMES = Topic("frames", msg.Frame, _PICTURES)
DETECTIONS = Topic("detections", msg.Detections, _RESULTS)
HANDS = Topic("hands", msg.Hands, _RESULTS)
RELATIONS = Topic("relations", msg.RelationGraphs, _RESULTS)
TRACKS = Topic("tracks", msg.Tracks, _RESULTS)
VERDICTS = Topic("verdicts", msg.Verdict, _RESULTS)
EVENTS = Topic("events", msg.Event, QoSProfile(depth=200, durability=DurabilityPolicy.TRANSIENT_LOCAL))
DESCRIPTIONS = Topic("descriptions", msg.Description, QoSProfile(depth=500))
FACTS = Topic("facts", msg.Fact, QoSProfile(depth=50))
CLICKS = Topic("/clicked_point", PointStamped, _RESULTS)
MARKERS = Topic("markers", MarkerArray, _RESULTS)
ANNOTATED = Topic("annotated", Image, _PICTURES)
COLOR = Topic("color/image_raw", Image, _PICTURES)
DEPTH = Topic("depth/image_raw", Image, _PICTURES)
PICTURES_ONLY = Topic("pictures_only", Bool, QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL))
CAMERA_INFO = Topic("color/camera_info", CameraInfo, _PICTURES)


def objects() -> Topic:
    """Like the next three, it needs a package that may be missing, and raises InputError then."""
    return Topic("objects", require("vision_msgs.msg", "the topic 'objects'").Detection3DArray, _RESULTS)


def planning_scene() -> Topic:
    return Topic("/planning_scene", require("moveit_msgs.msg", "collision_objects").PlanningScene, _RESULTS)


def tf() -> Topic:
    return Topic("/tf", require("tf2_msgs.msg", "publish_tf").TFMessage, _RESULTS)


def tf_static() -> Topic:
    return Topic("/tf_static", tf().kind, QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL))


def newest(topic: Topic) -> Topic:
    """The topic, for a reader that has no use for any message but the last."""
    return topic._replace(qos=QoSProfile(depth=1))
