"""Says what a robot would have to open to reach the ball, whenever that changes.

With the tracker running: python3 examples/fetch_ball.py
"""

from typing import Any

import rclpy
from qqstr_ros.msg import Event
from qqstr_ros.srv import WhereIs
from rclpy.node import Node


class FetchBall(Node):
    def __init__(self) -> None:
        super().__init__("fetch_ball")
        self._where_is = self.create_client(WhereIs, "/qqstr/where_is")
        self._plan = ""
        self.create_subscription(Event, "/qqstr/events", self._on_event, 10)
        self.create_timer(0.5, self._ask)

    def _on_event(self, event: Event) -> None:
        if event.kind == Event.VIOLATION:
            self.get_logger().warning(f"the world is not as believed: {event.explanation}")

    def _ask(self) -> None:
        if self._where_is.service_is_ready():
            self._where_is.call_async(WhereIs.Request(query="ball")).add_done_callback(self._on_answer)

    def _on_answer(self, future: Any) -> None:
        for ball in future.result().matches[:1]:  # the surest comes first
            steps = [f"open {each.label} {each.id}" for each in reversed(ball.containers)]
            plan = ", then ".join([*steps, "grasp"])
            if plan != self._plan:
                self._plan, at = plan, ball.pose.pose.pose.position
                self.get_logger().info(f"{plan} at ({at.x:.2f}, {at.y:.2f}, {at.z:.2f}) in {ball.pose.header.frame_id}")


if __name__ == "__main__":
    rclpy.init()
    try:
        rclpy.spin(FetchBall())
    except (KeyboardInterrupt, rclpy.executors.ExternalShutdownException):
        rclpy.try_shutdown()
