"""Detections and hands to relation graphs."""

from collections import deque
from typing import Any

from qqstr_ros.nodes.base import StageNode, fixed_header
from qqstr_ros.nodes.convert.perceived import unpack_evidence, unpack_hands
from qqstr_ros.nodes.convert.reasoned import pack_graphs
from qqstr_ros.nodes.topics import DETECTIONS, HANDS, RELATIONS
from qqstr_ros.scene.hands import with_hands
from qqstr_ros.scene.parameters.reasoning import SrrParameters
from qqstr_ros.srr.reasoner import RelationReasoner

_HANDS_LIFETIME = 0.15  # seconds for which a slower pose node's answer stands in for later frames


class SrrNode(StageNode[SrrParameters]):
    name = "srr"

    def configure(self, parameters: SrrParameters) -> None:
        self.reasoner = RelationReasoner(parameters, (640, 480))  # each frame's camera overrides the size
        self.warm_up(self.reasoner)
        self.persist(self.reasoner.snapshot, self.reasoner.restore)
        self._hands: deque[Any] = deque(maxlen=8)
        self._waiting: Any = None
        self._relations = self.advertise(RELATIONS)
        self.listen(HANDS, self._on_hands, required=False)
        self.listen(DETECTIONS, self._on_detections)

    def _on_hands(self, hands: Any) -> None:
        self._hands.append(hands)
        if self._waiting is not None:
            self._on_detections(self._waiting)

    def _on_detections(self, message: Any) -> None:
        capture = message.capture
        hands = min(self._hands, key=lambda each: abs(each.capture.number - capture.number), default=None)
        if not self.live and (hands is None or hands.capture.number != capture.number):
            self._waiting = message
            return
        self._waiting = None
        found = unpack_evidence(message.evidence)
        if hands is not None and hands.hands and abs(hands.capture.time - capture.time) <= _HANDS_LIFETIME:
            found = with_hands(found, unpack_hands(hands.hands))
        graphs = self.reasoner.update(found, capture.time)
        self.pass_on(self._relations, pack_graphs(graphs), message, fixed_header(message))
