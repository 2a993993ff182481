"""What is let go falls until something carries it, and no further."""

import math
from statistics import fmean

from qqstr_ros.scene.events import Expectation
from qqstr_ros.scene.shapes import STRAY_SAMPLES
from qqstr_ros.voe.finding import Finding
from qqstr_ros.voe.history import History
from qqstr_ros.voe.sighting import Sighting, gap

_WATCH = 0.3  # seconds in which an unsupported object would have moved
_TIPPING = 0.4  # seconds in which an object that is only just past the edge would have begun to tip


def unsupported(history: History, present: list[History]) -> Finding | None:
    """It keeps its height with nothing under it, or with nothing under its centre."""
    last = history.last
    if not history.moved and not any(s.held + s.seated > STRAY_SAMPLES for s in history.sightings):
        return None  # it may hang on a thread
    if not last.depth or _clearance(last) < 1:
        return None
    loose = _loose_spell(history)
    if len(loose) < 3 or any(other.last.animate and other.last.meets(last, last.span) for other in present):
        return None
    # At the top of a throw it also keeps its height for a moment.
    rose = any(s.v - s.shift_v > last.v - last.shift_v + 0.3 * last.span for s in history.since(loose[0].time - 0.3))
    watched = (last.time - loose[0].time) / (_WATCH * (1.5 if rose else 1.0))
    if fmean(s.seated > STRAY_SAMPLES for s in loose[-6:]) < 0.4:
        evidence, other = min(_clearance(seen) for seen in loose) * 1.2, None
        sentence = (
            f"{history.name} has hovered {last.low_z:.2f} m up since {loose[0].time:.1f} s with nothing holding it"
        )
    elif not history.moved:
        return None  # it may be fixed there, as a desk's top is
    else:
        evidence, other = _overhang(loose), _seat(history, present)
        watched = min(watched, _motionless_for(history) / _TIPPING)
        seat = other.name if other else "its support"
        sentence = f"{history.name} has stayed on {seat} since {loose[0].time:.1f} s with its centre past the edge"
    return Finding(
        Expectation.GRAVITY_SUPPORT,
        history,
        evidence if watched > 0.99 else min(evidence, watched),
        sentence,
        other,
        driven=other is None,
    )


def _clearance(seen: Sighting) -> float:
    """Over 1 if it is off the support. From above, the lowest point in view of a ball is well above its base."""
    base = min(seen.low_z, seen.z - 0.4 * seen.size)
    return base / (0.25 * seen.size + seen.floor_margin)


def _loose_spell(history: History) -> list[Sighting]:
    """The latest sightings in which it was in full view, untouched from above or beside, and at one height."""
    last, lapses = history.last, 0
    spell: list[Sighting] = []
    for seen in reversed(history.sightings):
        slant = abs(seen.u - last.u) > last.span  # travel changes its row; its height is then the measure
        drop = (
            abs(seen.z - last.z) / last.size
            if slant
            else abs(seen.v - seen.shift_v - last.v + last.shift_v) / last.span
        )
        if drop > (0.12 if slant else 0.04) + 0.7 / last.span or seen.cut_bottom or seen.border or not seen.depth:
            break
        if seen.held > STRAY_SAMPLES or seen.blind > 0.8 or seen.covered > (0.3 if seen.whole else 0.12):
            lapses += 1
            if lapses > len(spell) // 4:
                break
        else:
            spell.append(seen)
    return spell[::-1]


def _motionless_for(history: History) -> float:
    last = history.last
    for seen in reversed(history.sightings):
        across, down = seen.u - seen.shift_u - last.u + last.shift_u, seen.v - seen.shift_v - last.v + last.shift_v
        if math.hypot(across, down) > 0.3 + 0.015 * last.span:
            return last.time - seen.time
    return last.time - history.sightings[0].time


def _overhang(sightings: list[Sighting]) -> float:
    seated = [s for s in sightings if s.seated > STRAY_SAMPLES]
    beyond = sorted(max(s.seat_left - s.x, s.x - s.seat_right) for s in seated)[len(seated) // 2]
    last = seated[-1]
    # A tilt of the level frame moves a tall object's centre, and away from the picture's middle so does depth noise.
    tilt, slant = 0.04 * max(last.high_x - last.low_x, last.high_z - last.low_z), abs(last.x) / last.depth
    return beyond / (tilt + 0.5 * last.size / last.span + slant * last.noise)


def _seat(history: History, present: list[History]) -> History | None:
    below = [other for other in present if other.last.depth and other.last.z < history.last.low_z]
    nearest = min(below, key=lambda other: gap(other.last, history.last), default=None)
    return nearest if nearest and gap(nearest.last, history.last) < 0.5 * history.last.size else None


def sinking(history: History, present: list[History]) -> Finding | None:
    """Its top comes down towards what it stands on, while it stays as wide and as far away as it was."""
    last = history.last
    if (
        last.top <= history.sightings[-min(6, len(history.sightings))].top
        or last.cut_top
        or last.cut_left
        or last.cut_right
        or not last.depth
        or last.held > STRAY_SAMPLES
    ):
        return None
    earlier = [s for s in history.since(last.time - 1.2) if s.width > 0.6 * last.width and s.depth and not s.border]
    earlier = [s for s in earlier if s.bottom > last.bottom - 2 * s.height]
    start = max(earlier, key=lambda s: s.height, default=last)
    tall = start.high_z - start.low_z
    if last.height > 0.8 * start.height or last.top - last.shift_v <= start.top - start.shift_v:
        return None
    if last.width > 1.1 * start.width + 1 or abs(last.spot[0] - start.spot[0]) > 0.12 * start.width + 1:
        return None
    if abs(last.y - start.y) > 0.45 * start.size + 1.5 * last.noise:
        return None
    if any(
        each.last.meets(start) and 0 < each.last.depth < last.depth - last.size and each.resting < 0.3
        for each in present
    ):
        return None  # an occluder is coming down before it
    level, other = _surface_under(history, last, present)
    evidence = (1 - (last.high_z - level + 0.3 * last.noise) / min(tall, start.high_x - start.low_x)) / 0.4
    evidence = min(evidence, (1 - last.height / start.height) / 0.25)
    sentence = f"{history.name} is sinking into {other.name if other else 'the surface under it'} at {last.time:.1f} s"
    in_it = last.low_z < level + 0.35 * start.size and (other is not None or not last.cut_bottom)
    return Finding(Expectation.GRAVITY_SUPPORT, history, evidence, sentence, other) if in_it else None


def fell_through(history: History, present: list[History], is_missing: bool, time: float) -> Finding | None:
    """It was last seen going down on to a closed top, or the floor, and is gone."""
    last, best, (across, down) = history.last, history.best, history.velocity
    if last.border or down < max(0.5 * best.span, abs(across)) or not last.depth or time - last.time > 0.5:
        return None
    if len(history.sightings) < 2 or max(seen.high_z for seen in history.sightings) < last.high_z + 0.3 * best.size:
        return None
    level, other = _surface_under(history, last, present)
    step = down * (last.time - history.sightings[-2].time) * best.size / best.span
    if last.low_z - level > 1.5 * step + 0.3 * best.size or last.high_z < level or last.held > STRAY_SAMPLES:
        return None
    if other is None and not is_missing:
        return None
    sentence = f"{history.name} sank through {other.name if other else 'the surface under it'} at {last.time:.1f} s"
    return Finding(Expectation.GRAVITY_SUPPORT, history, min((time - last.time) / 0.16, 2.0), sentence, other)


def _surface_under(history: History, seen: Sighting, present: list[History]) -> tuple[float, History | None]:
    """The height of the closed top that an object is over, else of the support. An open box has no such top."""
    for other in present:
        block = other.last
        inside = block.low_x + 0.3 * seen.size < seen.x < block.high_x - 0.3 * seen.size
        if (
            other is history
            or not inside
            or other.resting < 0.2
            or block.high_z > history.best.high_z + history.best.size
        ):
            continue
        top = max(other.sightings, key=lambda s: s.lid_far - s.lid_near)
        closed = top.lid_far - top.lid_near > 0.6 * history.best.size + 2 * top.noise
        if (closed and top.lid_near - 0.2 * seen.size < seen.y < top.lid_far) or _stood_on(history, block):
            return block.high_z, other
    return 0.0, None


def _stood_on(history: History, block: Sighting) -> bool:
    if not block.low_y - 2 * block.noise < history.last.y < block.reach_back + 2 * block.noise:
        return False
    level = [
        s
        for s in history.sightings
        if s.seated > STRAY_SAMPLES and abs(s.low_z - block.high_z) < 0.2 * s.size + 0.3 * s.noise
    ]
    standing = [s for s in level if s.height > 0.9 * level[0].height and abs(s.top - level[0].top) <= 1]
    return sum(s.held <= STRAY_SAMPLES for s in standing) >= 3
