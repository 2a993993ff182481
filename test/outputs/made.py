"""Hand-made tracks: a ball goes into a cup, rides along in it, and is gone."""

import numpy as np

from qqstr_ros.scene.camera import Camera
from qqstr_ros.scene.detections import Detections
from qqstr_ros.scene.events import Event, Expectation, Kind
from qqstr_ros.scene.frame import Frame
from qqstr_ros.scene.tracks import NO_PARENT, PLACE, TRACK, State, Tracks
from qqstr_ros.scene.verdict import Violation

CAMERA = Camera.typical(640, 480)
FPS = 10


def tracks_of(number, *objects, events=(), vocabulary=("ball", "cup")):
    """Each object is a dictionary of TRACK's fields."""
    rows = np.zeros(len(objects), TRACK)
    rows["parent"], rows["position"], rows["confidence"] = NO_PARENT, np.nan, 1.0
    for row, fields in zip(rows, objects, strict=True):
        for name, value in fields.items():
            row[name] = value
    nothing = Detections(np.empty((0, 4)))
    return Tracks(number, (number - 1) / FPS, rows, np.zeros(0, PLACE), vocabulary, list(events), nothing)


def event(number, kind, object_id, sentence, parent=None, confidence=0.9):
    return Event(number, (number - 1) / FPS, kind, object_id, parent, confidence, sentence)


def violation(number, sentence):
    fields = (number, (number - 1) / FPS, Kind.VIOLATION, 1, 2, 0.97, sentence, Expectation.OBJECT_PERMANENCE)
    return Violation(*fields, box=(400.0, 300.0, 40.0, 40.0), position=(np.nan,) * 3)


def game(ball="ball"):
    """40 frames with their tracks."""
    events = {
        11: [event(11, Kind.HIDDEN, 1, f"{ball} 1 went into cup 2 at 1.0 s", parent=2)],
        36: [violation(36, f"{ball} 1 should be under cup 2, and is not there")],
    }
    for number in range(1, 41):
        x = 100 + 30 * min(max(number - 20, 0), 10)
        state = State.VISIBLE if number <= 10 else State.CARRIED if 20 < number <= 30 else State.CONTAINED
        small = {"id": 1, "box": (x, 300, 40, 40), "state": state, "parent": 2 if state else NO_PARENT}
        cup = {"id": 2, "label": 1, "box": (x - 30, 220 if state else 100, 100, 130)}
        tracks = tracks_of(number, small, cup, events=events.get(number, ()), vocabulary=(ball, "cup"))
        yield Frame(number, tracks.stamp, CAMERA), tracks
