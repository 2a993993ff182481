"""Completes hands and arms by depth. The model often outlines one finger or one link, and objects take the rest."""

from collections.abc import Collection

import cv2
import numpy as np

from qqstr_ros.perception.appearance.tones import COLOR_BINS, color_bins, color_shares, skin_of
from qqstr_ros.perception.detectors.arms import LEAST_AREA, THICKEST
from qqstr_ros.perception.request import Request
from qqstr_ros.perception.segmenter.agents import are_touching, is_agent, is_aloft, pixel_size, thickness
from qqstr_ros.perception.segmenter.carrying import changes
from qqstr_ros.perception.segmenter.flooding import flooded
from qqstr_ros.perception.segmenter.keyframe import Keyframe
from qqstr_ros.perception.segmenter.known import Known
from qqstr_ros.perception.segmenter.outlines import (
    Instance,
    Outlines,
    area_of,
    borders_touched,
    grown,
    opened,
    share_in,
)
from qqstr_ros.perception.view import View
from qqstr_ros.scene.detections import Flag

_NEARER = 0.03  # share of the distance
_LIKELIER = 3.0  # times
_RARE = 0.002  # share of a limb in one colour bin
_YOUNG = 0.7  # seconds
_CROSSING = 0.7  # seconds for which a limb may be behind another


class Backdrop:
    """The farthest that a still camera has seen in each pixel."""

    def __init__(self) -> None:
        self._depth: np.ndarray | None = None

    def intruders(self, view: View, request: Request) -> np.ndarray | None:
        """The raised pixels that have come before it."""
        if request.surfaces is None or request.camera_moves:
            self._depth = None
            return None
        seen = cv2.erode(view.depth, np.ones((3, 3)))  # an edge's depth flickers
        self._depth = seen if self._depth is None else np.maximum(self._depth, seen)
        return view.raised & (view.depth < (1 - _NEARER) * self._depth)


class Limbs:
    """Each agent's own colours, and those of what it has touched: it is not to take those, held or let go."""

    def __init__(self) -> None:
        self._colors: dict[int, np.ndarray] = {}  # shares of each bin: its own, and the most of any object
        self._seen: dict[int, tuple[Instance, float]] = {}  # the limbs that showed lately, and when

    def completed(self, keyframe: Keyframe, outlines: Outlines, known: dict[int, Known], scene: View) -> Outlines:
        """Agents take the intruding pixels that are nobody's, as far as their surfaces run on.

        They give up what is not raised and is as it was in an early view of the `scene`.
        """
        agents = [each.instance for each in outlines.templates if is_agent(each.instance)]
        request = keyframe.request
        limbs = [each for each in agents if each.flags & Flag.HAND]
        self._seen = {number: seen for number, seen in self._seen.items() if seen[1] > keyframe.time - _CROSSING}
        self._seen |= {each.number: (each, keyframe.time) for each in limbs}
        self._colors = {number: colors for number, colors in self._colors.items() if number in self._seen}
        if request.intruders is None or not limbs:
            return outlines
        possible = grown(keyframe.view.raised | changes(scene, keyframe.view), 2)
        for agent in limbs:
            mask = outlines.mask_of(agent.number) & possible
            foreign = self._foreign(keyframe, agent, mask, known)
            free = request.intruders & ~grown((outlines.owners > 0) & ~mask, 1) & ~foreign
            mask = flooded(keyframe, mask & ~foreign & ~keyframe.background, free)
            outlines = outlines.adding([(agent, opened(mask))])
        return outlines

    @property
    def present(self) -> Collection[int]:
        """The numbers of the limbs that show, or may just be passing behind something."""
        return self._seen.keys()

    def returned(self, keyframe: Keyframe, outlines: Outlines) -> Outlines:
        """A limb that has just vanished is the largest intruder of its colours that is nobody's."""
        view, intruders = keyframe.view, keyframe.request.intruders
        for limb, _ in self._seen.values():
            if intruders is not None and limb.number in self._colors and outlines.template_of(limb.number) is None:
                parts = _unowned(intruders, outlines)
                familiar = np.bincount(parts[self._colors[limb.number][0, color_bins(view)] > _RARE], minlength=2)
                mask = parts == familiar[1:].argmax() + 1
                if (
                    familiar[1:].max() > area_of(mask) / 2
                    and _surface(view, mask) > LEAST_AREA
                    and thickness(view, mask) < THICKEST
                ):
                    outlines = outlines.adding([(limb, mask)])
        return outlines

    def disowns(self, agent: Instance, view: View, mask: np.ndarray) -> bool:
        colors = self._colors.get(agent.number)
        return colors is not None and (colors[1] > _LIKELIER * colors[0])[color_bins(view)[mask]].mean() > 0.5

    def _foreign(self, keyframe: Keyframe, agent: Instance, mask: np.ndarray, known: dict[int, Known]) -> np.ndarray:
        colors = self._colors.setdefault(agent.number, np.zeros((2, COLOR_BINS)))
        for number, whole in ((number, each.whole) for number, each in known.items()):
            if not is_agent(whole.instance) and are_touching(keyframe, keyframe.carried.mask_of(number), mask):
                colors[1] = np.maximum(colors[1], color_shares(whole.view, whole.mask(shifted=False)))
        if not (colors[1].any() and colors[0].any()):
            colors[0] = np.maximum(colors[0], color_shares(keyframe.view, mask))
        foreign = (colors[1] > _LIKELIER * colors[0])[color_bins(keyframe.view)]
        return cv2.medianBlur(foreign.view(np.uint8), 3).view(bool)


def with_new_limbs(keyframe: Keyframe, outlines: Outlines) -> tuple[Outlines, np.ndarray]:
    """With the slender things that reach in above the support; and the pixels of what only begins to."""
    view, tips = keyframe.view, np.zeros(outlines.owners.shape, bool)
    if keyframe.request.intruders is None:
        return outlines, tips
    parts = _unowned(keyframe.request.intruders, outlines)
    for number in set(np.r_[parts[:2].flat, parts[-2:].flat, parts[:, :2].flat, parts[:, -2:].flat]) - {0}:
        mask = parts == number
        if borders_touched(mask) > 2 or thickness(view, mask) > THICKEST or not is_aloft(keyframe, mask):
            continue
        if _surface(view, mask) < 2 * LEAST_AREA:
            tips |= mask
        else:
            label = "hand" if share_in(mask, skin_of(view)) > 0.4 else "arm"
            limb, mask = _with_tip(keyframe, outlines, mask)
            outlines = outlines.adding([(Instance(limb, label, Flag.HAND), mask)])
    return outlines, tips


def _unowned(intruders: np.ndarray, outlines: Outlines) -> np.ndarray:
    """Their connected parts, numbered from 1."""
    return cv2.connectedComponents(opened(intruders & ~grown(outlines.owners > 0, 2)).view(np.uint8))[1]


def _surface(view: View, mask: np.ndarray) -> float:
    """Square metres."""
    return area_of(mask) * pixel_size(view, mask) ** 2


def _with_tip(keyframe: Keyframe, outlines: Outlines, mask: np.ndarray) -> tuple[int, np.ndarray]:
    """A limb's number and pixels. Its end may just have been taken for an object."""
    for instance in (each.instance for each in outlines.templates):
        if instance.shown_from > keyframe.time - _YOUNG and not (instance.label or instance.flags & Flag.TARGET):
            tip = outlines.mask_of(instance.number)
            if are_touching(keyframe, tip, grown(mask, 2)) and is_aloft(keyframe, tip):
                return instance.number, mask | tip
    return next(keyframe.numbers), mask
