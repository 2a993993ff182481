"""The stages in order, with no ROS."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from qqstr_ros.memory.files import lasting_file
from qqstr_ros.perception.hands.finder import HandFinder
from qqstr_ros.perception.stage import Perception
from qqstr_ros.scene.frame import Frame
from qqstr_ros.scene.hands import with_hands
from qqstr_ros.scene.parameters import Parameters
from qqstr_ros.scene.tracks import Tracks
from qqstr_ros.tracker import Tracker
from qqstr_ros.voe.monitor import Monitor

if TYPE_CHECKING:
    from qqstr_ros.memory.keeper import Keeper
    from qqstr_ros.memory.knowledge import Memory
    from qqstr_ros.memory.recall import Recall

_NOTES = "detector"
_PERIOD = 0.5  # seconds between the detector's notes


class Pipeline:
    """Whole frames in; tracks, with their roles and violations, out. One with a `memory` must be closed."""

    def __init__(self, parameters: Parameters | None = None) -> None:
        parameters = parameters or Parameters()
        self._perception = Perception(parameters.detector)
        self._hands = HandFinder(parameters.pose)
        self._tracker = Tracker((640, 480), parameters)  # each frame's camera overrides the size
        self._monitor = Monitor(parameters.voe)
        self._stages = self._perception, self._hands, self._tracker, self._monitor
        self._previous: Tracks | None = None
        self._names: dict[int, str] = {}
        self._keeper: Keeper | None = None
        self._recall: Recall | None = None
        self._noted = -_PERIOD
        self.surprise = 0.0  # 0 to 1: the highest of any frame so far
        if path := lasting_file(parameters.sra.memory):
            self._keeper = _keeper_of(path, parameters.camera.gripper_frames)
            self._names, self._tracker.reasoner.keeps_ids = self._keeper.names, True
            self._perception.keep_descriptions(self._keeper.memory.target_names)
        self._tracker.analyst.names = self._names

    def __enter__(self) -> "Pipeline":
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    @property
    def dropped(self) -> Counter[str]:
        """How many boxes were left out, by cause."""
        return self._tracker.dropped

    @property
    def sought(self) -> list[str]:
        """The words of `find` that have matched nothing yet."""
        return self._perception.sought

    @property
    def memory(self) -> "Memory | None":
        """For questions, if there is a `memory` file."""
        if self._keeper:
            self._keeper.refresh()
        return self._keeper.memory if self._keeper else None

    def update(self, frame: Frame) -> Tracks:
        if self._keeper and self._recall is None:
            self._recall = self._take_up(self._keeper)
        detections = self._perception.update(frame, self._previous)
        graphs = self._tracker.reasoner.update(with_hands(detections, self._hands.update(frame)), frame.time)
        if graphs.number == 1 and not self._keeper:  # ids start again
            self._names.clear()
        self._previous = tracks = self._tracker.analyst.analyse(self._recall.tie(graphs) if self._recall else graphs)
        verdict = self._monitor.update(tracks)
        self.surprise = max(self.surprise, verdict.surprise)
        tracks = verdict.apply(tracks)
        self._remember(frame, tracks)
        return tracks

    def add_target(self, box: Sequence[float], name: str = "") -> None:
        """Follow what is in this x, y, w, h box of the next frame."""
        self._perception.add_target(box, name)

    def warm_up(self) -> None:
        """Load and compile now, rather than at the first frame that needs it."""
        for stage in self._stages:
            stage.warm_up()

    def reset(self) -> None:
        """Forget all that was seen. A `memory` is kept, and the next frames are tied to it anew."""
        for stage in self._stages:
            stage.reset()
        self._previous, self._recall, self.surprise = None, None, 0.0

    def close(self) -> None:
        if keeper := self._keeper:
            self._keeper = None
            if self._recall:
                keeper.memory.store.put_notes(_NOTES, self._perception.snapshot())
            keeper.close()

    def _take_up(self, keeper: "Keeper") -> "Recall":
        from qqstr_ros.memory.recall import Recall

        self._perception.restore(keeper.memory.store.notes(_NOTES))
        keeper.refresh()
        return Recall(keeper.memory, keeper.last_id, self._tracker.reasoner)

    def _remember(self, frame: Frame, tracks: Tracks) -> None:
        descriptions = self._perception.describe(tracks, lambda: frame.color)
        self._names.update((each.id, each.name) for each in descriptions if each.name)
        if self._keeper is None:
            return
        self._keeper.update(tracks, frame.fixed_frame or frame.optical_frame)
        for description in descriptions:
            self._keeper.describe(description)
        if abs(tracks.stamp - self._noted) >= _PERIOD:
            self._noted = tracks.stamp
            self._keeper.memory.store.put_notes(_NOTES, self._perception.snapshot())


def _keeper_of(path: Path, grippers: Sequence[str]) -> "Keeper":
    from qqstr_ros.memory.keeper import Keeper
    from qqstr_ros.memory.store import Store

    return Keeper(Store(path), grippers=grippers)
