"""The spatial relation analyst: selects among the hypotheses, and says what is where and what happened."""

import numpy as np

from qqstr_ros.scene.detections import Detections
from qqstr_ros.scene.parameters.reasoning import SraParameters
from qqstr_ros.scene.tracks import PLACE, TRACK, Tracks
from qqstr_ros.sra.memory import MEMO
from qqstr_ros.sra.sentences import events_of
from qqstr_ros.sra.step import analyse
from qqstr_ros.sra.story import TELLING
from qqstr_ros.srr.graphs import EDGE, NODE, RelationGraphs


class RelationAnalyst:
    """Turns each frame's relation graphs into tracks and events."""

    def __init__(self, parameters: SraParameters, image_size: tuple[int, int]) -> None:
        self._default_size = image_size
        self.reset()

    def reset(self) -> None:
        """Forget everything."""
        self._width, self._height = map(float, self._default_size)
        self._memos = np.empty(0, MEMO)
        self._number = 0

    def update(self, graphs: RelationGraphs) -> Tracks:
        if graphs.number <= self._number:
            self.reset()
        self._number = graphs.number
        if graphs.evidence.camera:
            self._width, self._height = map(float, graphs.evidence.camera.size)
        count = len(graphs.nodes)
        rows, places = np.empty(count, TRACK), np.empty(len(graphs.edges), PLACE)
        before, self._memos, tellings = self._memos, np.empty(count, MEMO), np.empty(count, TELLING)
        stamp = float(graphs.stamp)
        place_count, event_count = analyse(
            graphs.nodes, graphs.edges, before, self._memos, stamp, self._width, self._height, rows, places, tellings
        )
        tracks = Tracks(graphs.number, stamp, rows, places[:place_count], graphs.vocabulary, [], graphs.evidence)
        if event_count:
            for telling in tellings[:event_count].tolist():
                tracks.events.extend(events_of(telling, tracks, graphs.start))
        return tracks

    def warm_up(self) -> None:
        """Compile or load every kernel now, rather than in the first frames. Forgets everything."""
        self.update(RelationGraphs(1, 0.0, 0.0, np.empty(0, NODE), np.empty(0, EDGE), [], Detections(np.empty((0, 4)))))
        self.reset()
