"""Detections in, tracks out: SRR and SRA together, with no ROS."""

from collections import Counter

from qqstr_ros.scene.detections import Detections
from qqstr_ros.scene.parameters import Parameters
from qqstr_ros.scene.tracks import Tracks
from qqstr_ros.sra.analyst import RelationAnalyst
from qqstr_ros.srr.reasoner import RelationReasoner


class Tracker:
    """Follows every object, seen or hidden. `image_size` is (width, height); `Detections.camera` overrides it."""

    def __init__(self, image_size: tuple[int, int], parameters: Parameters | None = None) -> None:
        parameters = parameters or Parameters()
        self.reasoner = RelationReasoner(parameters.srr, image_size)
        self.analyst = RelationAnalyst(parameters.sra, image_size)

    def update(self, detections: Detections, time: float) -> Tracks:
        """Take one frame's detections, captured at `time` seconds. Time that returns to its start starts afresh."""
        return self.analyst.analyse(self.reasoner.update(detections, time))

    @property
    def dropped(self) -> Counter[str]:
        """How many bad boxes were left out, by reason."""
        return self.reasoner.dropped

    def reset(self) -> None:
        """Forget everything."""
        self.reasoner.reset()
        self.analyst.reset()

    def warm_up(self) -> None:
        """Compile or load every kernel now, rather than in the first frames. Forgets everything."""
        self.reasoner.warm_up()
        self.analyst.warm_up()
