"""The lines of events.jsonl."""

import json
import math
from collections.abc import Sequence
from typing import Any

from qqstr_ros.scene.events import Event
from qqstr_ros.scene.verdict import Violation

_encode = json.JSONEncoder(ensure_ascii=False).encode


def event_line(event: Event) -> bytes:
    return f"{_encode(event_record(event))}\n".encode()


def event_record(event: Event) -> dict[str, Any]:
    record: dict[str, Any] = {
        "frame": int(event.frame),
        "time": round(float(event.time), 6),
        "kind": event.kind,
        "id": int(event.id),
        "parent": None if event.parent is None else int(event.parent),
        "confidence": round(float(event.confidence), 3),
        "explanation": event.explanation,
    }
    if event.expectation is not None:
        record["expectation"] = event.expectation
    if isinstance(event, Violation):
        record |= {"box": _vector(event.box, 2), "position": _vector(event.position, 4)}
    return record


def _vector(values: Sequence[float], decimals: int) -> list[float] | None:
    return [round(float(value), decimals) for value in values] if all(map(math.isfinite, values)) else None
