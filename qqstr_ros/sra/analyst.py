"""The spatial relation analyst: selects among the hypotheses, and says what is where and what happened."""

from collections.abc import Callable, Mapping
from functools import cached_property

import numpy as np

from qqstr_ros.scene.camera import Camera
from qqstr_ros.scene.compiled import unchecked
from qqstr_ros.scene.detections import Detections
from qqstr_ros.scene.network import Model, load_network
from qqstr_ros.scene.parameters.reasoning import SraParameters
from qqstr_ros.scene.stock import Stock
from qqstr_ros.scene.tracks import PLACE, TRACK, Tracks
from qqstr_ros.sra.inputs import checked_graphs
from qqstr_ros.sra.memory import MEMO
from qqstr_ros.sra.refining import ANSWER, CONDITION, gather
from qqstr_ros.sra.sentences import events_of
from qqstr_ros.sra.step import analyse
from qqstr_ros.sra.story import TELLING
from qqstr_ros.sra.uprights import Uprights
from qqstr_ros.srr.graphs import EDGE, NODE, RelationGraphs

_MOST_REFINED = 512  # in one frame
_NO_ANSWERS = np.zeros((0, ANSWER), np.float32)


class RelationAnalyst:
    """Turns each frame's relation graphs into tracks and events."""

    def __init__(self, parameters: SraParameters, image_size: tuple[int, int]) -> None:
        self._default_camera = Camera.typical(*image_size)
        self.refiner: Model | None = load_network("trajectories", parameters.weights) if parameters.refiner else None
        self._features = np.zeros((_MOST_REFINED, CONDITION), np.float32)
        self._rows, self._places = Stock(TRACK), Stock(PLACE)
        self.names: Mapping[int, str] = {}  # by id: what the user calls an object, in place of its label
        self._make_room(0)
        self.reset()

    @cached_property
    def _kernels(self) -> tuple[Callable[..., int], Callable[..., tuple[int, int]]]:
        graphs, memos = (np.empty(0, NODE), np.empty(0, EDGE)), self._used
        results = self._rows.take(0), self._places.take(0), self._tellings
        return (
            unchecked(gather, *graphs, memos, memos, 0.0, self._lens, self._features),
            unchecked(analyse, *graphs, memos, _NO_ANSWERS, 0.0, *self._size, *results),
        )

    def __getstate__(self) -> dict[str, object]:
        """Compiled code is no part of a copy."""
        return {name: value for name, value in vars(self).items() if name != "_kernels"}

    def _make_room(self, count: int) -> None:
        """Buffers that frames share."""
        self._used, self._spare = np.empty(count, MEMO), np.empty(count, MEMO)
        self._tellings = np.empty(2 * count, TELLING)

    def reset(self) -> None:
        """Forget everything."""
        self._use(self._default_camera)
        self._memos: np.ndarray = np.empty(0, MEMO)
        self._number = 0
        self._uprights: Uprights | None = None

    def _use(self, camera: Camera) -> None:
        self._camera, self._size = camera, (float(camera.width), float(camera.height))
        self._lens = float(camera.fx), float(camera.cx) + 0.5, float(camera.cy) + 0.5

    def update(self, graphs: RelationGraphs) -> Tracks:
        """Graphs from anywhere, such as a topic."""
        return self.analyse(checked_graphs(graphs))

    def analyse(self, graphs: RelationGraphs) -> Tracks:
        """Graphs straight from the reasoner: the kernels trust their counts and layout."""
        if graphs.number <= self._number:
            self.reset()
        self._number, camera = graphs.number, graphs.evidence.camera
        if camera is not self._camera and camera is not None:
            self._use(camera)
        nodes, edges, stamp, count = graphs.nodes, graphs.edges, float(graphs.stamp), len(graphs.nodes)
        if count > len(self._used):
            self._make_room(2 * count)
        self._spare, self._used = self._used, self._spare
        before, self._memos, tellings = self._memos, self._used[:count], self._tellings
        gather_features, analyse_frame = self._kernels
        asked = gather_features(nodes, edges, before, self._memos, stamp, self._lens, self._features)
        answers = self.refiner(self._features[:asked]) if asked and self.refiner else _NO_ANSWERS

        rows, places = self._rows.take(count), self._places.take(len(edges))
        place_count, event_count = analyse_frame(
            nodes, edges, self._memos, answers, stamp, *self._size, rows, places, tellings
        )
        tracks = Tracks(
            graphs.number, stamp, rows, places[:place_count], graphs.vocabulary, [], graphs.evidence, graphs.surprises
        )
        if self._uprights or graphs.evidence.uprights is not None:
            self._uprights = self._uprights or Uprights()
            self._uprights.fit(tracks)
        if self.names:
            _rename(tracks, self.names)
        if event_count:
            for telling in tellings[:event_count].tolist():
                tracks.events.extend(events_of(telling, tracks, graphs.start))
        return tracks

    def refined(self) -> list[int]:
        """For each row that the refiner was last given, the object's id."""
        return self._memos["id"][self._memos["asked"] >= 0].tolist()

    def warm_up(self) -> None:
        """Compile or load every kernel now, rather than in the first frames. Forgets everything."""
        if self.refiner:
            self.refiner(self._features[:1])
        self.update(RelationGraphs(1, 0.0, 0.0, np.empty(0, NODE), np.empty(0, EDGE), [], Detections(np.empty((0, 4)))))
        self.reset()


def _rename(tracks: Tracks, names: Mapping[int, str]) -> None:
    tracks.vocabulary = vocabulary = list(tracks.vocabulary)
    for row, object_id in enumerate(tracks.id.tolist()):
        if name := names.get(object_id):
            if name not in vocabulary:
                vocabulary.append(name)
            tracks.rows["label"][row] = vocabulary.index(name)
