"""Fetches a thing by name: asks where it is, says what to open and where to grasp, and tells the tracker afterwards.

With the tracker running: python3 examples/fetch.py the red ball
"""

import sys
from typing import Any

import rclpy
from qqstr_ros.msg import Track
from qqstr_ros.srv import Tell, WhereIs
from rclpy.node import Node
from rclpy.utilities import remove_ros_args


class Fetch(Node):
    def __init__(self) -> None:
        super().__init__("fetch")
        self._where_is = self.create_client(WhereIs, "/qqstr/where_is")
        self._tell = self.create_client(Tell, "/qqstr/tell")

    def fetch(self, words: str) -> None:
        while not (answer := self._call(self._where_is, WhereIs.Request(query=words))) or not answer.matches:
            self.get_logger().info(answer.message if answer else "waiting for the tracker", throttle_duration_sec=5.0)
            rclpy.spin_once(self, timeout_sec=0.5)
        found = answer.matches[0]  # the best comes first
        self.get_logger().info(found.sentence)
        if found.track.state == Track.LOST or found.track.presence < 0.5:  # there is only its last known place
            return
        if found.open_first > 0:
            self._move(f"open object {found.open_first}", found.open_first_pose.pose, found.pose.header.frame_id)
        self._move(f"grasp {100 * found.track.size.y:.0f} cm wide", found.pose.pose.pose, found.pose.header.frame_id)
        told = self._call(self._tell, Tell.Request(kind=Tell.Request.GRASPED, object=str(found.track.id)))
        self.get_logger().info(f"told the tracker: {told.message if told else 'no answer'}")

    def _move(self, action: str, pose: Any, frame: str) -> None:
        """This is where a robot plans and moves."""
        at = pose.position
        self.get_logger().info(f"{action} at ({at.x:.2f}, {at.y:.2f}, {at.z:.2f}) in {frame}")

    def _call(self, client: Any, request: Any) -> Any:
        if not client.wait_for_service(1.0):
            return None
        future = client.call_async(request)
        rclpy.spin_until_future_complete(self, future, timeout_sec=5.0)
        return future.result()


if __name__ == "__main__":
    rclpy.init()
    try:
        Fetch().fetch(" ".join(remove_ros_args(sys.argv)[1:]) or "ball")
    except (KeyboardInterrupt, rclpy.executors.ExternalShutdownException):
        pass
    finally:
        rclpy.try_shutdown()
