"""What is let go falls until something carries it, and no further."""

import math
from statistics import fmean

from qqstr_ros.scene.events import Expectation
from qqstr_ros.voe.absence import Absence
from qqstr_ros.voe.finding import Finding
from qqstr_ros.voe.sensing.outlook import Outlook
from qqstr_ros.voe.sensing.sighting import STRAY_SAMPLES, Sighting
from qqstr_ros.voe.thing import Thing, gap, reach_back

_WATCH = 0.3  # seconds in which an unsupported thing would have moved
_TIPPING = 0.4  # seconds in which a thing that is only just past the edge would have begun to tip


def unsupported(thing: Thing, present: list[Thing], outlook: Outlook) -> Finding | None:
    """It keeps its height with nothing under it, or with nothing under its centre."""
    last = thing.last
    if not thing.moved and not any(s.held + s.seated > STRAY_SAMPLES for s in thing.sightings):
        return None  # it may hang on a thread
    if not last.depth or _clearance(last, outlook) < 1:
        return None
    loose = _loose_spell(thing)
    if len(loose) < 3 or any(other.last.animate and other.last.meets(last, last.span) for other in present):
        return None
    # At the top of a throw it also keeps its height for a moment.
    rose = any(s.v - s.shift_v > last.v - last.shift_v + 0.3 * last.span for s in thing.since(loose[0].time - 0.3))
    watched = (last.time - loose[0].time) / (_WATCH * (1.5 if rose else 1.0))
    if fmean(s.seated > STRAY_SAMPLES for s in loose[-6:]) < 0.4:
        evidence, other = min(_clearance(seen, outlook) for seen in loose) * 1.2, None
        sentence = f"{thing.name} has hovered {last.low_z:.2f} m up since {loose[0].time:.1f} s with nothing holding it"
    else:
        evidence, other = _overhang(loose), _seat(thing, present)
        watched = min(watched, _motionless_for(thing) / _TIPPING)
        seat = other.name if other else "its support"
        sentence = f"{thing.name} has stayed on {seat} since {loose[0].time:.1f} s with its centre past the edge"
    return Finding(
        Expectation.GRAVITY_SUPPORT,
        thing,
        evidence if watched > 0.99 else min(evidence, watched),
        sentence,
        other,
        driven=other is None,
    )


def _clearance(seen: Sighting, outlook: Outlook) -> float:
    """Over 1 if it is off the support. From above, the lowest point in view of a ball is well above its base."""
    base = min(seen.low_z, seen.z - 0.4 * seen.size)
    return base / (0.25 * seen.size + outlook.floor_margin(seen.depth))


def _loose_spell(thing: Thing) -> list[Sighting]:
    """The latest sightings in which it was in full view, untouched from above or beside, and at one height."""
    last, lapses = thing.last, 0
    spell: list[Sighting] = []
    for seen in reversed(thing.sightings):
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


def _motionless_for(thing: Thing) -> float:
    last = thing.last
    for seen in reversed(thing.sightings):
        across, down = seen.u - seen.shift_u - last.u + last.shift_u, seen.v - seen.shift_v - last.v + last.shift_v
        if math.hypot(across, down) > 0.3 + 0.015 * last.span:
            return last.time - seen.time
    return last.time - thing.sightings[0].time


def _overhang(sightings: list[Sighting]) -> float:
    seated = [s for s in sightings if s.seated > STRAY_SAMPLES]
    beyond = sorted(max(s.seat_left - s.x, s.x - s.seat_right) for s in seated)[len(seated) // 2]
    last = seated[-1]
    return beyond / (0.04 * (last.high_x - last.low_x) + 0.5 * last.size / last.span)


def _seat(thing: Thing, present: list[Thing]) -> Thing | None:
    below = [other for other in present if other.last.depth and other.last.z < thing.last.low_z]
    nearest = min(below, key=lambda other: gap(other.last, thing.last), default=None)
    return nearest if nearest and gap(nearest.last, thing.last) < 0.5 * thing.last.size else None


def sinking(thing: Thing, present: list[Thing]) -> Finding | None:
    """Its top comes down towards what it stands on, while it stays as wide and as far away as it was."""
    last = thing.last
    if (
        last.top <= thing.sightings[-min(6, len(thing.sightings))].top
        or last.cut_top
        or last.cut_left
        or last.cut_right
        or not last.depth
        or last.held > STRAY_SAMPLES
    ):
        return None
    earlier = [s for s in thing.since(last.time - 1.2) if s.width > 0.6 * last.width and s.depth and not s.border]
    earlier = [s for s in earlier if s.bottom > last.bottom - 2 * s.height]
    start = max(earlier, key=lambda s: s.height, default=last)
    tall = start.high_z - start.low_z
    if last.height > 0.8 * start.height or last.top - last.shift_v <= start.top - start.shift_v:
        return None
    if last.width > 1.1 * start.width + 1 or abs(last.spot[0] - start.spot[0]) > 0.12 * start.width + 1:
        return None
    if abs(last.y - start.y) > 0.45 * start.size + 1.5 * last.blur:
        return None
    level, other = _surface_under(thing, last, present)
    evidence = (1 - (last.high_z - level + 0.3 * last.blur) / min(tall, start.high_x - start.low_x)) / 0.4
    evidence = min(evidence, (1 - last.height / start.height) / 0.25)
    sentence = f"{thing.name} is sinking into {other.name if other else 'the surface under it'} at {last.time:.1f} s"
    in_it = last.low_z < level + 0.35 * start.size and (other is not None or not last.cut_bottom)
    return Finding(Expectation.GRAVITY_SUPPORT, thing, evidence, sentence, other) if in_it else None


def fell_through(absence: Absence, present: list[Thing], time: float) -> Finding | None:
    """It was last seen going down on to a closed top, or the floor, and is gone."""
    thing, last = absence.thing, absence.last
    if absence.left or absence.velocity[1] < 0.5 * absence.best.span or not last.depth or time - absence.start > 0.5:
        return None
    if max(seen.high_z for seen in thing.sightings) < last.high_z + 0.3 * absence.best.size:
        return None
    if abs(absence.velocity[0]) > absence.velocity[1]:
        return None
    level, other = _surface_under(thing, last, present)
    step = absence.velocity[1] * (absence.start - last.time) * absence.best.size / absence.best.span
    if last.low_z - level > 1.5 * step + 0.3 * absence.best.size or last.high_z < level or last.held > STRAY_SAMPLES:
        return None
    if other is None and (not absence.empty or absence.excused):
        return None
    sentence = f"{thing.name} sank through {other.name if other else 'the surface under it'} at {absence.start:.1f} s"
    return Finding(Expectation.GRAVITY_SUPPORT, thing, min((time - absence.start) / 0.12, 2.0), sentence, other)


def _surface_under(thing: Thing, seen: Sighting, present: list[Thing]) -> tuple[float, Thing | None]:
    """The height of the closed top that a thing is over, else of the support. An open box has no such top."""
    for other in present:
        block = other.last
        inside = block.low_x + 0.3 * seen.size < seen.x < block.high_x - 0.3 * seen.size
        if other is thing or not inside or other.resting < 0.2 or block.high_z > thing.best.high_z + thing.best.size:
            continue
        top = max(other.sightings, key=lambda s: s.lid_far - s.lid_near)
        closed = top.lid_far - top.lid_near > 0.6 * thing.best.size + 2 * top.blur
        if (closed and top.lid_near - 0.2 * seen.size < seen.y < top.lid_far) or _stood_on(thing, block):
            return block.high_z, other
    return 0.0, None


def _stood_on(thing: Thing, block: Sighting) -> bool:
    if not block.low_y - 2 * block.blur < thing.last.y < reach_back(block) + 2 * block.blur:
        return False
    level = [
        s
        for s in thing.sightings
        if s.seated > STRAY_SAMPLES and abs(s.low_z - block.high_z) < 0.2 * s.size + 0.3 * s.blur
    ]
    standing = [s for s in level if s.height > 0.9 * level[0].height and abs(s.top - level[0].top) <= 1]
    return sum(s.held <= STRAY_SAMPLES for s in standing) >= 3
