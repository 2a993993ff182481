"""The whole graph in one process, over DDS, paced so that no frame drops."""

import os
import random
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions
from typing_extensions import Self

from qqstr_ros.nodes.camera import stamp_of
from qqstr_ros.nodes.convert.reasoned import unpack_tracks, unpack_verdict
from qqstr_ros.nodes.graph import MANAGER, NAMESPACE, STAGES, node_class
from qqstr_ros.nodes.network import local_only
from qqstr_ros.nodes.topics import CLICKS, FACTS, TRACKS, VERDICTS
from qqstr_ros.scene.frame import Frame
from qqstr_ros.scene.parameters import Parameters
from qqstr_ros.scene.tracks import Tracks

_DOMAINS = range(215, 233)  # valid, and far from the 0 to 101 that robots use
_PRIVATE = {
    # Each of these could lead to other machines.
    "ROS_STATIC_PEERS": None,
    "ROS_DISCOVERY_SERVER": None,
    "FASTRTPS_DEFAULT_PROFILES_FILE": None,
    "CYCLONEDDS_URI": None,
}
_QUIET = ["--ros-args", "--log-level", "fatal", "--disable-external-lib-logs", "--disable-rosout-logs"]
_OWN_TF = ["--remap", "/tf_static:=tf_static"]
_UNPUBLISHED = (FACTS.name, CLICKS.name)
_PATIENCE = 30.0  # seconds


class Replay:
    """A context manager with the `update` of a Pipeline. `record` names a new bag for the graph's outputs."""

    def __init__(self, parameters: Parameters, record: Path | None = None, inputs: Sequence[Path] = ()) -> None:
        self._inputs = inputs
        self._parameters, self._record = parameters, record
        self._received: dict[str, Any] = {}
        self._frames = self._events = 0
        self._recorder: Any = None
        self.surprise = 0.0
        self.domain = random.choice([each for each in _DOMAINS if str(each) != os.environ.get("ROS_DOMAIN_ID")])

    @property
    def dropped(self) -> Counter[str]:
        return self._nodes["srr"].reasoner.dropped

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            self._create_nodes(stack)
            self._bring_up(stack)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *error: Any) -> None:
        self._stack.__exit__(*error)

    def update(self, frame: Frame) -> Tracks:
        detector = self._nodes["detector"]
        previous = detector.previous
        self._received.clear()
        if self._recorder:
            self._recorder.stamp = stamp_of(frame)
        self._nodes["camera"].send(frame)
        self._spin_until(lambda: len(self._received) == 2 and detector.previous is not previous)
        verdict = unpack_verdict(self._received[VERDICTS.name])
        self.surprise = max(self.surprise, verdict.surprise)
        self._spin_until(lambda: self._nodes["sra"].descriptions == detector.descriptions)
        tracks = verdict.apply(unpack_tracks(self._received[TRACKS.name]))
        self._frames, self._events = self._frames + 1, self._events + len(tracks.events)
        self._spin_until(lambda: self._recorder is None or self._recorder.holds(self._frames, self._events))
        return tracks

    def _create_nodes(self, stack: ExitStack) -> None:
        context = rclpy.Context()
        # Two replays may draw the same domain, so the namespace is private too.
        namespace = f"/replay_{os.getpid()}_{random.getrandbits(32):x}/{NAMESPACE}"
        options: dict[str, Any] = {"context": context, "namespace": namespace, "start_parameter_services": False}
        with _environment({**local_only(os.environ), **_PRIVATE}):
            rclpy.init(
                args=_QUIET + _OWN_TF,
                context=context,
                domain_id=self.domain,
                signal_handler_options=SignalHandlerOptions.NO,
            )
            stack.callback(context.shutdown)
            self._reader = Node("replay", **options)
        stack.callback(self._reader.destroy_node)
        self._nodes = {name: node_class(name)(self._parameters, **options) for name in STAGES}
        self._manager = node_class(MANAGER)(live=False, **options)
        self._executor = SingleThreadedExecutor(context=context)
        for node in (*self._nodes.values(), self._manager):
            stack.callback(node.destroy_node)
            stack.callback(node.close)
        stack.callback(self._executor.shutdown)
        for node in (self._reader, *self._nodes.values(), self._manager):
            self._executor.add_node(node)

    def _bring_up(self, stack: ExitStack) -> None:
        for topic in (TRACKS, VERDICTS):
            self._reader.create_subscription(topic.kind, topic.name, self._keeper(topic.name), topic.qos)
        self._spin_until(lambda: all(node.active for node in self._nodes.values()) or self._failures())
        for failure in self._failures():
            raise failure
        if self._record:
            from qqstr_ros.nodes.recorder import recording

            self._recorder = stack.enter_context(recording(self._reader, self._record, self._inputs))
            self._spin_until(lambda: len(self._nodes["visualizer"].health.inputs) == 3)  # frames, tracks, verdicts
        inputs = [each for node in (self._reader, *self._nodes.values()) for each in node.subscriptions]
        inputs = [each for each in inputs if not each.topic_name.endswith(_UNPUBLISHED)]
        self._spin_until(lambda: all(map(self._has_publisher, inputs)))

    def _has_publisher(self, subscription: Any) -> bool:
        """Humble cannot tell whether the two have been matched, only that there is one."""
        matched = getattr(subscription, "get_publisher_count", None)
        return bool(matched() if matched else self._reader.count_publishers(subscription.topic_name))

    def _failures(self) -> list[Exception]:
        return [node.failure for node in self._nodes.values() if node.failure]

    def _keeper(self, name: str) -> Callable[[Any], None]:
        return lambda message: self._received.__setitem__(name, message)

    def _spin_until(self, done: Callable[[], object]) -> None:
        # A stage may take minutes to compile or load, so callbacks that run long count as one wait.
        waited = 0.0
        while not done():
            start = time.monotonic()
            self._executor.spin_once(timeout_sec=0.25)
            waited += min(time.monotonic() - start, 0.25)
            if waited > _PATIENCE:
                raise TimeoutError(
                    f"the ROS graph delivered nothing for {_PATIENCE:.0f} s; is the loopback interface up?"
                )


@contextmanager
def _environment(values: dict[str, str | None]) -> Iterator[None]:
    before = {name: os.environ.get(name) for name in values}
    _set_environment(values)
    try:
        yield
    finally:
        _set_environment(before)


def _set_environment(values: dict[str, str | None]) -> None:
    for name, value in values.items():
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value
