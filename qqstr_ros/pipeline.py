"""The stages in order, with no ROS."""

from collections import Counter
from collections.abc import Sequence

from qqstr_ros.perception.hands.finder import HandFinder
from qqstr_ros.perception.stage import Perception
from qqstr_ros.scene.frame import Frame
from qqstr_ros.scene.hands import with_hands
from qqstr_ros.scene.parameters import Parameters
from qqstr_ros.scene.tracks import Tracks
from qqstr_ros.tracker import Tracker
from qqstr_ros.voe.monitor import Monitor


class Pipeline:
    """Whole frames in; tracks, with their roles and violations, out."""

    def __init__(self, parameters: Parameters | None = None) -> None:
        parameters = parameters or Parameters()
        self._perception = Perception(parameters.detector)
        self._hands = HandFinder(parameters.pose)
        self._tracker = Tracker((640, 480), parameters)  # each frame's camera overrides the size
        self._monitor = Monitor(parameters.voe)
        self._stages = self._perception, self._hands, self._tracker, self._monitor
        self._previous: Tracks | None = None
        self.surprise = 0.0  # 0 to 1: the highest of any frame so far

    @property
    def dropped(self) -> Counter[str]:
        """How many boxes were left out, by cause."""
        return self._tracker.dropped

    def update(self, frame: Frame) -> Tracks:
        detections = self._perception.update(frame, self._previous)
        hands = self._hands.update(frame)
        self._previous = tracks = self._tracker.update(with_hands(detections, hands), frame.time)
        verdict = self._monitor.update(tracks)
        self.surprise = max(self.surprise, verdict.surprise)
        return verdict.apply(tracks)

    def add_target(self, box: Sequence[float]) -> None:
        """Follow what is in this x, y, w, h box of the next frame."""
        self._perception.add_target(box)

    def warm_up(self) -> None:
        """Load and compile now, rather than at the first frame that needs it."""
        for stage in self._stages:
            stage.warm_up()

    def reset(self) -> None:
        """Forget all that was seen."""
        for stage in self._stages:
            stage.reset()
        self._previous, self.surprise = None, 0.0
