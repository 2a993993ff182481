"""A seen thing's size, which is held through cuts and shiver, and the noise of its detector."""

import math

import numpy as np

from qqstr_ros.scene.boxes import share_inside
from qqstr_ros.scene.compiled import Record, piece
from qqstr_ros.srr.grid import overlapping
from qqstr_ros.srr.measures import base_of, box_of, is_hand, scale_of, speed_of
from qqstr_ros.srr.motion import stride_of
from qqstr_ros.srr.readings import BOTH_OFF, WHOLE
from qqstr_ros.srr.records import NOBODY

_SCALE_DRIFT = 3e-3  # variance of its scale, for each stride that it travels
_FOLLOWED_NOISE = 0.02  # of its size: a mask that is carried keeps its size, and so hides how well it is placed
_GROWTH_LASTS = 0.12  # seconds
_SHRINKING_LASTS = 0.3


@piece
def learn_noise(world: Record, thing: Record, sighting: Record) -> None:
    """From second differences of the size, on the quieter axis, as neither motion nor a growing cut shows there."""
    quieter = math.inf
    for axis in range(2):
        step = sighting.size[axis] - thing.visible_size[axis]
        quieter = min(quieter, abs(step - thing.size_step[axis]) / thing.size[axis])
        thing.size_step[axis] = step
        thing.shrinking[axis] += 0.3 * (-step / thing.size[axis] - thing.shrinking[axis])
    if thing.hits >= 2:
        measured = quieter / 1.62  # E min(|a|, |b|) for two second differences of unit edge noise
        rate = max(0.02 if thing.moving and measured > thing.noise else 0.05, 1 / (thing.hits + 1))
        thing.noise += rate * (min(measured, 3 * thing.noise + 0.003) - thing.noise)
        thing.noise = max(thing.noise, _FOLLOWED_NOISE * (thing.instance != 0))
        world.noise += 0.02 * (thing.noise - world.noise)


@piece
def judge_detector(world: Record, things: np.ndarray, slot: int, solids: Record) -> None:
    """Learn whether the detector boxes visible parts or whole things, from those that stand well behind another."""
    thing = things[slot]
    if thing.hits < 5 or thing.holder != NOBODY or thing.scenery or is_hand(thing) or (world.frames + slot) % 4:
        return
    box = box_of(thing)
    for axis in range(2):
        past = (
            abs(thing.visible_center[axis] - world.picture[axis] / 2)
            + (thing.visible_size[axis] - world.picture[axis]) / 2
        )
        if past > (0.05 + 4 * thing.noise) * thing.visible_size[axis] + 2:
            world.cutting *= 0.9  # it boxes past the border
    for index in overlapping(solids, box):
        other = things[index]
        in_front = base_of(other) > base_of(thing) + 0.05 * thing.size[1] and other.hollow <= 0 and not is_hand(other)
        if in_front and other.id and share_inside(box, box_of(other)) > 0.5 and (thing.moving or other.moving):
            shown = thing.visible_size[0] * thing.visible_size[1] / (thing.usual_size[0] * thing.usual_size[1])
            world.cutting += 0.02 * ((shown < 0.7) - world.cutting)
    world.amodal = world.cutting < (0.15 if world.amodal else 0.08)


@piece
def is_supple(world: Record, thing: Record) -> bool:
    """Whether a change of its box is likelier a change of its shape than a cut."""
    return is_hand(thing) or world.amodal


@piece
def edge_noise(thing: Record, size: float) -> float:
    """Variance of a detected edge. Even exact boxes are rounded to pixels."""
    return (thing.noise * size) ** 2 + (0.003 * size) ** 2 + 0.06


@piece
def follow_scale(world: Record, thing: Record, sighting: Record) -> None:
    """Coming nearer scales both axes alike, which a cut does not."""
    travel = speed_of(thing) * world.dt / stride_of(world, thing)
    thing.scale_variance = min(thing.scale_variance + _SCALE_DRIFT * travel * (1 + travel), 0.05)
    wide, tall = sighting.size[0] / thing.mean_size[0] - 1, sighting.size[1] / thing.mean_size[1] - 1
    noise = 2 * edge_noise(thing, scale_of(thing)) / scale_of(thing) ** 2
    deeper = int(tall < wide)
    if (wide - tall) ** 2 < 8 * noise:
        change, noise = (wide + tall) / 2, noise / 2
    elif min(wide, tall) > 0:
        change = min(wide, tall)
    elif not thing.whole[1 - deeper] or (min(wide, tall) < -0.35 and _is_passing(world, thing, deeper)):
        return
    else:
        change, noise = max(wide, tall), noise + (4e-4 if max(wide, tall) > 0 else 0.0)
    spread = thing.scale_variance + noise
    alike = (
        abs(wide - tall) < 0.25 * abs(change)
        and _most(thing.cover) < 0.3
        and max(thing.odd_time[0], thing.odd_time[1]) > 0
    )
    if alike:
        thing.scale_variance, spread = change * change, change * change + noise
    if change * change < 9 * spread:
        gain = thing.scale_variance / spread
        thing.scale_variance *= 1 - gain
        for axis in range(2):
            thing.mean_size[axis] *= 1 + gain * change
            thing.size[axis] = thing.mean_size[axis]


@piece
def _most(edges: np.ndarray) -> float:
    return max(edges[0, 0], edges[0, 1], edges[1, 0], edges[1, 1])


@piece
def _is_passing(world: Record, thing: Record, axis: int) -> bool:
    """Whether it is moving into or out of cover, when the rim of a round thing is short both ways."""
    deep = thing.visible_size[axis] < 0.3 * thing.size[axis] and thing.grip < 0.5
    return deep or abs(thing.shrinking[axis]) > 0.4 * world.dt


@piece
def size_has_changed(world: Record, thing: Record, axis: int, reading: int, seen: float, end_cover: float) -> bool:
    """Whether to believe a length that no cover explains. One merged box would make every later one look cut."""
    size = thing.mean_size[axis]
    if seen > size and not thing.whole[axis]:
        return reading != WHOLE
    if reading == WHOLE or (seen < size and end_cover > 0.3):
        thing.odd_time[axis] = 0.0
        return False
    change = abs(seen - size) / size
    if thing.odd_time[axis] == 0 or abs(seen - thing.odd_size[axis]) > 0.1 * seen + 3 * thing.noise * size:
        thing.odd_time[axis], thing.odd_size[axis] = 1e-6, seen
    else:
        thing.odd_time[axis] += world.dt
    if is_hand(thing) or (world.amodal and change < (0.12 if seen > size else 0.25)):
        return True
    if change < 0.12 and (reading == BOTH_OFF or (seen > size and thing.moving)):
        return True  # it turns
    if abs(seen - thing.usual_size[axis]) < 0.3 * abs(size - thing.usual_size[axis]) and seen < size:
        return True  # the growth was a merged box after all
    return thing.odd_time[axis] > (_GROWTH_LASTS if seen > size else _SHRINKING_LASTS) * min(change / 0.15, 2.0)
