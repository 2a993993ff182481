"""The objects that the user pointed at, and whatever covers them, and whatever covers that."""

from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from qqstr_ros.perception.segmenter.covers import find_cover, missing_part
from qqstr_ros.perception.segmenter.followed import RECENT, Followed
from qqstr_ros.perception.segmenter.keyframe import Keyframe, Reading, Window, best_fitting, memorized
from qqstr_ros.perception.segmenter.likeness import Gallery, Look, likeliest_box, look_of
from qqstr_ros.perception.segmenter.models import Models
from qqstr_ros.perception.segmenter.outlines import (
    Drawn,
    Instance,
    Outlines,
    area_of,
    box_of,
    grown,
    overlap,
    share_in,
)
from qqstr_ros.perception.view import View
from qqstr_ros.scene.detections import Flag

_CONTINUITY = 0.3  # what agreeing with the carried mask is worth, beside the model's quality
_UNMISTAKABLE = 0.4  # likeness
_SWELLING = 0.15  # likeness that a mask loses for each unit of log area by which it has grown
_CARRIED = 0.5  # share of its pixels that were found again
_SAME_SHAPE = 0.4  # overlap
_MOST_COVERS = 4
_IDLE = 2.0  # seconds after which a cover that is away from every target is let go


class _Claim(NamedTuple):
    reading: Reading
    look: Look
    likeness: float


class Targets:
    def __init__(self, models: Models) -> None:
        self._models = models
        self.followed: list[Followed] = []  # the targets first
        self._time = 0.0
        self._origins: dict[int, tuple[np.ndarray, np.ndarray]] = {}  # by target: its first picture, and its box there
        self._restored: list[tuple[int, View, np.ndarray]] = []
        self._restored_covers = np.empty((0, 4))
        self._forgotten: set[int] = set()

    def snapshot(self) -> dict[str, np.ndarray]:
        """What `restore` needs to know each target again."""
        parts = {f"target_{number}": box for number, (_, box) in list(self._origins.items())}
        covers = [each.whole for each in list(self.followed) if not each.is_target and each.whole.any()]
        if covers:  # in shares of the picture
            parts["target_covers"] = np.array([box_of(mask) / np.tile(mask.shape[::-1], 2) for mask in covers]).round(3)
        return parts | {f"target_{number}_view": picture for number, (picture, _) in list(self._origins.items())}

    def restore(self, snapshot: dict[str, np.ndarray], like: View) -> None:
        for name in (name.removesuffix("_view") for name in snapshot if name.endswith("_view")):
            number, picture, box = int(name.removeprefix("target_")), snapshot[f"{name}_view"], snapshot[name]
            view = View(replace(like.frame, color=cv2.resize(picture, like.frame.camera.size), depth=None))
            self._origins[number] = picture, box
            self._restored.append((number, view, box * np.tile(np.divide(view.camera.size, picture.shape[1::-1]), 2)))

        self._restored_covers = snapshot.get("target_covers", np.empty((0, 4))) * np.tile(like.camera.size, 2)

    def forget(self, number: int) -> None:
        self._forgotten.add(number)
        self._origins.pop(number, None)

    def update(self, keyframe: Keyframe) -> Drawn:
        elapsed, self._time = keyframe.time - self._time, keyframe.time
        self.followed = [each for each in self.followed if each.instance.number not in self._forgotten]
        while self._restored:
            number, view, box = self._restored.pop()
            self._add_target(Keyframe(keyframe.sam, Outlines.empty(view), iter([number])), box)
            self.followed[0].seen, self.followed[0].mask = -np.inf, np.zeros_like(self.followed[0].mask)
        calm = [each for each in self.followed if not each.predict(keyframe, elapsed)]
        self._recall(keyframe, [each for each in self.followed if each not in calm])
        boxes, self._restored_covers = self._restored_covers, np.empty((0, 4))
        for box, readings in zip(boxes, keyframe.whole.in_boxes(boxes), strict=True) if len(boxes) else ():
            fit, reading = best_fitting(readings, box)
            if fit > 0.3:
                self.followed.append(self._begin(Instance(next(keyframe.numbers)), reading, keyframe.time))
        for box in keyframe.request.new_targets:
            self._add_target(keyframe, box / keyframe.view.step)
        if keyframe.view.frame.depth is None and keyframe.view.frame.mask is None:  # those two show every cover
            self._find_covers(keyframe)
        views = {each: each.good_view for each in self.followed if each.good_view}
        for each, memory in zip(views, memorized(list(views.values())), strict=True):
            each.latest.append(memory)
            each.good_view = None
        self.followed = [each for each in self.followed if each.is_target or keyframe.time - each.needed < _IDLE]
        return [(each.instance, None if each in calm else each.mask) for each in self.followed]

    def _add_target(self, keyframe: Keyframe, box: np.ndarray) -> None:
        (readings,) = keyframe.close_up(box).in_boxes(box[None])
        fit, reading = best_fitting(readings, box, trust=0.5)
        if fit < 0.4:  # the model sees no object of that size there, so the box stands for it
            inside = cv2.rectangle(np.zeros(reading.mask.shape, np.uint8), np.ceil(box).astype(int).tolist(), (1,), -1)
            reading = reading.showing(inside.view(bool))
        # Pointing at what is followed already keeps its number.
        known = (each.instance for each in keyframe.carried.templates if each.instance.shown_from < np.inf)
        same = next((it for it in known if overlap(keyframe.carried.mask_of(it.number), reading.mask) > 0.5), None)
        same = same or next((it.instance for it in self.followed if overlap(it.mask, reading.mask) > 0.5), None)
        instance = Instance(same.number if same else next(keyframe.numbers), same.label if same else "", Flag.TARGET)
        others = [each for each in self.followed if each.instance.number != instance.number]
        self.followed = [self._begin(instance, reading, keyframe.time), *others]
        self._origins[instance.number] = keyframe.view.color, box

    def _begin(self, instance: Instance, reading: Reading, time: float) -> Followed:
        view, mask = reading.window.view, reading.mask
        gallery = Gallery(look_of(self._models.dino, view, mask, 0))
        return Followed(instance, memorized([reading])[0], gallery, mask, mask, (view, mask), time, time)

    def _recall(self, keyframe: Keyframe, disturbed: list[Followed]) -> None:
        """Where two claim one thing, it is the one that it looks more like: the model slides onto covers and twins."""
        batches: dict[tuple[Window, int], list[Followed]] = defaultdict(list)
        for each in disturbed:
            batches[each.window(keyframe), len(each.latest)].append(each)
        claims = {
            each: claim
            for (window, _), batch in batches.items()
            for each, readings in zip(batch, window.recall([each.memories for each in batch]), strict=True)
            if (claim := self._claim(keyframe, each, readings))
        }
        for each in disturbed:
            each.mask = np.zeros_like(each.mask)
        merits = {each: claim.likeness + overlap(claim.reading.mask, each.whole) / 2 for each, claim in claims.items()}
        for each in sorted(merits, key=lambda each: -merits[each]):
            reading, look, _ = claims[each]
            if not any(_are_one(reading.mask, other.mask) for other in self.followed):
                each.see(reading, look, keyframe.time)

    def _claim(self, keyframe: Keyframe, each: Followed, readings: list[Reading]) -> _Claim | None:
        carried = keyframe.carried.mask_of(each.instance.number)
        reading = max(readings, key=lambda it: it.quality + _CONTINUITY * overlap(it.mask, carried))
        template = keyframe.carried.template_of(each.instance.number)
        rivals = [reading]
        if template and template.fit > _CARRIED and reading.mask.any() and not (reading.mask & grown(carried, 2)).any():
            box = box_of(carried)  # either the memory or the carried mask has leapt to a look-alike
            rivals.append(best_fitting(reading.window.in_boxes(box[None])[0], box)[1])
        claims = (self._weigh(keyframe, each, it.joined_to(grown(each.whole | carried, 3)), 0.0) for it in rivals)
        claim = max(filter(None, claims), key=lambda it: it.likeness, default=None)
        if claim is None and each.is_target and keyframe.time - each.seen > RECENT:
            # The model's memory favours the old place. Elsewhere there may be a look-alike, so that needs more proof.
            (readings,) = keyframe.whole.in_boxes(likeliest_box(keyframe.view, *each.last_whole)[None])
            reading = max(readings, key=lambda it: it.quality)
            if share_in(reading.mask, keyframe.changed) > 0.1 or each.seen == -np.inf:
                return self._weigh(keyframe, each, reading, _UNMISTAKABLE)
        return claim

    def _weigh(self, keyframe: Keyframe, each: Followed, reading: Reading, least: float) -> _Claim | None:
        if not reading.is_present or reading.mask.sum() < 4:
            return None
        look = look_of(self._models.dino, keyframe.view, reading.mask, box_of(each.whole)[2:].max())
        likeness = each.gallery.likeness(look, reading.quality)
        if each.is_target:  # a cover of its own colour is larger than it was
            likeness -= _SWELLING * np.log(max(area_of(reading.mask) / area_of(each.last_whole[1]), 1))
        return _Claim(reading, look, likeness) if likeness > least else None

    def _find_covers(self, keyframe: Keyframe) -> None:
        places = np.zeros_like(keyframe.carried.owners, np.uint8)
        for box in keyframe.request.hiding_places / keyframe.view.step:
            cv2.rectangle(places, np.rint(box).astype(int).tolist(), (1,), -1)
        hiding = places.view(bool)
        targets = [each.whole for each in self.followed if each.is_target and keyframe.time - each.seen < RECENT]
        near = grown(np.any([hiding, *targets], axis=0), 3)
        for each in list(self.followed):
            if (near & (each.mask | each.whole)).any():
                each.needed = keyframe.time
            each.holds_target = share_in(hiding, each.whole) > 0.5
            is_being_covered = keyframe.time - each.seen < RECENT and not (each.is_whole or each.is_emerging)
            if (each.is_target or each.holds_target) and is_being_covered:
                self._add_cover(keyframe, each)
            if each.mask.any():
                each.instance = each.conduct.observe(keyframe, each.instance, each.mask)

    def _add_cover(self, keyframe: Keyframe, covered: Followed) -> None:
        numbers = {each.instance.number for each in self.followed}
        others = [it.instance.number for it in keyframe.carried.templates if it.instance.shown_from < keyframe.time]
        masks = [keyframe.carried.mask_of(number) for number in others if number not in numbers]
        taken = np.any([*masks, *(each.mask for each in self.followed)], axis=0)
        if (missing := missing_part(covered, taken)) is None:
            return
        reading = find_cover(keyframe, covered, missing, taken)
        has_its_shape = reading and not covered.mask.any() and overlap(reading.mask, covered.whole) > _SAME_SHAPE
        if reading and has_its_shape and (claim := self._weigh(keyframe, covered, reading, 0.0)):
            covered.see(reading, claim.look, keyframe.time)  # the memory missed it, and it is no cover of itself
        elif reading:
            covers = sorted((each for each in self.followed if not each.is_target), key=lambda each: -each.needed)
            self.followed = [each for each in self.followed if each not in covers[_MOST_COVERS - 1 :]]
            self.followed.append(self._begin(Instance(next(keyframe.numbers)), reading, keyframe.time))
        elif covered.mask.sum() > missing.sum():
            covered.whole = covered.whole & ~missing | covered.mask


def _are_one(mask: np.ndarray, other: np.ndarray) -> bool:
    return share_in(mask, other) > 0.6 and share_in(other, mask) > 0.4
