"""The lifecycle that every stage's node shares."""

import traceback
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from typing import Any, ClassVar, Generic

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.clock import Clock, ClockType
from rclpy.lifecycle import LifecycleNode, TransitionCallbackReturn
from rclpy.node import Node
from rclpy.task import Future
from std_msgs.msg import Header
from std_srvs.srv import Trigger

from qqstr_ros.nodes.graph import NAMESPACE
from qqstr_ros.nodes.health import Health, Input
from qqstr_ros.nodes.parameters import GroupT, NodeParameters
from qqstr_ros.nodes.scratch import Scratch
from qqstr_ros.nodes.topics import Topic
from qqstr_ros.scene.errors import InputError, MissingLibraryError
from qqstr_ros.scene.parameters import Parameters

_SUCCESS, _FAILURE = TransitionCallbackReturn.SUCCESS, TransitionCallbackReturn.FAILURE


def every(node: Node, seconds: float, callback: Callable[[], None]) -> Any:
    """A timer that keeps running while simulated time stands still."""
    return node.create_timer(seconds, callback, clock=Clock(clock_type=ClockType.STEADY_TIME))


def fixed_header(message: Any) -> Any:
    """The header of a result in the fixed frame, for the picture that `message` derives from."""
    return Header(stamp=message.header.stamp, frame_id=message.capture.fixed_frame)


class StageNode(LifecycleNode, Generic[GroupT]):
    """A subclass builds its stage in `configure`. What it opens there is closed by `cleanup`, or by a failure.

    With `replay` the node takes those parameters, waits for every input, raises on bad input and has no scratch file.
    """

    name: ClassVar[str]

    def __init__(self, replay: Parameters | None = None, **options: Any) -> None:
        options.setdefault("namespace", NAMESPACE)
        super().__init__(self.name, automatically_declare_parameters_from_overrides=True, **options)
        self.live = replay is None
        self.active = False
        self.failure: Exception | None = None  # of configure, in a replay
        self.health = Health()
        self.resources = ExitStack()
        self._settings: NodeParameters[GroupT] = NodeParameters(
            self, self.name, getattr(replay or Parameters(), self.name)
        )
        self.scratch = Scratch(self)
        self._said = ""
        self._diagnostics = self.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self.create_service(Trigger, "~/check", self._check)
        every(self, 1.0, self._report)
        self._refuse_illegal_transitions()

    def configure(self, parameters: GroupT) -> None:
        """Load and compile everything, and connect. Raises InputError with the reason if it cannot."""
        raise NotImplementedError

    def set_active(self, active: bool) -> None:
        """Called while the publishers are on: after they start, and before they stop."""
        self.active = active

    def warm_up(self, stage: Any) -> None:
        """A live node loads and compiles before it is active. A replay may wait, and loads only what it uses."""
        if self.live:
            stage.warm_up()

    def advertise(self, topic: Topic) -> Any:
        publisher = self.create_lifecycle_publisher(topic.kind, topic.name, topic.qos)
        self.resources.callback(self.destroy_lifecycle_publisher, publisher)
        return publisher

    def listen(
        self, topic: Topic, callback: Callable[[Any], None], required: bool = True, scope: ExitStack | None = None
    ) -> None:
        """Call back while active, until cleanup or the end of `scope`."""
        heard = Input(required)

        def receive(message: Any) -> None:
            if self.active:
                heard.note()
                self._guard(callback, message)

        scope = scope or self.resources
        subscription = self.create_subscription(topic.kind, topic.name, receive, topic.qos)
        self.health.inputs[subscription.topic_name] = heard
        scope.callback(self.health.inputs.pop, subscription.topic_name)
        scope.callback(self.destroy_subscription, subscription)

    def hear(self, topic: Topic, callback: Callable[[Any], None]) -> None:
        """Call back in any state, until cleanup."""
        subscription = self.create_subscription(topic.kind, topic.name, partial(self._guard, callback), topic.qos)
        self.resources.callback(self.destroy_subscription, subscription)

    def serve(self, kind: Any, name: str, callback: Callable[[Any, Any], Any]) -> None:
        """The callback may be a coroutine, and other callbacks run while it waits."""
        service = self.create_service(kind, name, callback, callback_group=ReentrantCallbackGroup())
        self.resources.callback(self.destroy_service, service)

    async def within(self, seconds: float, future: Any) -> Any:
        """The future's result, or None if it takes longer."""
        first = Future(executor=self.executor)

        def finish(*_: Any) -> None:
            if not first.done():
                first.set_result(future.result() if future.done() else None)

        timer = every(self, seconds, finish)
        future.add_done_callback(finish)
        result = await first
        self.destroy_timer(timer)
        return result

    def repeat(self, seconds: float, callback: Callable[[], None]) -> None:
        self.resources.callback(self.destroy_timer, every(self, seconds, callback))

    def pass_on(self, publisher: Any, result: Any, cause: Any, header: Any = None) -> None:
        """Publish the result for the frame that `cause` derives from."""
        result.header, result.capture = header or cause.header, cause.capture
        publisher.publish(result)
        self.health.note_frame(cause.capture)

    def close(self) -> None:
        """The process is ending. The scratch file stays, as only the launcher knows whether another follows."""
        if self.active:
            self.set_active(False)
        self.resources.close()
        self.scratch.close()

    def destroy_node(self) -> None:
        super().destroy_node()
        self._state_machine.destroy_when_not_in_use()  # rclpy leaves it, and with it the node stays known to DDS

    def on_configure(self, state: Any) -> Any:
        self.health = Health()
        try:
            self.configure(self._settings.read())
        except Exception as error:  # rclpy would swallow it without a word
            self.resources.close()
            if not self.live:
                self.failure = error
            error = MissingLibraryError(error) if isinstance(error, ModuleNotFoundError) else error
            reason = str(error) if isinstance(error, InputError) else traceback.format_exc()
            self.health.problem = f"cannot configure: {reason}"
            self._report()
            return _FAILURE
        return _SUCCESS

    def on_activate(self, state: Any) -> Any:
        result = super().on_activate(state)
        self.health.resume()
        self.set_active(True)
        return result

    def on_deactivate(self, state: Any) -> Any:
        self.set_active(False)
        return super().on_deactivate(state)

    def on_cleanup(self, state: Any) -> Any:
        self.close()
        self.health = Health()
        if self.live:
            self.scratch.forget()
        return _SUCCESS

    on_shutdown = on_error = on_cleanup

    def _guard(self, callback: Callable[[Any], None], message: Any) -> None:
        try:
            callback(message)
        except InputError as error:
            if not self.live:
                raise
            self.health.dropped["bad input"] += 1
            self.health.problem = str(error)

    def _check(self, request: Any, response: Any) -> Any:
        level, response.message = self.health.judge(self._state_machine.current_state[1])
        response.success = level != DiagnosticStatus.ERROR
        return response

    def _report(self) -> None:
        level, text = self.health.judge(self._state_machine.current_state[1])
        self._log_change(level, text)
        values = self.health.measure()
        if self._diagnostics.get_subscription_count():
            name = self.get_fully_qualified_name()
            status = DiagnosticStatus(level=level, name=name, message=text, hardware_id=self.get_namespace())
            status.values = values
            header = Header(stamp=self.get_clock().now().to_msg())
            self._diagnostics.publish(DiagnosticArray(header=header, status=[status]))

    def _log_change(self, level: bytes, text: str) -> None:
        """A trouble is logged once, however long it lasts, and so is its end."""
        if self.health.problem or (self.active and level != DiagnosticStatus.OK):
            if text != self._said and self.health.problem:
                self.get_logger().error(text)
            elif text != self._said:
                self.get_logger().warning(f"{text} (received so far: {self.health.counts()})")
            self._said = text
        elif self.active and self._said:
            self.get_logger().info("working again")
            self._said = ""

    def _refuse_illegal_transitions(self) -> None:
        # rclpy refuses an illegal transition that is asked for by label, but dies of one asked for by id.
        change_state = self._service_change_state.callback

        def checked(request: Any, response: Any) -> Any:
            legal = [transition[0] for transition in self._state_machine.available_transitions]
            return (
                change_state(request, response)
                if request.transition.label or request.transition.id in legal
                else response
            )

        self._service_change_state.callback = checked
