"""Relation graphs to tracks and events, and the memory of them."""

from contextlib import ExitStack
from typing import Any

from qqstr_ros.memory.files import lasting_file
from qqstr_ros.memory.keeper import Keeper
from qqstr_ros.memory.store import IN_RAM, Store
from qqstr_ros.nodes.base import StageNode
from qqstr_ros.nodes.convert.reasoned import pack_tracks, unpack_description, unpack_event, unpack_graphs
from qqstr_ros.nodes.desk import Desk
from qqstr_ros.nodes.topics import DESCRIPTIONS, EVENTS, RELATIONS, TRACKS, VERDICTS
from qqstr_ros.scene.errors import InputError
from qqstr_ros.scene.parameters.reasoning import SraParameters
from qqstr_ros.sra.analyst import RelationAnalyst


class SraNode(StageNode[SraParameters]):
    name = "sra"

    def configure(self, parameters: SraParameters) -> None:
        self._analyst = RelationAnalyst(parameters, (640, 480))  # each frame's camera overrides the size
        self.warm_up(self._analyst)
        self.keeper: Keeper | None = None
        self.latest: Any = None
        self.descriptions = 0  # received
        self._setting, self._is_lasting = parameters.memory, False
        self._keeping = self.resources.enter_context(ExitStack())
        self._roles: dict[int, int] = {}
        if path := lasting_file(parameters.memory):
            self._keep(Store(path), lasting=True)
        self._tracks, self._events = self.advertise(TRACKS), self.advertise(EVENTS)
        self.listen(RELATIONS, self._on_relations)
        self.listen(VERDICTS, self._on_verdict, required=False)
        self.hear(DESCRIPTIONS, self._on_description)
        if self.live:
            Desk(self)
            self.repeat(0.5, self._save)

    def _on_relations(self, message: Any) -> None:
        graphs, capture = unpack_graphs(message), message.capture
        keeper = self._keeper_for(capture)
        tracks = self._analyst.update(graphs)
        self.latest = packed = pack_tracks(tracks, message.header)
        for row, track in enumerate(packed.tracks if self._roles else ()):
            tracks.rows["role"][row] = track.role = self._roles.get(track.id, track.role)
        self.pass_on(self._tracks, packed, message)
        for event in packed.events:
            self._events.publish(event)
        keeper.grippers = capture.grippers
        keeper.update(tracks, capture.fixed_frame)

    def _keeper_for(self, capture: Any) -> Keeper:
        """The first frame tells whether the camera is live. Without a lasting file, a loop starts with no memory."""
        if self.keeper is None and (path := lasting_file(self._setting, self.get_namespace(), capture.live)):
            self._keep(Store(path), lasting=True)
            self.get_logger().info(f"remembering in {path}; memory:=none turns that off")
        if self.keeper is None:
            self._keep(self._scratch_store(), lasting=False)
        assert self.keeper is not None
        if not self._is_lasting and self.keeper.memory.is_later_than(capture.time):
            self.keeper.start_over()
        return self.keeper

    def _scratch_store(self) -> Store:
        try:
            return self.scratch.open() if self.live else Store(IN_RAM)
        except (InputError, OSError) as error:
            self.get_logger().warning(f"a restart would lose what is known: {error}")
            return Store(IN_RAM)

    def _keep(self, store: Store, lasting: bool) -> None:
        self.keeper, self._is_lasting = Keeper(store, self.get_namespace() * self.live), lasting
        self._analyst.names = self.keeper.names
        self._keeping.callback(self.keeper.close)

    def _save(self) -> None:
        """Also when no picture comes."""
        if self.keeper:
            self.keeper.save()
            self.scratch.renew()

    def _on_verdict(self, verdict: Any) -> None:
        if self.live:  # a replay gives each frame its own roles afterwards
            self._roles = dict(zip(verdict.ids, verdict.roles, strict=True))
        if self.keeper:
            self.keeper.note(map(unpack_event, verdict.violations))

    def _on_description(self, message: Any) -> None:
        self.descriptions += 1
        if self.keeper:
            self.keeper.describe(unpack_description(message))
