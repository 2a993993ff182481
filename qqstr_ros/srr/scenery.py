"""Scenery hides nothing: a table, a bench or a person behind the things explains neither a cut nor an absence."""

import numpy as np

from qqstr_ros.scene.boxes import area, grown, ramp, share_inside
from qqstr_ros.scene.compiled import Record, piece
from qqstr_ros.srr.grid import overlapping
from qqstr_ros.srr.measures import box_of, is_hand
from qqstr_ros.srr.records import NOBODY


@piece
def judge_scenery(world: Record, things: np.ndarray, thing: Record, sightings: np.ndarray, grid: Record) -> None:
    """A large box that keeps overlapping smaller visible things is behind them."""
    box = box_of(thing)
    share = area(box) / (world.picture[0] * world.picture[1])
    runs_out = min(box[0], box[1], world.picture[0] - box[2], world.picture[1] - box[3]) < 0.02 * world.picture[0]
    large = ramp(share, 0.08, 0.16) if runs_out else ramp(share, 0.18, 0.3)
    if large == 0 or is_hand(thing) or thing.hollow > 0:
        thing.scenery = False
        return
    overlaps = 0.0
    for index in overlapping(grid, grown(box, 0.02 * thing.size[0], 0.02 * thing.size[1])):
        other = sightings[index]
        if area(box_of(other)) < 0.45 * area(box) and not is_hand(other):
            inside = share_inside(box_of(other), box)
            overlaps += ramp(inside, 0.25, 0.7)
            if inside < 0.1 and other.owner != NOBODY and share_inside(box_of(things[other.owner]), box) > 0.35:
                thing.backdrop = -2.0  # it cuts that thing at its own edge, so it is in front
    if thing.hits <= 1:
        thing.backdrop = min(large * overlaps, 1.5) * (0.6 if world.frames == 1 else 0.3)
    thing.backdrop = min(thing.backdrop + world.dt * (large * min(overlaps, 2.0) - 0.25 * (thing.backdrop > 0)), 2.0)
    thing.scenery = thing.backdrop > 0.5
