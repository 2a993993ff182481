"""Scenery hides nothing: a table, a bench or a person behind the objects explains neither a cut nor an absence."""

from qqstr_ros.scene.boxes import area, grown, ramp, share_inside
from qqstr_ros.scene.compiled import piece
from qqstr_ros.scene.records import Rows
from qqstr_ros.srr.association.records import Detection
from qqstr_ros.srr.grid import Grid, overlapping
from qqstr_ros.srr.measures import box_of, is_hand
from qqstr_ros.srr.records import NOBODY, Track, World


@piece
def judge_scenery(world: World, tracks: Rows[Track], track: Track, detections: Rows[Detection], grid: Grid) -> None:
    """A large box that keeps overlapping smaller visible objects is behind them."""
    box = box_of(track)
    share = area(box) / (world.picture[0] * world.picture[1])
    runs_out = min(box[0], box[1], world.picture[0] - box[2], world.picture[1] - box[3]) < 0.02 * world.picture[0]
    large = ramp(share, 0.08, 0.16) if runs_out else ramp(share, 0.18, 0.3)
    if large == 0 or is_hand(track) or track.container_odds > 0:
        track.scenery = False
        return
    overlaps = 0.0
    for index in overlapping(grid, grown(box, 0.02 * track.size[0], 0.02 * track.size[1])):
        other = detections[index]
        if area(box_of(other)) < 0.45 * area(box) and not is_hand(other):
            inside = share_inside(box_of(other), box)
            overlaps += ramp(inside, 0.25, 0.7)
            if inside < 0.1 and other.owner != NOBODY and share_inside(box_of(tracks[other.owner]), box) > 0.35:
                track.backdrop = -2.0  # it cuts that object at its own edge, so it is in front
    if track.hits <= 1:
        track.backdrop = min(large * overlaps, 1.5) * (0.6 if world.frames == 1 else 0.3)
    track.backdrop = min(track.backdrop + world.dt * (large * min(overlaps, 2.0) - 0.25 * (track.backdrop > 0)), 2.0)
    track.scenery = track.backdrop > 0.5
