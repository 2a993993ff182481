"""Small inputs for the graph."""

import numpy as np
import yaml

from qqstr_ros.scene.camera import Camera
from qqstr_ros.scene.detections import Detections
from qqstr_ros.scene.frame import Frame
from qqstr_ros.scene.tracks import NO_PARENT, PLACE, TRACK, State, Tracks

FPS = 15
CAMERA = Camera.typical(640, 480)


def cup_boxes(time):
    """A cup comes down over a ball within 2 s, slides 150 pixels to the right by 4 s, and stays."""
    top = np.interp(time, [0.8, 1.8], [120, 250])
    left = np.interp(time, [2.5, 4.0], [200, 350])
    uncovered = min(30.0, 345 - (top + 100))
    boxes = [("cup", left, top, 80, 100), ("block", 60, 300, 50, 50)]
    return boxes + [("ball", 225, 345 - uncovered, 30, uncovered)] * bool(uncovered > 3)


def write_cup_story(folder, seconds):
    folder.mkdir()
    rows = [
        f"{frame},-1,{x:.1f},{y:.1f},{w:.1f},{h:.1f},0.95,{label}\n"
        for frame in range(1, seconds * FPS + 1)
        for label, x, y, w, h in cup_boxes((frame - 1) / FPS)
    ]
    (folder / "detections.csv").write_text("frame,id,x,y,w,h,conf,label\n" + "".join(rows))
    (folder / "seqinfo.ini").write_text(f"[Sequence]\nframeRate={FPS}\nimWidth=640\nimHeight=480\n")
    return folder


def write_settings(path, **nodes):
    nodes = {"detector": {"detector": "external"}, "pose": {"hands": 0}, **nodes}
    path.write_text(yaml.safe_dump({f"/**/{name}": {"ros__parameters": values} for name, values in nodes.items()}))
    return path


def nested_tracks(count=4, stamp=20.0):
    """Box 5 holds cup 3, which holds ball 1; ball 2 lies in view. The first `count` of them."""
    rows = np.zeros(4, TRACK)
    rows["id"], rows["label"], rows["parent"] = [1, 2, 3, 5], [0, 0, 1, 2], [3, NO_PARENT, 5, NO_PARENT]
    rows["state"] = [State.CONTAINED, State.VISIBLE, State.CONTAINED, State.VISIBLE]
    rows["confidence"], rows["since"], rows["last_seen"] = [0.93, 1, 0.95, 1], [12.4, 0, 15, 0], [12, stamp, 14, stamp]
    rows["box"] = [[310, 250, 20, 20], [100, 250, 20, 20], [300, 210, 40, 60], [270, 190, 100, 90]]
    rows["position"] = [[0, 0.04, 1], [-0.4, 0.04, 1], [0, 0, 1], [0, -0.01, 1]]
    rows["extent"], rows["position_sigma"] = [[0.04] * 3, [0.04] * 3, [0.08, 0.12, 0.08], [0.2] * 3], 0.01
    rows["detection"], rows["presence"], rows["orientation"][:, 3] = -1, 1, 1
    places = np.zeros(2, PLACE)
    places["id"], places["parent"], places["state"], places["probability"] = 1, [3, 5], State.CONTAINED, [0.93, 0.07]
    places["box"], places["position"] = rows["box"][0], rows["position"][0]
    evidence = Detections(np.empty((0, 4)), camera=CAMERA)
    return Tracks(1, stamp, rows[:count], places, ["ball", "cup", "box"], [], evidence)


def tracks_message(tracks, number=1):
    from qqstr_ros.msg import Capture
    from rclpy.time import Time
    from std_msgs.msg import Header

    from qqstr_ros.nodes.convert.reasoned import pack_tracks

    header = Header(stamp=Time(seconds=1000 + tracks.stamp).to_msg(), frame_id="odom")
    message = pack_tracks(tracks, header)
    message.header, message.capture = header, Capture(number=number, time=tracks.stamp, fixed_frame="odom")
    return message


class Stages:
    """Live nodes in this process, fed one frame at a time."""

    def __init__(self, probe, names=("sra", "srr", "detector"), grippers=(), live=False, **parameters):
        from qqstr_ros.nodes import topics

        self._probe, self._number, self._capture = probe, 0, {"grippers": grippers, "live": live}
        self.nodes = {name: probe.start(name, detector="external", hands=0, **parameters) for name in names}
        self.tracks, self._frames = probe.collect(topics.TRACKS), probe.publisher(topics.FRAMES)

    def await_links(self):
        chain = ("/frames", "/detections", "/relations", "/tracks")
        inputs = [it for node in (self._probe.node, *self.nodes.values()) for it in node.subscriptions]
        self._probe.until(
            lambda: all(it.get_publisher_count() for it in inputs if it.topic_name.endswith(chain)), "links"
        )

    def send(self, frame):
        from qqstr_ros.msg import Capture

        from qqstr_ros.nodes.convert.pictures import pack_frame

        self._number += 1
        message = pack_frame(frame)
        message.capture = Capture(number=self._number, time=frame.time, **self._capture)
        self._frames.publish(message)

    def update(self, frame):
        self.send(frame)
        self._probe.until(lambda: self.tracks and self.tracks[-1].capture.number == self._number, "tracks")
        return self.tracks[-1].tracks


def cup_frame(time, **parts):
    boxes = cup_boxes(time)
    found = Detections(np.array([box[1:] for box in boxes]), np.full(len(boxes), 0.95), [box[0] for box in boxes])
    return Frame(1, time, CAMERA, detections=found, **parts)
