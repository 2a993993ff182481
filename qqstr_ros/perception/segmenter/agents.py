"""Tells hands, arms and people among the segmenter's objects."""

from dataclasses import dataclass

import numpy as np

from qqstr_ros.perception.appearance.tones import skin_of
from qqstr_ros.perception.segmenter.keyframe import Keyframe
from qqstr_ros.perception.segmenter.outlines import Instance, borders_touched, box_of, deepest_point, grown, share_in
from qqstr_ros.perception.view import View
from qqstr_ros.scene.detections import Flag

PERSON = "person"
_MOVED = 0.02  # share of the picture's width
_REACH = 0.15  # likewise: what comes in less far may be a ball that is rolling in
_STOUTEST = 0.28  # metres across an arm, even a robot's
_ALOFT = 0.03  # metres above the support


def is_agent(instance: Instance) -> bool:
    return bool(instance.flags & Flag.HAND) or instance.label == PERSON


@dataclass(slots=True)
class Conduct:
    """What an object has done so far. Neither skin nor an arm's shape is proof: a wall and a chair have them too."""

    is_tethered: bool = True  # it has always touched the picture's border
    has_rested: bool = False  # on the support
    travel: complex = 0  # working pixels, while the camera stood still

    def observe(self, keyframe: Keyframe, instance: Instance, mask: np.ndarray) -> Instance:
        """The instance, as a hand or an arm if it behaves as one."""
        view, template = keyframe.view, keyframe.carried.template_of(instance.number)
        self.is_tethered &= borders_touched(mask) > 0
        self.has_rested |= not is_aloft(keyframe, mask) and not is_agent(instance)
        if template is not None and not keyframe.request.camera_moves and template.fit > 0.5:
            has_come = keyframe.request.intruders is None or share_in(mask, keyframe.request.intruders) > 0.1
            self.travel += complex(*template.travel) * (has_come and share_in(mask, keyframe.changed) > 0.03)
        if is_agent(instance) or instance.flags & Flag.TARGET or abs(self.travel) < _MOVED * view.camera.width:
            return instance
        if thickness(view, mask) > _STOUTEST:
            return instance
        is_skin = share_in(mask, skin_of(view)) > 0.4
        reaches = self.is_tethered and box_of(mask)[2:].max() > _REACH * view.camera.width
        if reaches or (is_skin and keyframe.request.surfaces is not None and not self.has_rested):
            return Instance(instance.number, "hand" if is_skin else "arm", Flag.HAND, instance.shown_from)
        return instance


def pixel_size(view: View, mask: np.ndarray) -> float:
    """Metres across a working pixel of a mask, or 0 if it has no depth."""
    depths = view.depth[mask & (view.depth > 0)] if view.frame.depth is not None else ()
    return float(np.median(depths)) / view.camera.fx if len(depths) else 0.0


def thickness(view: View, mask: np.ndarray) -> float:
    """Metres across the largest disc that fits in a mask."""
    return 2 * deepest_point(mask)[1] * pixel_size(view, mask)


def is_aloft(keyframe: Keyframe, mask: np.ndarray) -> bool:
    heights = keyframe.heights[mask & (keyframe.view.soft[1] > 0)]
    return not len(heights) or bool(np.percentile(heights, 3) > _ALOFT)


def are_touching(keyframe: Keyframe, first: np.ndarray, second: np.ndarray) -> bool:
    """In the picture, and in depth where that is known."""
    depth = keyframe.view.soft[1]
    here, there = depth[first & grown(second, 3)], depth[second & grown(first, 3)]
    if not (here.any() and there.any()):
        return bool(len(here))
    return bool(abs(np.median(here[here > 0]) / np.median(there[there > 0]) - 1) < 0.08)
