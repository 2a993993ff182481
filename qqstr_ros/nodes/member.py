"""The manager's view of one node, kept by asking it. Nothing here blocks."""

import time
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any

from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState, GetState
from rclpy.node import Node
from std_srvs.srv import Trigger

from qqstr_ros.nodes.graph import OPTIONAL

# Polls are counted rather than seconds, so that a stall of the manager itself declares nobody dead.
_PATIENCE = 8
_ANSWER_DELAY = 3  # polls after which an idle node has surely seen an earlier request
_RETRY = 5.0  # seconds before a failed transition is tried again


class Member:
    def __init__(self, manager: Node, name: str, on_change: Callable[[], None]) -> None:
        self.name = name
        self.optional = name in OPTIONAL
        self.state = ""  # its lifecycle state's label; empty while it does not answer
        self.problem = ""  # why its last transition failed
        self.complaint = ""  # why it does not work although it is active
        self._on_change, self._logger = on_change, manager.get_logger()
        self._checks: deque[Any] = deque()
        self._get_state = manager.create_client(GetState, f"{name}/get_state")
        self._change_state = manager.create_client(ChangeState, f"{name}/change_state")
        self._check = manager.create_client(Trigger, f"{name}/check")
        self._polls: deque[Any] = deque()
        self._count = 0
        self._answered = 0  # the count when it last answered
        self._valid_from = 0  # answers to earlier polls predate a transition
        self._transition: Any = None
        self._retry_at = 0.0

    @property
    def busy(self) -> bool:
        return self._transition is not None

    @property
    def absent(self) -> bool:
        return not self.busy and self._count - self._answered > _PATIENCE

    @property
    def ready(self) -> bool:
        """Whether it can be asked for a transition now."""
        return bool(self.state) and not self.busy and time.monotonic() >= self._retry_at

    @property
    def status(self) -> str:
        return self.problem or ("changing state" if self.busy else self.state or "does not answer")

    def forgive(self) -> None:
        self.problem, self._retry_at = "", 0.0

    def poll(self) -> None:
        self._count += 1
        if self._get_state.service_is_ready():
            self._polls.append(self._get_state.call_async(GetState.Request()))
            self._polls[-1].add_done_callback(partial(self._on_state, self._count))
            if len(self._polls) > _PATIENCE:
                self._get_state.remove_pending_request(self._polls.popleft())
            if self.state == "active" and self._count % 2 == 0:
                self._ask_for_complaint()
        elif self.state:  # DDS knows that it has gone
            self._abandon()
            self._answered = -_PATIENCE
        if self.absent:
            self.state = ""
            self.forgive()

    def request(self, label: str, target: str) -> None:
        if self._change_state.service_is_ready():
            self._valid_from = self._count + _ANSWER_DELAY
            self._transition = self._change_state.call_async(ChangeState.Request(transition=Transition(label=label)))
            self._transition.add_done_callback(partial(self._on_transition, target))

    def _ask_for_complaint(self) -> None:
        self._checks.append(self._check.call_async(Trigger.Request()))
        self._checks[-1].add_done_callback(self._on_complaint)
        if len(self._checks) > _PATIENCE:
            self._check.remove_pending_request(self._checks.popleft())

    def _on_complaint(self, future: Any) -> None:
        self.complaint = "" if future.result().success else future.result().message

    def _abandon(self) -> None:
        if self.busy:
            self._change_state.remove_pending_request(self._transition)
            self._transition = None

    def _on_state(self, count: int, future: Any) -> None:
        self._answered = self._count
        if count >= self._valid_from:
            self._abandon()  # a node does one thing at a time, so the request or its answer was lost
            before, self.state = self.state, future.result().current_state.label
            if (before, self.state) == ("active", "inactive"):
                self._logger.warning(
                    f"{self.name} was deactivated from outside, and the lifecycle manager undoes that; "
                    "to pause the graph, call manage_nodes with command 1"
                )
            self._on_change()

    def _on_transition(self, target: str, future: Any) -> None:
        self._transition, self._valid_from, self._answered = None, self._count + 1, self._count
        if future.result().success:
            self.state, self.complaint = target, ""
            self.forgive()
            self._on_change()
        else:
            self._retry_at = time.monotonic() + _RETRY
            self._check.call_async(Trigger.Request()).add_done_callback(self._on_reason)

    def _on_reason(self, future: Any) -> None:
        if future.result().success:  # nothing is wrong: someone else had changed its state
            self.forgive()
        else:
            self.problem = future.result().message
            self._on_change()
