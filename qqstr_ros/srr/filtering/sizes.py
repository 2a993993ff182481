"""A seen object's size, which is held through cuts and shiver, and the noise of its detector."""

import math

import numpy as np

from qqstr_ros.scene.boxes import share_inside
from qqstr_ros.scene.compiled import piece
from qqstr_ros.scene.records import Rows
from qqstr_ros.srr.association.records import Detection
from qqstr_ros.srr.filtering.motion import stride_of
from qqstr_ros.srr.filtering.readings import BOTH_OFF, WHOLE
from qqstr_ros.srr.grid import Grid, overlapping
from qqstr_ros.srr.measures import base_of, box_of, is_hand, scale_of, speed_of
from qqstr_ros.srr.records import NOBODY, Track, World

_SCALE_DRIFT = 3e-3  # variance of its scale, for each stride that it travels
_FOLLOWED_NOISE = 0.02  # of its size: a mask that is carried keeps its size, and so hides how well it is placed
_GROWTH_LASTS = 0.12  # seconds
_SHRINKING_LASTS = 0.3


@piece
def learn_noise(world: World, track: Track, detection: Detection) -> None:
    """From second differences of the size, on the quieter axis, as neither motion nor a growing cut shows there."""
    quieter = math.inf
    for axis in range(2):
        step = detection.size[axis] - track.visible_size[axis]
        quieter = min(quieter, abs(step - track.size_step[axis]) / track.size[axis])
        track.size_step[axis] = step
        track.shrinking[axis] += 0.3 * (-step / track.size[axis] - track.shrinking[axis])
    if track.hits >= 2:
        measured = quieter / 1.62  # E min(|a|, |b|) for two second differences of unit edge noise
        rate = max(0.02 if track.moving and measured > track.noise else 0.05, 1 / (track.hits + 1))
        track.noise += rate * (min(measured, 3 * track.noise + 0.003) - track.noise)
        track.noise = max(track.noise, _FOLLOWED_NOISE * (track.instance != 0))
        world.noise += 0.02 * (track.noise - world.noise)


@piece
def judge_detector(world: World, tracks: Rows[Track], slot: int, solids: Grid) -> None:
    """Learn whether the detector boxes visible parts or whole objects, from those that stand well behind another."""
    track = tracks[slot]
    if track.hits < 5 or track.holder != NOBODY or track.scenery or is_hand(track) or (world.frames + slot) % 4:
        return
    box = box_of(track)
    for axis in range(2):
        past = (
            abs(track.visible_center[axis] - world.picture[axis] / 2)
            + (track.visible_size[axis] - world.picture[axis]) / 2
        )
        if past > (0.05 + 4 * track.noise) * track.visible_size[axis] + 2:
            world.cutting *= 0.9  # it boxes past the border
    for index in overlapping(solids, box):
        other = tracks[index]
        in_front = (
            base_of(other) > base_of(track) + 0.05 * track.size[1] and other.container_odds <= 0 and not is_hand(other)
        )
        if in_front and other.id and share_inside(box, box_of(other)) > 0.5 and (track.moving or other.moving):
            shown = track.visible_size[0] * track.visible_size[1] / (track.usual_size[0] * track.usual_size[1])
            world.cutting += 0.02 * ((shown < 0.7) - world.cutting)
    world.amodal = world.cutting < (0.15 if world.amodal else 0.08)


@piece
def is_supple(world: World, track: Track) -> bool:
    """Whether a change of its box is likelier a change of its shape than a cut."""
    return is_hand(track) or world.amodal


@piece
def edge_noise(track: Track, size: float) -> float:
    """Variance of a detected edge. Even exact boxes are rounded to pixels."""
    return (track.noise * size) ** 2 + (0.003 * size) ** 2 + 0.06


@piece
def follow_scale(world: World, track: Track, detection: Detection) -> None:
    """Coming nearer scales both axes alike, which a cut does not."""
    travel = speed_of(track) * world.dt / stride_of(world, track)
    track.scale_variance = min(track.scale_variance + _SCALE_DRIFT * travel * (1 + travel), 0.05)
    wide, tall = detection.size[0] / track.mean_size[0] - 1, detection.size[1] / track.mean_size[1] - 1
    noise = 2 * edge_noise(track, scale_of(track)) / scale_of(track) ** 2
    deeper = int(tall < wide)
    if (wide - tall) ** 2 < 8 * noise:
        change, noise = (wide + tall) / 2, noise / 2
    elif min(wide, tall) > 0:
        change = min(wide, tall)
    elif not track.whole[1 - deeper] or (min(wide, tall) < -0.35 and _is_passing(world, track, deeper)):
        return
    else:
        change, noise = max(wide, tall), noise + (4e-4 if max(wide, tall) > 0 else 0.0)
    spread = track.scale_variance + noise
    alike = (
        abs(wide - tall) < 0.25 * abs(change)
        and _most(track.cover) < 0.3
        and max(track.odd_time[0], track.odd_time[1]) > 0
    )
    if alike:
        track.scale_variance, spread = change * change, change * change + noise
    if change * change < 9 * spread:
        gain = track.scale_variance / spread
        track.scale_variance *= 1 - gain
        for axis in range(2):
            track.mean_size[axis] *= 1 + gain * change
            track.size[axis] = track.mean_size[axis]


@piece
def _most(edges: np.ndarray) -> float:
    return max(edges[0, 0], edges[0, 1], edges[1, 0], edges[1, 1])


@piece
def _is_passing(world: World, track: Track, axis: int) -> bool:
    """Whether it is moving into or out of cover, when the rim of a round object is short both ways."""
    deep = track.visible_size[axis] < 0.3 * track.size[axis] and track.grip < 0.5
    return deep or abs(track.shrinking[axis]) > 0.4 * world.dt


@piece
def size_has_changed(world: World, track: Track, axis: int, reading: int, seen: float, end_cover: float) -> bool:
    """Whether to believe a length that no cover explains. One merged box would make every later one look cut."""
    size = track.mean_size[axis]
    if seen > size and not track.whole[axis]:
        return reading != WHOLE
    if reading == WHOLE or (seen < size and end_cover > 0.3):
        track.odd_time[axis] = 0.0
        return False
    change = abs(seen - size) / size
    if track.odd_time[axis] == 0 or abs(seen - track.odd_size[axis]) > 0.1 * seen + 3 * track.noise * size:
        track.odd_time[axis], track.odd_size[axis] = 1e-6, seen
    else:
        track.odd_time[axis] += world.dt
    if is_hand(track) or (world.amodal and change < (0.12 if seen > size else 0.25)):
        return True
    if change < 0.12 and (reading == BOTH_OFF or (seen > size and track.moving)):
        return True  # it turns
    if abs(seen - track.usual_size[axis]) < 0.3 * abs(size - track.usual_size[axis]) and seen < size:
        return True  # the growth was a merged box after all
    return track.odd_time[axis] > (_GROWTH_LASTS if seen > size else _SHRINKING_LASTS) * min(change / 0.15, 2.0)
