"""Brings the nodes up in order and down in reverse, and back up when one has been respawned."""

from typing import Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.logging import LoggingSeverity
from rclpy.node import Node
from rclpy.task import Future
from std_msgs.msg import Header
from std_srvs.srv import Trigger

from qqstr_ros.nodes.base import every
from qqstr_ros.nodes.graph import MANAGER, NAMESPACE, STAGES
from qqstr_ros.nodes.member import Member
from qqstr_ros.nodes.scratch import Scratch
from qqstr_ros.srv import ManageNodes

_COMMAND = ManageNodes.Request
_GOALS = {
    _COMMAND.STARTUP: "active",
    _COMMAND.PAUSE: "inactive",
    _COMMAND.RESUME: "active",
    _COMMAND.RESET: "unconfigured",
    _COMMAND.SHUTDOWN: "finalized",
}
_PERIOD = 0.5  # seconds between polls


def _step(state: str, goal: str) -> tuple[str, str] | None:
    """The next transition from a state towards a goal, and the state that it leads to."""
    if state in (goal, "finalized"):
        return None
    if state == "active":
        return "deactivate", "inactive"
    if goal == "finalized":
        return "shutdown", goal
    if state == "unconfigured":
        return "configure", "inactive"
    return ("activate", goal) if goal == "active" else ("cleanup", goal)


class LifecycleManagerNode(Node):
    """Holds one goal for the graph, and keeps moving each node towards it."""

    def __init__(self, live: bool = True, **options: Any) -> None:
        options.setdefault("namespace", NAMESPACE)
        super().__init__(MANAGER, **options)
        self._scratch = Scratch(self) if live else None
        self._goal = str(self._scratch.recall().get("goal", "active")) if self._scratch else "active"
        self._members = [Member(self, name, self._reconcile) for name in STAGES]
        self._waiting: list[Any] = []  # futures of commands
        self._said = ""
        self._diagnostics = self.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self.create_service(ManageNodes, "manage_nodes", self._manage, callback_group=ReentrantCallbackGroup())
        self.create_service(Trigger, "is_active", self._is_active)
        every(self, _PERIOD, self._poll)
        every(self, 1.0, self._report)
        every(self, 15.0, self._explain_wait)

    def bring_down(self) -> Any:
        """A future that is done when the nodes that remain are unconfigured, ready for the next manager."""
        self.get_logger().set_level(LoggingSeverity.ERROR)  # the nodes are leaving too, which is no news
        return self._pursue("unconfigured")

    def close(self) -> None:
        if self._scratch:
            self._scratch.forget()

    def _pursue(self, goal: str) -> Any:
        for earlier in self._waiting:
            earlier.set_result(None)
        self._goal, self._waiting = goal, [done := Future(executor=self.executor)]
        for member in self._members:
            member.forgive()
        self._reconcile()
        return done

    async def _manage(self, request: Any, response: Any) -> Any:
        if request.command not in _GOALS:
            response.message = (
                f"{request.command} is no command: use 0 startup, 1 pause, 2 resume, 3 reset or 4 shutdown"
            )
            return response
        await self._pursue(_GOALS[request.command])
        response.success, response.message = self._outcome(_GOALS[request.command])
        return response

    def _is_active(self, request: Any, response: Any) -> Any:
        response.success, response.message = self._outcome("active")
        # The first in the way of the data is the cause; the others only miss its output.
        silent = (each for each in reversed(self._members) if each.complaint and _is_up(each) and not each.optional)
        if response.success and (first := next(silent, None)):
            response.success, response.message = False, f"{first.name}: {first.complaint}"
        return response

    def _outcome(self, goal: str) -> tuple[bool, str]:
        """Whether every required node is in that state, and a word on what is amiss."""
        behind = [member for member in self._members if member.state != goal]
        causes = [member for member in behind if _is_stuck(member) or member.busy] or behind  # the others only wait
        text = "; ".join(f"{each.name}: {each.status}" for each in causes)
        return all(member.optional for member in behind), text or f"every node is {goal}"

    def _poll(self) -> None:
        for member in self._members:
            member.poll()
        self._reconcile()

    def _reconcile(self) -> None:
        for place, member in enumerate(self._members):
            step = _step(member.state, self._goal) if member.ready else None
            if step and self._has_turn(place, step[0]):
                member.request(*step)
        if all(self._is_settled(place) for place in range(len(self._members))):
            self._say(*self._outcome(self._goal))
            while self._waiting:
                self._waiting.pop().set_result(None)

    def _has_turn(self, place: int, transition: str) -> bool:
        if transition == "activate":
            needed = [member for member in self._members if not (member.optional and _is_stuck(member))]
            loaded = all(member.state in ("inactive", "active") for member in needed)
            return loaded and all(_is_up(member) for member in self._members[:place] if member in needed)
        if transition == "deactivate":
            return not any(_is_up(member) for member in self._members[place + 1 :])
        return True  # configuring is slow and needs no order

    def _is_settled(self, place: int) -> bool:
        member = self._members[place]
        held_back = self._goal == "active" and member.state == "inactive" and not self._has_turn(place, "activate")
        return member.state == self._goal or _is_stuck(member) or held_back

    def _say(self, reached: bool, text: str) -> None:
        if text != self._said and reached:
            self.get_logger().info(text)
        elif text != self._said:
            self.get_logger().warning(text)
        self._said = text

    def _explain_wait(self) -> None:
        if slow := ", ".join(member.name for member in self._members if member.busy and not member.problem):
            self.get_logger().info(f"waiting for {slow}; a first start compiles kernels and may download a model")

    def _report(self) -> None:
        if self._scratch:
            self._scratch.save({"goal": self._goal})
        reached, text = self._outcome(self._goal)
        complete = all(member.state == self._goal for member in self._members)
        status = DiagnosticStatus(
            level=DiagnosticStatus.OK if complete else DiagnosticStatus.WARN if reached else DiagnosticStatus.ERROR,
            name=self.get_fully_qualified_name(),
            message=text,
            hardware_id=self.get_namespace(),
            values=[KeyValue(key=member.name, value=member.status) for member in self._members],
        )
        self._diagnostics.publish(
            DiagnosticArray(header=Header(stamp=self.get_clock().now().to_msg()), status=[status])
        )


def _is_up(member: Member) -> bool:
    return member.state == "active"


def _is_stuck(member: Member) -> bool:
    return member.absent or bool(member.problem) or member.state == "finalized"
