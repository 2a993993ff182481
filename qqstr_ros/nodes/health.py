"""What a node tells /diagnostics: its rate, latency, drops and silent inputs."""

import os
import time
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from diagnostic_msgs.msg import DiagnosticStatus, KeyValue

from qqstr_ros.nodes.network import hint
from qqstr_ros.scene.limits import SILENCE


@dataclass(slots=True)
class Input:
    required: bool = True
    count: int = 0
    heard: float = field(default_factory=time.monotonic)

    def note(self) -> None:
        self.count += 1
        self.heard = time.monotonic()

    @property
    def silent(self) -> bool:
        return time.monotonic() - self.heard > SILENCE


class Health:
    def __init__(self) -> None:
        self.inputs: dict[str, Input] = {}  # by topic
        self.dropped: Counter[str] = Counter()  # frames, by reason
        self.problem = ""  # why the node does not work; empty if it does
        self._latencies: list[float] = []
        self._since = time.monotonic()
        self._number = 0

    def resume(self) -> None:
        """A pause is neither silence nor loss."""
        self._number = 0
        for each in self.inputs.values():
            each.heard = time.monotonic()

    def note_frame(self, capture: Any) -> None:
        """The node has finished with a frame."""
        if 0 < self._number < capture.number - 1:
            self.dropped["never arrived"] += capture.number - self._number - 1
        self._number, self.problem = capture.number, ""
        self._latencies.append(time.time() - capture.received.sec - capture.received.nanosec * 1e-9)

    def judge(self, state: str) -> tuple[bytes, str]:
        """A diagnostic level, and why."""
        silent = {name: each for name, each in self.inputs.copy().items() if each.silent}
        if self.problem:
            return DiagnosticStatus.ERROR, self.problem
        if state != "active":
            return DiagnosticStatus.WARN, state
        if any(each.required for each in silent.values()):
            return DiagnosticStatus.ERROR, f"nothing from {', '.join(silent)}{hint(os.environ)}"
        if silent:
            return DiagnosticStatus.WARN, f"running on without {', '.join(silent)}"
        return DiagnosticStatus.OK, state

    def counts(self) -> str:
        return ", ".join(f"{name} {each.count}" for name, each in self.inputs.copy().items())

    def measure(self) -> list[Any]:
        """The figures since the last call."""
        now, latencies = time.monotonic(), sorted(self._latencies)
        values = {
            "rate (Hz)": f"{len(latencies) / (now - self._since):.1f}",
            "latency (ms)": f"{1000 * latencies[len(latencies) // 2]:.1f}" if latencies else "",
            "dropped": self.dropped.total(),
            **{f"dropped: {reason}": count for reason, count in self.dropped.copy().items()},
            **{f"received: {name}": each.count for name, each in self.inputs.copy().items()},
        }
        self._since, self._latencies = now, []
        return [KeyValue(key=key, value=str(value)) for key, value in values.items()]
