"""Frames to hands."""

from typing import Any

import qqstr_ros.msg as msg
from qqstr_ros.nodes.base import StageNode
from qqstr_ros.nodes.convert.perceived import pack_hands
from qqstr_ros.nodes.convert.pictures import unpack_frame
from qqstr_ros.nodes.topics import FRAMES, HANDS, newest
from qqstr_ros.perception.hands.finder import HandFinder
from qqstr_ros.scene.parameters.perception import PoseParameters


class PoseNode(StageNode[PoseParameters]):
    name = "pose"

    def configure(self, parameters: PoseParameters) -> None:
        self._finder = HandFinder(parameters)
        self.warm_up(self._finder)
        self._hands = self.advertise(HANDS)
        self.listen(newest(FRAMES), self._on_frame)

    def _on_frame(self, frame: Any) -> None:
        hands = self._finder.update(unpack_frame(frame))
        self.pass_on(self._hands, msg.Hands(hands=pack_hands(hands)), frame)
