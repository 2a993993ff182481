"""Keeps the views in which a track's form, size and colour show well."""

import math

from qqstr_ros.voe.history import History

_REFRESH = 0.25  # seconds between looks at an object that does not change
_ENOUGH = 8  # looks


def note_looks(present: list[History], has_depth: bool) -> None:
    for history in present:
        seen, looks = history.last, history.looks
        if seen.border:
            looks.clear()
        elif seen.diameter and bool(seen.depth) == has_depth and _is_clear(history, present) and _is_due(history):
            if looks and seen.time - looks[-1].time < 0.3 and 0 < looks[-1].depth < 0.75 * seen.depth:
                looks.pop()  # it recedes faster than it can move, so the look before measured an occluder
            looks.append(seen)


def _is_clear(history: History, present: list[History]) -> bool:
    seen = history.last
    if not seen.alone or not (seen.whole or (history.resting < 0.1 and _is_behind_a_pole(history, present))):
        return False
    is_falling_behind = (
        seen.covered > 0.1 and seen.height < 0.8 * history.best.height and history.velocity[1] > seen.span
    )
    return not is_falling_behind


def _is_due(history: History) -> bool:
    if len(history.looks) < _ENOUGH or history.resting < 0.5:
        return True
    seen, older = history.last, history.looks[-6]
    changed = abs(seen.area / older.area - 1) > 0.04 or math.dist(seen.color, older.color) > 0.03
    return changed or abs(seen.fill - older.fill) > 0.03 or seen.time - history.looks[-1].time > _REFRESH


def _is_behind_a_pole(history: History, present: list[History]) -> bool:
    """A pole hides a strip of it, where a screen may hide any share."""
    seen = history.last
    split = not (seen.cut_left or seen.cut_right) and 0.25 < seen.fill < 0.62 and seen.height > 0.55 * seen.width
    covers = [other.last for other in present if other is not history and other.last.meets(seen, 1.0)]
    thin = bool(covers) and all(cover.area < 0.6 * cover.height * seen.span for cover in covers)
    return split or (thin and seen.width > 0.45 * seen.height and all(cover.height > seen.height for cover in covers))
