"""The voe stage: from each frame's tracks to roles and violations."""

from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from qqstr_ros.scene.parameters.voe import VoeParameters
from qqstr_ros.scene.tracks import Tracks
from qqstr_ros.scene.turning import quarters_for, turned, turned_boxes, turned_camera
from qqstr_ros.scene.verdict import Verdict

if TYPE_CHECKING:
    from qqstr_ros.voe.judge import Judge


class Monitor:
    """Judges each frame's tracks against all five expectations.

    It needs outlines, and depth or a fixed camera's backdrop. Boxes alone cannot show that a space is empty, nor
    gravity, nor contact, so they raise no alarm.
    """

    def __init__(self, parameters: VoeParameters | None = None) -> None:
        self._parameters = parameters or VoeParameters()
        self._quarters = 0

    @cached_property
    def _judge(self) -> "Judge":
        # Boxes alone need neither OpenCV nor the networks, which are slow to load.
        from qqstr_ros.voe.judge import Judge

        return Judge(self._parameters)

    def reset(self) -> None:
        """Forget all that was seen."""
        self._quarters = 0
        if "_judge" in vars(self):
            self._judge.reset()

    def warm_up(self) -> None:
        """Load and compile now all that `update` may need."""
        self._judge.warm_up()

    def update(self, tracks: Tracks) -> Verdict:
        evidence = tracks.evidence
        if not evidence.shows_empty_space or evidence.camera is None:
            return Verdict([], np.zeros(len(tracks.rows), np.uint8), 0.0)
        self._quarters = quarters = quarters_for(evidence.gravity, self._quarters)
        if not quarters:
            return self._judge.update(tracks, evidence.camera)
        rows, camera = tracks.rows.copy(), turned_camera(evidence.camera, quarters)
        rows["box"] = turned_boxes(rows["box"], evidence.camera.size, quarters)
        verdict = self._judge.update(
            replace(tracks, rows=rows, evidence=turned(evidence, evidence.camera, quarters)), camera
        )
        boxes = turned_boxes(np.reshape([each.box for each in verdict.violations], (-1, 4)), camera.size, -quarters)
        violations = [
            replace(each, box=tuple(box)) for each, box in zip(verdict.violations, boxes.tolist(), strict=True)
        ]
        return replace(verdict, violations=violations)
