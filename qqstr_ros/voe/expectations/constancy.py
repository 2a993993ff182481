"""Objects keep their shape, size and colour, though distance, pose and light change how they look."""

import math
from collections.abc import Callable, Sequence
from statistics import fmean, median, pstdev

from qqstr_ros.scene.events import Expectation
from qqstr_ros.scene.shapes import FORMS
from qqstr_ros.voe.finding import Finding
from qqstr_ros.voe.history import History
from qqstr_ros.voe.sighting import Sighting, color_distance

_Test = Callable[[list[Sighting], list[Sighting]], tuple[float, str]]  # evidence, and what happened

_AFTER = 3  # looks that must agree on a change
_BEFORE = 8
_REDRAWN = 0.2  # log area
_CERTAIN = 7.0  # the most that one look can say against a form, in log probability


def changed(history: History) -> Finding | None:
    """Compares the latest looks with earlier ones."""
    if len(history.looks) < _AFTER + 1 or history.looks[-1] is not history.last:
        return None
    looks = list(history.looks)
    after, earlier = looks[-_AFTER:], looks[:-_AFTER]
    trials = _trials(history, earlier, after)
    if not trials:
        return None
    evidence, change, start = max((*test(before, after), before[-1].time) for before, test in trials)
    if evidence < 0.5:
        return None
    end = after[0].time
    when = f"between {start:.1f} s and {end:.1f} s" if end - start > 0.3 else f"at {end:.1f} s"
    reshaped = min(
        abs(math.log(after[-1].area / next(look.area for look in looks if look.time == start))) / _REDRAWN, 1.0
    )
    return Finding(Expectation.SHAPE_CONSTANCY, history, evidence, f"{history.name} {change} {when}", reshaped=reshaped)


def _trials(history: History, earlier: list[Sighting], after: list[Sighting]) -> list[tuple[list[Sighting], _Test]]:
    """Without depth, an outline takes in shadows and loses what matches the backdrop. So it is only compared across
    a spell behind a screen, and only if it was steady on both sides."""
    if history.last.depth:
        return [(before, test) for before in _spells(earlier) for test in (_color, _shade, _form, _size)]
    before = [look for look in earlier if look.time < history.hid_at]
    if len(earlier) - len(before) > _BEFORE or after[0].time < history.hid_at or len(before) < 2:
        latest = earlier[-_AFTER:]
        return [(latest, _color)] if len(latest) == _AFTER and _waver(latest + after) < 0.1 else []
    before = before[-_BEFORE:]
    if _waver(before) + _waver(after) > 0.25:
        return []
    tests = (_color,) if history.has_unknown_neighbours else (_color, _form, _size, _outline)
    return [(before, test) for test in tests]


def _is_ragged(looks: list[Sighting]) -> bool:
    """Its outline wavers though it stays in one place, as one that is found in noisy depth does."""
    first, last = looks[0], looks[-1]
    return math.dist(first.spot, last.spot) < 0.2 * last.span and (_waver(looks) > 0.02 or 1 < len(looks) < 4)


def _waver(looks: list[Sighting]) -> float:
    return pstdev(math.log(look.area) for look in looks)


def _spells(looks: list[Sighting]) -> list[list[Sighting]]:
    """The latest looks, and those before it was last out of sight or else from a while ago."""
    times = [look.time for look in looks]
    breaks = (
        end for end in range(len(looks) - 1, max(len(looks) - 2 * _BEFORE, 0), -1) if times[end] - times[end - 1] > 0.4
    )
    end = next(breaks, max(len(looks) - 2 * _BEFORE, min(_BEFORE, len(looks))))
    older = [looks[max(end - _BEFORE, 0) : end]] if end < len(looks) else []
    return [looks[-_BEFORE:], *older]


def _mean(points: Sequence[Sequence[float]]) -> list[float]:
    return [sum(values) / len(points) for values in zip(*points, strict=True)]


def _color(before: list[Sighting], after: list[Sighting]) -> tuple[float, str]:
    """An object of several colours may turn, and a coloured light tints its background as well."""
    old, new = before, after
    was = _mean([seen.color for seen in old])
    change = min(math.dist(was, seen.color) for seen in new)
    if change < 0.04 or not color_distance(old[-1], new[-1]):
        return 0.0, ""
    wavering = max(math.dist(was, seen.color) for seen in old)
    mottle = min(fmean(seen.mottle for seen in old), fmean(seen.mottle for seen in new))
    tint = math.dist(old[-1].ground, new[0].ground) * (math.dist(old[-1].spot, new[0].spot) < old[-1].span)
    return change / (0.06 + 1.5 * mottle + 0.7 * wavering + tint), "changed colour"


def _shade(before: list[Sighting], after: list[Sighting]) -> tuple[float, str]:
    """From white to black, by more than a shadow does, and not with its background."""
    old = before[len(before) // 2]
    new = after[0], after[-1]
    own = min((math.log(seen.brightness / old.brightness) for seen in new), key=abs)
    ground = math.log(new[-1].ground_brightness / old.ground_brightness)
    return min(abs(own), abs(own - ground)) / math.log(3.0), f"turned {'lighter' if own > 0 else 'darker'}"


def _form(before: list[Sighting], after: list[Sighting]) -> tuple[float, str]:
    """The log odds against each form that both sets of looks could share."""
    old, new = (
        _mean([[max(p, -_CERTAIN) for p in look.forms.tolist()] for look in looks]) for looks in (before, after)
    )
    was, now = old.index(max(old)), new.index(max(new))
    if any(look.forms.argmax() == was for look in after):
        return 0.0, ""
    shared = max(a + b for a, b in zip(old, new, strict=True)) - old[was] - new[now]
    needed = 3.0
    for form, looks in ((was, before), (now, after)):
        covered = fmean(look.covered for look in looks)
        # Whatever the network cannot make out is complex to it.
        needed += 1.0 + 40 * covered if FORMS[form] == FORMS[-1] else 3 * covered
        needed += len(looks) < 3
    if _is_ragged(before):
        needed += 4.0
    return -shared / needed, f"changed from a {FORMS[was]} to a {FORMS[now]}"


def _size(before: list[Sighting], after: list[Sighting]) -> tuple[float, str]:
    """The network allows for pose and cover. Outlines of the same proportions need no such allowance."""
    (old, old_error), (new, new_error) = _diameter(before), _diameter(after)
    least = min(abs(math.log(look.diameter) - old) for look in after)
    if least < 0.08:
        return 0.0, ""
    seen = after[-1]
    ranging = math.hypot(1.2 / seen.span, 1.2 / before[-1].span, seen.noise / (seen.depth or 1.0))
    if not seen.depth:
        ranging += 0.15 + 0.001 * abs(seen.u - before[-1].u)
    evidence = abs(new - old) / (0.1 + ranging + 1.2 * math.hypot(old_error, new_error))
    alike = [(a, b) for a in before for b in after if _same_proportions(a, b)]
    if len(alike) >= _AFTER and abs(new - old) > 0.15:
        growth = fmean(math.log((b.size or b.span) / (a.size or a.span)) for a, b in alike)
        evidence = max(evidence, abs(growth) / (0.11 + ranging + 0.12 * (len(alike) < 0.7 * len(before) * len(after))))
    # An outline that has lost or gained a part has changed on one axis only.
    both = min(abs(_side(after, axis) - _side(before, axis)) for axis in range(2))
    evidence *= min(least / (0.6 * abs(new - old) + 1e-9), both / (0.25 * abs(new - old) + 1e-9), 1.0)
    return evidence, f"changed to {math.exp(new - old):.1f} times its size"


def _side(looks: list[Sighting], axis: int) -> float:
    """The logarithm of its width or height."""
    return median(math.log((look.width, look.height)[axis] * (look.depth or 1.0)) for look in looks)


def _outline(before: list[Sighting], after: list[Sighting]) -> tuple[float, str]:
    """An outline may be too rough for a form. Its area tells, if the object is at the same distance."""
    old, new = ([math.log(look.area) for look in looks] for looks in (before, after))
    travel = abs(after[-1].u - before[-1].u) / after[-1].span
    growth = median(new) - median(old)
    allowed = 0.3 + 0.05 * travel + _waver(before) + _waver(after)
    return abs(growth) / allowed, f"changed to an outline of {math.exp(growth):.1f} times the area"


def _diameter(looks: list[Sighting]) -> tuple[float, float]:
    weights = [look.diameter_error**-2 for look in looks]
    return sum(math.log(it.diameter) * weight for it, weight in zip(looks, weights, strict=True)) / sum(weights), fmean(
        weights
    ) ** -0.5


def _same_proportions(a: Sighting, b: Sighting) -> bool:
    aspect = abs(math.log(a.width / a.height * b.height / b.width))
    return a.whole and b.whole and aspect < 0.13 and abs(a.fill - b.fill) < 0.08
