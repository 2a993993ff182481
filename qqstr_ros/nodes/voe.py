"""Tracks to verdicts and violations."""

from typing import Any

from qqstr_ros.nodes.base import StageNode
from qqstr_ros.nodes.convert.reasoned import pack_verdict, unpack_tracks
from qqstr_ros.nodes.topics import EVENTS, TRACKS, VERDICTS
from qqstr_ros.scene.parameters.voe import VoeParameters
from qqstr_ros.voe.monitor import Monitor


class VoeNode(StageNode[VoeParameters]):
    name = "voe"

    def configure(self, parameters: VoeParameters) -> None:
        self._monitor = Monitor(parameters)
        self.warm_up(self._monitor)
        self._verdicts, self._events = self.advertise(VERDICTS), self.advertise(EVENTS)
        self.listen(TRACKS, self._on_tracks)

    def _on_tracks(self, message: Any) -> None:
        tracks = unpack_tracks(message)
        verdict = pack_verdict(self._monitor.update(tracks), tracks, message.header)
        self.pass_on(self._verdicts, verdict, message)
        for violation in verdict.violations:
            self._events.publish(violation)
