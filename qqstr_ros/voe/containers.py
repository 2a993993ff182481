"""The covers that may be around a hidden thing. They slide it along, and leave it behind when they are lifted."""

from qqstr_ros.scene.tracks import Role, Tracks
from qqstr_ros.voe.sensing.sighting import Sighting
from qqstr_ros.voe.thing import Thing, look_alike, may_enclose, may_grasp

_CONVEX = 0.78  # share of its box that a cup or box fills, and a fist with its wrist does not
_DOUBT = 0.1  # probability from which the tracker's other containers count


class Containers:
    def __init__(self, inner: Thing) -> None:
        self._inner = inner
        self.things: list[Thing] = []
        self.untraceable = False  # it may have been taken away
        self._landed: set[Thing] = set()

    def admit(self, others: list[Thing], best: Sighting, last: Sighting, in_time: bool) -> bool:
        """Look for what has come around the place where the thing was last seen, until that has been found."""
        if self._landed or not in_time:
            return False
        around = [
            other
            for other in others
            if other.seen > 1
            and other not in self.things
            and other.last.meets(last, 0.5 * best.span)
            and other.last.size > 0.9 * best.size
            and other.last.low_z < best.high_z + 1.5 * best.size
            and (may_enclose(other.last, best) or may_enclose(other.last, last))
        ]
        cups = [other for other in around if _is_cup(other)]
        self.untraceable |= bool(around) and not (cups or self.things)
        self.things += cups
        return bool(cups)

    def sliding(self, others: list[Thing], tracks: Tracks) -> list[Sighting]:
        """Those that are on the support. Where it is in doubt which of two the thing is in, both count."""
        if not self.things:
            return []
        self.untraceable |= any(thing not in others for thing in self.things)
        low = [other for other in others if other.last.depth and self._is_low(other.last)]
        self.things = [
            thing for thing in self.things if thing in low or (thing in others and thing not in self._landed)
        ]
        down = [thing for thing in self.things if thing in low]
        self._landed.update(down)
        if down:
            places = tracks.places
            likely = places["parent"][(places["id"] == self._inner.id) & (places["probability"] > _DOUBT)].tolist()
            rivals = (other for other in low if other not in self.things and not may_grasp(other))
            self.things += [r for r in rivals if r.id in likely or any(_confusable(r.last, t.last) for t in down)]
        return [thing.last for thing in down]

    def _is_low(self, seen: Sighting) -> bool:
        return seen.low_z < 0.5 * self._inner.best.size or bool(seen.cut_bottom)


def _is_cup(thing: Thing) -> bool:
    """Solid, and known for a while: no hand, nor a piece of one."""
    return (
        not (thing.last.border or may_grasp(thing)) and _is_convex(thing) and thing.last.time - thing.first.time > 0.3
    )


def _is_convex(thing: Thing) -> bool:
    """Fingers may cover some of a cup that was seen in full before."""
    return thing.last.fill > _CONVEX or (thing.role != Role.AGENT and thing.best.fill > _CONVEX)


def _confusable(a: Sighting, b: Sighting) -> bool:
    return look_alike(a, b) and abs(a.u - b.u) + abs(a.v - b.v) < 0.6 * b.span and abs(a.depth - b.depth) < b.size
