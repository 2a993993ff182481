"""The voe stage."""

import numpy as np

from qqstr_ros.scene.parameters.voe import VoeParameters
from qqstr_ros.scene.tracks import Tracks
from qqstr_ros.scene.verdict import Verdict


class Monitor:
    """Judges each frame's tracks against the expectations."""

    def __init__(self, parameters: VoeParameters | None = None) -> None:
        self._parameters = parameters or VoeParameters()

    def reset(self) -> None:
        """Forget all that was seen."""

    def warm_up(self) -> None:
        """Load and compile all that `update` needs."""

    def update(self, tracks: Tracks) -> Verdict:
        return Verdict([], np.zeros(len(tracks), np.uint8), 0.0)
