"""The one rule for stamps that step or jump."""

import math
from dataclasses import dataclass

from qqstr_ros.scene.errors import InputError

_LEAST_REWIND = 0.1  # seconds
_OPENING = 0.1  # share of a recording, and at most a second, that may be missed when it starts again
_GLITCH = 1.0  # seconds of offset that are paid back
_PAYBACK = 0.05  # share of each step


@dataclass(slots=True)
class Clock:
    """Turns stamps into times that never go back, unless a recording starts again.

    A recording starts again when a stamp returns to the first one, or to before it. Any other step back is the
    stamp's fault: time goes on by one frame, and later stamps are shifted to match.
    """

    first: float = math.inf
    latest: float = -math.inf
    offset: float = 0.0  # time less stamp
    period: float = 1 / 30
    restarted: bool = False  # at the latest stamp

    def read(self, stamp: float, may_restart: bool = True) -> float:
        """The time of a stamp, in seconds. `may_restart` is false for a source that is known to be live."""
        if not math.isfinite(stamp):
            raise InputError(f"time must be a finite number of seconds, not {stamp}")
        step, self.restarted = stamp + self.offset - self.latest, False
        if step == math.inf:
            self.first = stamp
        elif step < 0 and may_restart and self._is_opening(stamp):
            self.first, self.offset, self.restarted = stamp, 0.0, True
        elif step < 0:
            self.offset += self.period - step
        elif self.offset and step > 1.5 * self.period:  # the stamps are back where they were
            self.offset -= min(self.offset, step - self.period)
        elif step:
            self.period += 0.1 * (min(step, 1.0) - self.period)
            if 0 < self.offset < _GLITCH:
                self.offset -= min(self.offset, _PAYBACK * step)
        self.latest = stamp + self.offset
        return self.latest

    def _is_opening(self, stamp: float) -> bool:
        last = self.latest - self.offset
        unstamped = stamp == 0 and self.first > 1e6
        near_first = stamp <= self.first + min(_OPENING * (last - self.first), 1.0)
        return near_first and stamp < last - _LEAST_REWIND and not unstamped
