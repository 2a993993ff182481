"""Gives each message of a leading topic its partners on the other topics, by stamp."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from qqstr_ros.sources.bag.reader import Record
from qqstr_ros.sources.messages import seconds

_PATIENCE = 2.0  # seconds by which a partner may be received before or after its picture
_MAX_WAITING = 150  # messages of a topic, which bounds memory where the recorder's clock stood still


class Stamped(NamedTuple):
    stamp: float
    received: float
    message: Any


@dataclass(frozen=True, slots=True)
class Timing:
    """What a topic's first messages show."""

    has_stamps: bool  # some drivers leave them at zero, or at one value
    period: float | None  # seconds

    @classmethod
    def of(cls, records: list[Record]) -> "Timing":
        stamps = [seconds(record.message.header.stamp) for record in records]
        has_stamps = any(stamps) and (len(stamps) < 3 or len(set(stamps)) > 1)
        steps = np.diff(stamps if has_stamps else [record.received for record in records])
        return cls(has_stamps, float(np.median(steps[steps > 0])) if (steps > 0).any() else None)


class Pairing:
    """`tolerances` gives, for each topic but the leading one, how far in seconds a partner's stamp may be off."""

    def __init__(self, lead: str, timings: dict[str, Timing], tolerances: dict[str, float]) -> None:
        self._lead, self._timings, self._tolerances = lead, timings, tolerances

    def pair(self, records: Iterable[Record]) -> Iterator[dict[str, Stamped]]:
        """A set is given out once the records have run on for a while, so that late partners are there."""
        queues: dict[str, deque[Stamped]] = {topic: deque(maxlen=2 * _MAX_WAITING) for topic in self._timings}
        waiting = queues[self._lead]
        for topic, received, message in records:
            while waiting and (received > waiting[0].received + _PATIENCE or len(waiting) > _MAX_WAITING):
                yield self._complete(waiting.popleft(), queues)
            stamp = seconds(message.header.stamp) if self._timings[topic].has_stamps else received
            queues[topic].append(Stamped(stamp, received, message))
        while waiting:
            yield self._complete(waiting.popleft(), queues)

    def _complete(self, lead: Stamped, queues: dict[str, deque[Stamped]]) -> dict[str, Stamped]:
        found = {self._lead: lead}
        for topic, tolerance in self._tolerances.items():
            queue = queues[topic]
            while queue and queue[0].received < lead.received - _PATIENCE:
                queue.popleft()
            if not (self._timings[topic].has_stamps and self._timings[self._lead].has_stamps):
                queue = deque(item._replace(stamp=item.received - lead.received + lead.stamp) for item in queue)
            moment = lead.stamp
            near = (item for item in queue if abs(item.stamp - moment) <= tolerance)
            # Stamps recur in a looped recording, where the time of receipt decides.
            if best := min(
                near, key=lambda it: (abs(it.stamp - moment), abs(it.received - lead.received)), default=None
            ):
                found[topic] = best
        return found
