"""Whether a track's place shows its own surface, something in front of it, or nothing.

Its footprint is a few samples over its box, as the depth map or the backdrop showed them when it was in full view.
"""

import math

import numpy as np

from qqstr_ros.scene.boxes import around, iou
from qqstr_ros.scene.compiled import piece
from qqstr_ros.srr.depth import height_at, surface_at, tolerance_at
from qqstr_ros.srr.existence.records import FOOTPRINT
from qqstr_ros.srr.hypotheses.records import Hypothesis
from qqstr_ros.srr.measures import box_of
from qqstr_ros.srr.places import Placed
from qqstr_ros.srr.records import Track, World

_PITCH = 0.18  # share of the box between samples
_LEAST_SAMPLES = 4
_BULGE = 0.55  # radii by which the surface of an unknown object lies before its centre
_LOOSE, _TIGHT = 0.75, 0.1  # radii by which a surface may be off: if it may have moved, and if not


@piece
def _sample_point(place: Placed, index: int) -> tuple[float, float]:
    column, row = index % FOOTPRINT - FOOTPRINT // 2, index // FOOTPRINT - FOOTPRINT // 2
    return place.center[0] + _PITCH * column * place.size[0], place.center[1] + _PITCH * row * place.size[1]


@piece
def _radius(world: World, place: Placed) -> float:
    return 0.5 * min(place.size[0], place.size[1]) * place.depth / world.focal[0]


@piece
def _floor_margin(world: World, depth: np.ndarray, distance: float) -> float:
    """How high a point of the support may seem to be in the coarse map, metres."""
    return tolerance_at(world, distance) + 0.5 * world.picture[1] / depth.shape[0] * distance / world.focal[1]


@piece
def _is_backdrop(world: World, backdrop: np.ndarray, x: float, y: float) -> bool:
    if not (0 <= x < world.picture[0] and 0 <= y < world.picture[1]):
        return False
    return backdrop[int(y * backdrop.shape[0] / world.picture[1]), int(x * backdrop.shape[1] / world.picture[0])]


@piece
def learn_footprint(world: World, track: Track, depth: np.ndarray, backdrop: np.ndarray) -> None:
    """Only the samples that would look different without it count."""
    reach, tolerance = 0.7 * max(track.extent[0], track.extent[1], track.extent[2]), tolerance_at(world, track.depth)
    track.footprint_samples = 0
    for index in range(FOOTPRINT**2):
        x, y = _sample_point(track, index)
        relief = 0.0
        if depth.size:
            surface = surface_at(world, depth, x, y)
            relief = surface - track.depth
            tells = (
                surface > 0
                and abs(relief) < reach + tolerance
                and height_at(world, x, y, surface) > _floor_margin(world, depth, surface)
            )
        else:
            tells = not _is_backdrop(world, backdrop, x, y)
        track.footprint[index] = relief if tells else math.nan
        track.footprint_samples += tells


@piece
def has_footprint(track: Track) -> bool:
    return track.footprint_samples >= _LEAST_SAMPLES


@piece
def lies_where_seen(track: Track, place: Hypothesis) -> bool:
    return not place.dropped and iou(box_of(place), around(track.seen_center, track.seen_size)) > 0.6


@piece
def probe(
    world: World, depth: np.ndarray, track: Track, place: Hypothesis | Track, exact: bool
) -> tuple[float, float, float]:
    """The shares of a place's samples that have a known depth; and of those, that are blocked and that are empty."""
    radius, tolerance, learned = _radius(world, place), tolerance_at(world, place.depth), has_footprint(track)
    slack = tolerance + radius * (_TIGHT if exact and learned else _LOOSE)
    samples = known = blocked = empty = 0.0
    floor = _floor_margin(world, depth, place.depth)
    for index in range(FOOTPRINT**2):
        x, y = _sample_point(place, index)
        is_rim = max(abs(index % FOOTPRINT - FOOTPRINT // 2), abs(index // FOOTPRINT - FOOTPRINT // 2)) > 1
        if math.isnan(track.footprint[index]) if learned else is_rim:
            continue
        expected = place.depth + (track.footprint[index] if learned else -_BULGE * radius)
        surface = surface_at(world, depth, x, y)
        height, is_far = height_at(world, x, y, surface), surface > expected + slack
        is_bare = learned and surface > 0 and height < floor
        if is_bare and not is_far and height_at(world, x, y, expected) < floor + tolerance:
            continue  # it would look the same with the object there
        samples, known = samples + 1, known + (surface > 0)
        blocked += 0 < surface < expected - slack and not is_bare
        empty += is_far or is_bare
    return known / max(samples, _LEAST_SAMPLES), blocked / max(known, 1.0), empty / max(known, 1.0)


@piece
def backdrop_share(world: World, backdrop: np.ndarray, track: Track, place: Hypothesis) -> float:
    empty = 0
    for index in range(FOOTPRINT**2):
        x, y = _sample_point(place, index)
        empty += not math.isnan(track.footprint[index]) and _is_backdrop(world, backdrop, x, y)
    return empty / track.footprint_samples
