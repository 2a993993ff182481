"""Small scenes of boxes, scripted by key frames, for the reasoner's tests."""

from dataclasses import dataclass

import numpy as np

from qqstr_ros import Detections, Tracker

SIZE = (640, 480)


@dataclass
class Actor:
    label: str
    size: tuple[float, float]
    keys: list[tuple[float, float, float]]  # time, centre x and base

    def box(self, time):
        times, xs, bases = zip(*self.keys, strict=True)
        w, h = self.size
        return np.array([np.interp(time, times, xs) - w / 2, np.interp(time, times, bases) - h, w, h])


def seen(actors, time):
    """The visible parts. Actors are listed from the back, and each cuts those before it."""
    boxes, labels = [], []
    for index, actor in enumerate(actors):
        box = actor.box(time)
        low, high = np.maximum(box[:2], 0), np.minimum(box[:2] + box[2:], SIZE)
        for other in actors[index + 1 :]:
            cover = other.box(time)
            near, far = cover[:2], cover[:2] + cover[2:]
            for axis in range(2):
                if near[1 - axis] <= low[1 - axis] and far[1 - axis] >= high[1 - axis]:
                    if near[axis] <= low[axis] < far[axis]:
                        low[axis] = far[axis]
                    elif near[axis] < high[axis] <= far[axis]:
                        high[axis] = near[axis]
        if (high - low).min() >= 2:
            boxes.append(np.r_[low, high - low])
            labels.append(actor.label)
    return Detections(np.reshape(boxes, (-1, 4)), np.ones(len(boxes)), labels)


def play(actors, seconds=None, times=None, tracker=None):
    tracker = tracker or Tracker(SIZE)
    return [tracker.update(seen(actors, time), time) for time in (frame_times(seconds) if times is None else times)]


def frame_times(seconds, fps=30):
    return np.arange(round(seconds * fps) + 1) / fps


def at(run, time):
    return min(run, key=lambda tracks: abs(tracks.stamp - time))


def row(tracks, label):
    """The index of the one track with this label."""
    (index,) = np.flatnonzero(tracks.label == label)
    return index


def center(tracks, index):
    return tracks.boxes[index, :2] + tracks.boxes[index, 2:] / 2


def events(run, label):
    ids = {int(track) for tracks in run for track in tracks.id[tracks.label == label]}
    return [event for tracks in run for event in tracks.events if event.id in ids]


def covered_ball(lift=True):
    """A cup comes down on a ball by 1 s, slides it 300 px from 1.5 s to 3 s, and is lifted at 4 s."""
    slide = [(1.5, 150, 300), (3.0, 450, 300)]
    ball = Actor("ball", (30, 30), slide)
    keys = [(0.3, 150, 200), (1.0, 150, 310), (1.5, 150, 310), (3.0, 450, 310), (4.0, 450, 310)]
    return [ball, Actor("cup", (70, 90), [*keys, (4.5, 450, 200)] if lift else keys)]
