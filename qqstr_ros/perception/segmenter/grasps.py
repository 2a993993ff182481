"""Finds again what vanished in a hand. Little shows between the fingers, and the model takes that for more hand."""

from collections.abc import Collection

import cv2
import numpy as np

from qqstr_ros.perception.appearance.tones import color_bins, color_shares
from qqstr_ros.perception.segmenter.agents import are_touching, is_agent, pixel_size
from qqstr_ros.perception.segmenter.keyframe import Keyframe
from qqstr_ros.perception.segmenter.known import Known
from qqstr_ros.perception.segmenter.outlines import Outlines, area_of, grown, opened

_AREAS = 0.1, 1.5  # times its whole area
_LIKELIER = 3.0  # times
_LITTLE = 0.3  # share of it that may still show
_LARGEST = 0.2  # metres across what a hand can hide
_MOST = 8  # objects, as a robot's arm never leaves
_APART = 8  # working pixels


class Grasps:
    def __init__(self) -> None:
        self._held: dict[int, tuple[Known, int]] = {}  # by instance number, with the number of the hand

    def observe(self, keyframe: Keyframe, outlines: Outlines, known: dict[int, Known], limbs: Collection[int]) -> None:
        """An object stays with the first hand that touched it, until the two are seen apart or the hand has gone."""
        hands = {number: outlines.mask_of(number) for number in limbs}
        self._held = dict([(number, grasp) for number, grasp in self._held.items() if grasp[1] in hands][-_MOST:])
        things = [number for number, each in known.items() if not (number in hands or is_agent(each.whole.instance))]
        for number in things if hands else ():
            mask, (_, holder) = outlines.mask_of(number), self._held.pop(number, (None, 0))
            if not (holder and (not hands[holder].any() or (grown(mask, _APART) & hands[holder]).any())):
                holder = next((hand for hand, own in hands.items() if are_touching(keyframe, mask, own)), 0)
            whole = known[number].whole
            if holder and np.sqrt(len(whole.pixels)) * pixel_size(whole.view, whole.mask(shifted=False)) < _LARGEST:
                self._held[number] = known[number], holder

    def regained(self, keyframe: Keyframe, outlines: Outlines) -> list[tuple[Known, np.ndarray]]:
        """Missing objects, with the pixels of their colours that came in with their hands."""
        found: list[tuple[Known, np.ndarray]] = []
        if (intruders := keyframe.request.intruders) is None:
            return found
        free = (grown(intruders, 3) | (keyframe.view.depth == 0)) & (outlines.owners == 0)
        for number, (each, holder) in self._held.items():
            hand, shown = outlines.mask_of(holder), outlines.mask_of(number)
            if area_of(shown) > _LITTLE * len(each.whole.pixels) or not hand.any():
                continue
            whole, view = each.whole, keyframe.view.like(each.whole.view)
            own = color_shares(whole.view.like(view), whole.mask(shifted=False))
            familiar = (own > _LIKELIER * color_shares(view, hand) + 0.002)[color_bins(view)]
            parts = cv2.connectedComponents(opened(familiar & (free | hand | shown)).view(np.uint8))[1]
            mask = (parts > 0) & np.isin(parts, parts[grown(hand, 2)])
            if (
                area_of(mask & ~shown) > area_of(shown)
                and _AREAS[0] < area_of(mask) / len(whole.pixels) < _AREAS[1]
                and are_touching(keyframe, mask, hand & ~mask)
            ):
                found.append((each, mask | shown))
                free = free & ~mask
        return found
