"""Detections and hands to relation graphs."""

from collections import deque
from contextlib import closing
from typing import Any

import numpy as np

from qqstr_ros.memory.files import lasting_file
from qqstr_ros.memory.knowledge import Memory
from qqstr_ros.memory.recall import Recall
from qqstr_ros.memory.store import Store
from qqstr_ros.nodes.base import StageNode, fixed_header
from qqstr_ros.nodes.convert.perceived import unpack_evidence, unpack_hands
from qqstr_ros.nodes.convert.reasoned import pack_graphs, unpack_fact
from qqstr_ros.nodes.scratch import Scratch
from qqstr_ros.nodes.topics import DETECTIONS, FACTS, HANDS, RELATIONS
from qqstr_ros.scene.facts import Telling
from qqstr_ros.scene.hands import with_hands
from qqstr_ros.scene.parameters.reasoning import SrrParameters
from qqstr_ros.srr.reasoner import RelationReasoner

_HANDS_LIFETIME = 0.15  # seconds for which a slower pose node's answer stands in for later frames


class SrrNode(StageNode[SrrParameters]):
    name = "srr"

    def configure(self, parameters: SrrParameters) -> None:
        self.reasoner = RelationReasoner(parameters, (640, 480))  # each frame's camera overrides the size
        self.warm_up(self.reasoner)
        self._setting, self._is_first = parameters.memory, True
        self._recall: Recall | None = None
        self._hands: deque[Any] = deque(maxlen=8)
        self._grippers = np.empty((0, 3))
        self._waiting: Any = None
        self._relations = self.advertise(RELATIONS)
        self.listen(HANDS, self._on_hands, required=False)
        self.listen(DETECTIONS, self._on_detections)
        self.hear(FACTS, self._on_fact)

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
        self._grippers = self._grippers if found.grippers is None else found.grippers
        if is_first := self._is_first:
            self._recall, self._is_first = self._take_up(capture), False
        graphs = self.reasoner.update(found, capture.time)
        if graphs.number == 1 and not is_first:  # the recording has started again
            self._recall = None
        graphs = self._recall.tie(graphs) if self._recall else graphs
        self.pass_on(self._relations, pack_graphs(graphs), message, fixed_header(message))

    def _take_up(self, capture: Any) -> Recall | None:
        """From the file that the sra node writes."""
        path, scratch = lasting_file(self._setting, self.get_namespace(), capture.live), Scratch(self, "sra")
        self.reasoner.keeps_ids = path is not None
        if path is None and not (self.live and scratch.is_fresh()):
            return None
        with closing(Memory(Store(path or scratch.path))) as memory:
            is_rewound = path is None and memory.is_later_than(capture.time)
            return None if is_rewound else Recall(memory, memory.store.last_id(), self.reasoner)

    def _on_fact(self, message: Any) -> None:
        fact = unpack_fact(message)
        self.reasoner.editor.apply(fact, self._grippers)
        if self._recall and fact.kind in (Telling.FORGET, Telling.WIPE):
            self._recall.forget(fact.id)
