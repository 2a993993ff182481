"""Changes to the tracks that come from outside the pictures: what is remembered, and what the robot says."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from qqstr_ros.scene.compiled import kernel
from qqstr_ros.scene.detections import Flag
from qqstr_ros.scene.facts import Fact, Telling
from qqstr_ros.scene.records import Rows, dtype_of
from qqstr_ros.scene.turning import turned_sizes, turned_vectors
from qqstr_ros.srr.association.records import Detection
from qqstr_ros.srr.existence.population import give_birth
from qqstr_ros.srr.filtering.history import remember
from qqstr_ros.srr.hypotheses.beam import open_hypothesis
from qqstr_ros.srr.hypotheses.carrying import put_in
from qqstr_ros.srr.hypotheses.unseen import follow_leader
from qqstr_ros.srr.records import NOBODY, Track
from qqstr_ros.srr.vocabulary import Vocabulary

_ESTABLISHED = 50.0  # evidence
_NEAREST = 0.01  # metres from the camera's plane
_GRIPPER = np.full(3, 0.1)  # metres, until it is seen


class Place(NamedTuple):
    container: int  # an id, or 0
    probability: float
    point: np.ndarray  # optical frame, metres; without depth, at a distance of 1


@dataclass(slots=True)
class Known:
    """What is known of an object beside its place."""

    id: int
    label: str
    flags: int
    extent: np.ndarray  # along the optical axes, in the units of Place.point
    has_depth: bool
    look: np.ndarray | None = None
    age: float = 0.0  # seconds since it was seen


@dataclass(slots=True)
class Editor:
    """It works on the reasoner's own arrays, between frames."""

    worlds: np.ndarray
    tracks: np.ndarray
    beams: np.ndarray
    order: np.ndarray
    vocabulary: Vocabulary
    quarters: int

    @property
    def _slots(self) -> np.ndarray:
        return self.order[: self.worlds[0]["tracks"]]

    def slot_of(self, object_id: int) -> int:
        found = self._slots[(self.tracks["id"][self._slots] == object_id) & ~self.tracks["lost"][self._slots]]
        return int(found[0]) if len(found) and object_id else NOBODY

    def reserve_ids(self, last_id: int) -> None:
        self.worlds["last_id"] = max(last_id, self.worlds[0]["last_id"])

    def identify(self, fresh_id: int, known: Known) -> None:
        """A track is a remembered object. If its own id has been published, that gets a last row."""
        track = self.tracks[self.slot_of(fresh_id)]
        if not track["new"]:
            last = self.tracks[self._plant(track["center"], track["size"], float(track["depth"]))]
            last["id"], last["label"], last["same_as"], last["lost"] = fresh_id, track["label"], known.id, True
            last["from_border"] = True  # so that it counts as no flicker
        track["id"], track["new"], track["evidence"] = known.id, False, _ESTABLISHED
        track["flags"] |= known.flags & (Flag.TARGET | Flag.CONTAINER)
        self._sort()

    def add(self, known: Known, places: Sequence[Place]) -> None:
        """An object that is not in sight. Its containers must have been added before."""
        center, depth = self._pixels(places[0].point)
        extent = turned_sizes(known.extent, self.quarters)
        slot = self._plant(center, np.maximum(extent[:2] * self.worlds[0]["focal"] / abs(depth), 1.0), depth)
        track, label = self.tracks[slot], self.vocabulary.number(known.label)
        hints = self.vocabulary.words[label]
        track["id"], track["flags"], track["evidence"], track["hits"] = known.id, known.flags, _ESTABLISHED, 100
        track["label"], track["labels"][0], track["votes"][0], track["named"] = label, label, 20.0, not hints["generic"]
        track["container_odds"], track["hand_share"] = hints["container_odds"], bool(known.flags & Flag.HAND)
        track["has_depth"], track["extent"], track["altitude"], track["whole"] = known.has_depth, extent, math.inf, True
        track["last_seen"] = track["mostly_seen"] = track["found"] = self.worlds[0]["time"] - known.age
        track["born"], track["from_border"], track["misses"] = min(track["last_seen"], 0.0) - 60.0, False, 100
        if known.look is not None:
            track["appearance"], track["looks"] = known.look, 5.0
        self._put(slot, places)
        self._sort()

    def apply(self, fact: Fact, grippers: np.ndarray) -> None:
        """`grippers` are those of the latest frame."""
        slot = self.slot_of(fact.id)
        if fact.kind == Telling.WIPE:
            self.tracks["lost"][self._slots] = self.tracks["from_border"][self._slots] = True
        elif slot == NOBODY:
            return
        elif fact.kind == Telling.FORGET:
            self.tracks["lost"][slot] = self.tracks["from_border"][slot] = True
        elif fact.kind == Telling.RELEASED:
            self._let_go(slot)
        elif fact.kind == Telling.INSIDE and self.slot_of(fact.container) not in (NOBODY, slot):
            self._let_go(slot)
            self._hand_over(slot, self.slot_of(fact.container))
        elif fact.kind == Telling.GRASPED and 0 <= fact.gripper < len(grippers):
            self._grasp(slot, fact.gripper, grippers[fact.gripper])

    def warm_up(self) -> None:
        self.add(Known(1, "", 0, _GRIPPER, False), [Place(0, 1.0, np.ones(3))])

    def _grasp(self, slot: int, row: int, point: np.ndarray) -> None:
        if not np.isfinite(point).all():
            return
        known = self._slots[(self.tracks["instance"][self._slots] == -1 - row) & (self.tracks["id"][self._slots] > 0)]
        if len(known):
            gripper = int(known[0])
        else:  # it has never been in view
            self.worlds["last_id"] += 1
            number = int(self.worlds[0]["last_id"])
            self.add(Known(number, "gripper", Flag.HAND, _GRIPPER, True), [Place(0, 1.0, point)])
            gripper = self.slot_of(number)
            self.tracks["instance"][gripper] = -1 - row
        track = self.tracks[slot]
        if not track["has_depth"]:
            track["has_depth"], track["depth"] = True, max(abs(point[2]), _NEAREST)
            track["extent"] = np.resize(track["size"] * track["depth"] / self.worlds[0]["focal"], 3)
        track["gripper"], track["grip_offset"], track["told_grip"] = self.tracks["id"][gripper], 0.0, True
        self._hand_over(slot, gripper)

    def _hand_over(self, slot: int, holder: int) -> None:
        track, other = self.tracks[slot], self.tracks[holder]
        track["holder"], track["grip"], track["held_since"] = holder, 1.0, self.worlds[0]["time"]
        if track["misses"]:
            _place(
                self.worlds, self.tracks, self.beams, slot, np.array([[holder, 1.0, *other["center"], other["depth"]]])
            )
            self.beams["dropped"][slot, 0] = not other["flags"] & Flag.HAND

    def _let_go(self, slot: int) -> None:
        track = self.tracks[slot]
        track["gripper"], track["told_grip"], track["holder"], track["grip"] = 0, False, NOBODY, 0.0
        track["grasped"], track["handled"] = False, self.worlds[0]["time"]
        if track["misses"]:
            _place(
                self.worlds, self.tracks, self.beams, slot, np.array([[NOBODY, 1.0, *track["center"], track["depth"]]])
            )

    def _pixels(self, point: np.ndarray) -> tuple[np.ndarray, float]:
        world, (*across, depth) = self.worlds[0], turned_vectors(point, self.quarters).tolist()
        depth = math.copysign(max(abs(depth), _NEAREST), depth)
        return np.divide(across, depth) * world["focal"] + world["principal"], depth

    def _plant(self, center: np.ndarray, size: np.ndarray, depth: float) -> int:
        detections = np.zeros(1, dtype_of(Detection))
        detections["center"], detections["size"], detections["depth"] = center, size, depth
        return _plant(self.worlds, self.tracks, self.order, detections)

    def _put(self, slot: int, places: Sequence[Place]) -> None:
        rows = [
            (self.slot_of(each.container), each.probability, *np.hstack(self._pixels(each.point))) for each in places
        ]
        _place(self.worlds, self.tracks, self.beams, slot, np.array(rows, float))

    def _sort(self) -> None:
        """By id, the unconfirmed last."""
        slots = self._slots
        slots[:] = slots[np.lexsort((self.tracks["id"][slots], self.tracks["id"][slots] == 0))]


@kernel
def _plant(worlds: np.ndarray, tracks: Rows[Track], order: np.ndarray, detections: Rows[Detection]) -> int:
    world, detection = worlds[0], detections[0]
    detection.owner = order[world.tracks]
    world.tracks += 1
    give_birth(world, tracks, detection, NOBODY)
    track = tracks[detection.owner]
    track.depth, track.inferred = detection.depth, False
    for axis in range(2):
        track.seen_center[axis] = track.visible_center[axis] = track.center[axis]
        track.seen_size[axis] = track.visible_size[axis] = track.size[axis]
    remember(world, track)
    return detection.owner


@kernel
def _place(worlds: np.ndarray, tracks: Rows[Track], beams: np.ndarray, slot: int, places: np.ndarray) -> None:
    """Replace a track's hypotheses by rows of container, weight, centre and depth. No alarm rests on them."""
    world, track = worlds[0], tracks[slot]
    track.hypotheses, track.gone, track.gone_time, track.watched = 0, 1e-3, 0.0, False
    for row in places:
        place = open_hypothesis(world, track, beams[slot], row[1])
        place.center[0], place.center[1], place.depth = row[2], row[3], row[4]
        place.sigma[0], place.sigma[1] = 0.15 * place.size[0], 0.15 * place.size[1]
        if row[0] != NOBODY:
            put_in(tracks, int(row[0]), place)
            place.carried = True
    follow_leader(world, tracks, slot, beams[slot])
