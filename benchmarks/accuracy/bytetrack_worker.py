"""Runs in the peers' environment: ByteTrack with its defaults, on the sequences in one .npz, into another."""

import sys

import numpy as np
from supervision import Detections
from trackers import ByteTrackTracker


def track(rows: np.ndarray, length: int, fps: float) -> np.ndarray:
    """Rows of frame, x, y, w, h, score to rows of frame, id, x, y, w, h."""
    tracker, found = ByteTrackTracker(frame_rate=fps), [np.empty((0, 6))]
    for frame, seen in enumerate(np.split(rows, rows[:, 0].searchsorted(np.arange(2, length + 1))), 1):
        corners = np.hstack([seen[:, 1:3], seen[:, 1:3] + seen[:, 3:5]])
        result = tracker.update(Detections(corners, confidence=seen[:, 5]))
        ids, boxes = result.tracker_id, result.xyxy
        table = np.column_stack([np.full(len(ids), frame), ids, boxes[:, :2], boxes[:, 2:] - boxes[:, :2]])
        found.append(table[ids >= 0])
    return np.concatenate(found)


if __name__ == "__main__":
    given = np.load(sys.argv[1])
    np.savez(
        sys.argv[2], *(track(given[f"arr_{n}"], int(length), fps) for n, (length, fps) in enumerate(given["info"]))
    )
