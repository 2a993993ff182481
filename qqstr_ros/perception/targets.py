"""How the objects that the user pointed at join a detector's rows."""

import logging
from dataclasses import replace

import numpy as np

from qqstr_ros.scene.detection_rows import joined, overlaps, take
from qqstr_ros.scene.detections import Detections, Flag
from qqstr_ros.scene.tracks import State, Tracks

_LOG = logging.getLogger(__name__)
SAME = 0.5  # overlap at which two boxes are one object
_NEAR = 0.2  # likewise, where nothing else could follow a target


def hiding_places(tracks: Tracks | None) -> np.ndarray:
    """(n, 4) boxes in which the hidden targets are believed to be."""
    if tracks is None:
        return np.empty((0, 4))
    rows = tracks.rows
    return rows["box"][(rows["flags"] & Flag.TARGET > 0) & (rows["state"] != State.VISIBLE)]


def flagged(found: Detections, targets: list[np.ndarray]) -> Detections:
    """Without the segmenter, a target is the detection that it overlaps most, and the reasoner keeps the flag."""
    flags = np.zeros(len(found), np.uint8) if found.flags is None else found.flags.copy()
    for target, shared in zip(targets, overlaps_with(found, targets), strict=True):
        if shared.max(initial=0) > _NEAR:
            flags[shared.argmax()] |= np.uint8(Flag.TARGET)
        else:
            reason = "following what no detector finds needs colour pictures and the 'neural' extra"
            _LOG.warning("target %g,%g,%g,%g: nothing was detected there; %s", *target, reason)
    return replace(found, flags=flags)


def overlaps_with(found: Detections, targets: list[np.ndarray]) -> np.ndarray:
    return np.nan_to_num(overlaps(np.reshape(targets, (-1, 4)), found.boxes))


def merged(found: Detections, followed: Detections) -> Detections:
    """What the segmenter follows takes the place of a detector's own box of it, and keeps that box's label."""
    if not len(followed):
        return found
    assert followed.labels is not None and followed.flags is not None
    shared, labels, flags = overlaps_with(found, list(followed.boxes)), list(followed.labels), followed.flags.copy()
    for row in np.flatnonzero(shared.max(axis=1, initial=0) > SAME):
        twin = shared[row].argmax()
        labels[row] = labels[row] if found.labels is None else found.labels[twin]
        flags[row] |= 0 if found.flags is None else found.flags[twin] & Flag.CONTAINER
    return joined(take(found, ~(shared > SAME).any(axis=0)), replace(followed, labels=labels, flags=flags))
