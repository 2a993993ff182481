"""Puts answers into words."""

import math
from collections.abc import Sequence

from qqstr_ros.memory.entries import Entry
from qqstr_ros.scene.tracks import State

_UNITS = ((2 * 86400, 86400, "days"), (5400, 3600, "h"), (90, 60, "min"), (0, 1, "s"))
_SAME_MOMENT = 2.0  # seconds


def ago(seconds: float) -> str:
    if seconds < 0.5:
        return "just now"
    return next(f"{max(seconds / size, 1):.0f} {unit} ago" for least, size, unit in _UNITS if seconds >= least)


def where_sentence(entry: Entry, containers: Sequence[Entry], occluder: Entry | None, age: float) -> str:
    """`containers` are what holds it, innermost first, and `occluder` what hides the outermost."""
    if entry.is_gone:
        x, y, z = entry.position
        place = f" at ({x:.2f}, {y:.2f}, {z:.2f})" * math.isfinite(z)
        return f"{entry.title} has gone; last seen {ago(age)}{place}{f', with {entry.near} near' * bool(entry.near)}"
    parts = ["in view"] if entry.state == State.VISIBLE else []
    parts += [f"{'held by' if each.is_hand else 'in'} {each.title}" for each in containers]
    outermost = containers[-1] if containers else entry
    if occluder:
        parts.append(f"behind {occluder.title}")
    elif outermost.state != State.VISIBLE:
        parts.append("out of view" if outermost.state == State.OUT_OF_VIEW else "hidden")
    clauses = [f"{entry.title} is {', '.join(parts)}"]
    later = entry.moved_at - entry.last_seen
    if entry.moved_by:
        clauses.append(f"put there by {entry.moved_by} {ago(age - later)}")
    if entry.state != State.VISIBLE:
        clauses.append(f"last seen {'then' if entry.moved_by and abs(later) < _SAME_MOMENT else ago(age)}")
    return f"{'; '.join(clauses)} ({entry.confidence:.2f})"
