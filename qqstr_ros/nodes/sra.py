"""Relation graphs to tracks and events, and the answers about them."""

import time
from typing import Any

from qqstr_ros.nodes.answers import answer_contents_of, answer_where_is
from qqstr_ros.nodes.base import StageNode
from qqstr_ros.nodes.convert.reasoned import pack_tracks, unpack_graphs
from qqstr_ros.nodes.topics import EVENTS, RELATIONS, TRACKS, VERDICTS
from qqstr_ros.scene.parameters.reasoning import SraParameters
from qqstr_ros.sra.analyst import RelationAnalyst
from qqstr_ros.srv import ContentsOf, WhereIs


class SraNode(StageNode[SraParameters]):
    name = "sra"

    def configure(self, parameters: SraParameters) -> None:
        self._analyst = RelationAnalyst(parameters, (640, 480))  # each frame's camera overrides the size
        self.warm_up(self._analyst)
        self._latest: Any = None
        self._heard = time.monotonic()
        self._roles: dict[int, int] = {}
        self._tracks, self._events = self.advertise(TRACKS), self.advertise(EVENTS)
        self.listen(RELATIONS, self._on_relations)
        if self.live:  # a replay gives each frame its own roles afterwards
            self.listen(VERDICTS, self._on_verdict, required=False)
        self.serve(WhereIs, "where_is", lambda request, _: answer_where_is(self._latest, request.query, self._silence))
        self.serve(
            ContentsOf, "contents_of", lambda request, _: answer_contents_of(self._latest, request.query, self._silence)
        )

    @property
    def _silence(self) -> float:
        return time.monotonic() - self._heard

    def _on_relations(self, graphs: Any) -> None:
        self._latest = tracks = pack_tracks(self._analyst.update(unpack_graphs(graphs)), graphs.header)
        self._heard = time.monotonic()
        for track in tracks.tracks:
            track.role = self._roles.get(track.id, track.role)
        self.pass_on(self._tracks, tracks, graphs)
        for event in tracks.events:
            self._events.publish(event)

    def _on_verdict(self, verdict: Any) -> None:
        self._roles = dict(zip(verdict.ids, verdict.roles, strict=True))
