"""When each frame is shown in the video."""


class Playtime:
    """Seconds from the first frame, by the stamps. Where those stand still or go back, one usual step passes."""

    def __init__(self, fps: float) -> None:
        self._step = 1 / fps
        self._stamp: float | None = None
        self.now = 0.0

    def advance(self, stamp: float) -> float:
        if self._stamp is not None:
            self.now += stamp - self._stamp if stamp - self._stamp > 0.02 * self._step else self._step
        self._stamp = stamp
        return self.now
