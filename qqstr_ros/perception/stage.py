"""The detector stage: one frame in, all that reasoning needs of it out."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import astuple
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from qqstr_ros.perception.detectors.classes import Classes
from qqstr_ros.perception.egomotion.anchor import Anchor
from qqstr_ros.perception.hub import is_installed
from qqstr_ros.perception.pointing import Pointing
from qqstr_ros.perception.targets import flagged
from qqstr_ros.scene.checks import checked_frame
from qqstr_ros.scene.clock import Clock
from qqstr_ros.scene.detections import Detections
from qqstr_ros.scene.errors import InputError
from qqstr_ros.scene.facts import Description, Embedding
from qqstr_ros.scene.frame import Frame
from qqstr_ros.scene.parameters.perception import DetectorParameters
from qqstr_ros.scene.rectification import rectified_boxes
from qqstr_ros.scene.tracks import Tracks

if TYPE_CHECKING:
    from qqstr_ros.perception.vision import Vision
    from qqstr_ros.perception.words.describer import Describer

_NOTHING = Detections(np.empty((0, 4)))


class Perception:
    """With `live`, no frame waits for a slow detector, so the result depends on the machine's speed."""

    def __init__(self, parameters: DetectorParameters | None = None, live: bool = False) -> None:
        self._parameters = parameters or DetectorParameters()
        self._live = live
        self._classes = Classes(self._parameters)
        self._needs_pictures = self._parameters.detector not in ("auto", "external")
        self._size: tuple[float, float] = np.inf, np.inf
        self._keeps_descriptions = False
        self.reset()

    @cached_property
    def _vision(self) -> "Vision":
        # Boxes alone need no OpenCV, which is slow to import.
        from qqstr_ros.perception.vision import Vision

        return Vision(self._parameters, self._live)

    @cached_property
    def _describer(self) -> "Describer":
        from qqstr_ros.perception.words.describer import Describer

        return Describer(self._parameters, self._live)

    def reset(self) -> None:
        """Forget all that was seen. The targets in the settings are taken from the next frame again."""
        self._clock, self._anchor = Clock(), Anchor()
        self._first_targets = np.reshape(self._parameters.targets, (-1, 4))
        self._new_targets: list[np.ndarray] = []
        self._pointing = Pointing()
        vars(self).pop("_describer", None)
        if "_vision" in vars(self):
            self._vision.reset()

    def warm_up(self) -> None:
        """Load and compile now all that `update` may need, but for the models under `auto`."""
        self._vision.warm_up()
        if self._parameters.find:
            self._describer.warm_up()

    def expect_pictures(self) -> None:
        """Load those too: the input has colour, and neither boxes nor masks of its own."""
        self._vision.expect_pictures()

    def snapshot(self) -> dict[str, np.ndarray]:
        """What a restart must not lose: the targets' looks and the camera's pose."""
        seen = self._vision.snapshot() if "_vision" in vars(self) else {}
        return {"time": np.array(astuple(self._clock)[:4]), "offset": self._anchor.offset, **seen}

    def restore(self, snapshot: dict[str, np.ndarray], time: float | None = None) -> None:
        """Before the first frame. With that frame's `time`, this is the same run; without, only the targets stay."""
        if time is not None and snapshot and -np.inf < (clock := Clock(*snapshot["time"].tolist())).latest <= time:
            self._clock, self._anchor.offset, self._first_targets = clock, snapshot["offset"], np.empty((0, 4))
            self._vision.restore(snapshot)
        elif time is None and (targets := {name: it for name, it in snapshot.items() if name.startswith("target_")}):
            self._vision.restore(targets)

    def add_target(self, box: Sequence[float], name: str = "", on_found: Callable[[int], None] | None = None) -> None:
        """Follow what is in this x, y, w, h box of the next frame. `describe` gives its id to `on_found`."""
        self._new_targets.append(_within(np.array(box, float), self._size))
        self._pointing.add(self._new_targets[-1], name, on_found)

    def forget_targets(self, object_id: int = 0) -> None:
        """One by its track's id, or with no id all."""
        stored = [int(name.split("_")[1]) for name in self.snapshot() if name.endswith("_view")]
        for number in stored:
            if not object_id or self._pointing.instances.get(object_id) == number:
                self._vision.forget_target(number)

    def keep_descriptions(self, followed: Iterable[str] = ()) -> None:
        """Embed each object from now on, if the models are installed. `followed` are words that need no finding."""
        self._keeps_descriptions = is_installed() and bool(self._parameters.words_model)
        if self._parameters.find:
            self._describer.call_off(followed)

    def describe(self, tracks: Tracks, picture: Callable[[], np.ndarray | None]) -> list[Description]:
        """New names and embeddings. `picture` gives the colour picture that the tracks are of, if there is one."""
        embedded = self._describer.describe(tracks, picture) if self._keeps_descriptions else []
        return [*self._pointing.resolve(tracks), *embedded]

    def embed(self, words: str) -> Embedding | None:
        """None while the model is not loaded."""
        is_ready = (self._keeps_descriptions or self._parameters.find) and self._describer.model.is_loaded
        return self._describer.model.embed(words) if is_ready else None

    @property
    def sought(self) -> list[str]:
        """The words of `find` that have matched nothing yet."""
        return self._describer.sought if self._parameters.find else []

    def update(self, frame: Frame, previous: Tracks | None = None) -> Detections:
        """`previous`, the latest tracks, says where to look for hidden targets."""
        frame = checked_frame(frame)
        frame.time = self._clock.read(frame.time)
        if self._clock.restarted:
            self.reset()
            self._clock.read(frame.time)
            previous = None
        self._size = frame.camera.size
        for box, words in self._describer.search(frame) if self._parameters.find else ():
            self.add_target(box.tolist(), words)
        targets = self._take_targets(frame)
        if frame.color is not None or frame.depth is not None or frame.mask is not None or self._needs_pictures:
            return self._vision.update(frame, targets, previous, self._anchor)
        return flagged(self._boxes_alone(frame), targets) if targets else self._boxes_alone(frame)

    def _take_targets(self, frame: Frame) -> list[np.ndarray]:
        """Those of the settings were drawn on the user's own picture, before its lens's distortion was taken out."""
        first, added, self._first_targets, self._new_targets = (
            self._first_targets,
            self._new_targets,
            np.empty((0, 4)),
            [],
        )
        if len(first) and frame.rectification is not None:
            first = rectified_boxes(first, frame.rectification, frame.camera.size)
        return [_within(box, self._size) for box in (*first, *added)]

    def _boxes_alone(self, frame: Frame) -> Detections:
        given = _NOTHING if frame.detections is None else self._classes.apply(frame.detections)
        found = Detections(
            given.boxes, given.scores, given.labels, given.flags, given.appearance, given.centers, given.extents
        )
        found.instances = given.instances
        found.camera, found.gravity = frame.camera, frame.gravity
        if frame.pose is not None:
            found.pose = self._anchor.update(frame.pose, found, frame.time, frame.camera.fx)
            self._anchor.relate(frame, found)
        return found


def _within(box: np.ndarray, size: tuple[float, float]) -> np.ndarray:
    """The part of a target that is in the picture."""
    if box.shape != (4,) or not np.isfinite(box).all() or box[2:].min() <= 0:
        raise InputError(f"a target is x, y, w, h with a positive width and height, not {box.tolist()}")
    low, high = box[:2].clip(0, size), (box[:2] + box[2:]).clip(0, size)
    if (high - low).min() < 2:
        x, y, w, h = box
        raise InputError(
            f"target {x:g},{y:g},{w:g},{h:g}: less than 2 pixels of it lie in the {size[0]}x{size[1]} picture"
        )
    return np.r_[low, high - low]
