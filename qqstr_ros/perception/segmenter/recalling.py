"""Finds objects that have slipped from their carried masks, by SAM's memory of them. That is dear, so few are tried."""

import numpy as np

from qqstr_ros.perception.segmenter.agents import is_agent
from qqstr_ros.perception.segmenter.keyframe import Keyframe, Reading
from qqstr_ros.perception.segmenter.known import Known
from qqstr_ros.perception.segmenter.likeness import color_share, colors_of
from qqstr_ros.perception.segmenter.outlines import Instance, Outlines, Template, area_of, box_of, grown, share_in

_MOST = 2  # objects a keyframe
_SURE = 0.55  # the model's estimate of a mask's IoU
_AREAS = 0.3, 1.8  # times its whole area
_FAMILIAR = 0.6  # share of a mask that must have the object's colours
_TAKEN = 0.3  # share of a mask that may be another object's


def recalled(
    keyframe: Keyframe, slipped: list[Template], known: dict[int, Known], taken: np.ndarray
) -> dict[int, np.ndarray]:
    """Masks by instance number, for the first of `slipped`. `taken` are the pixels of the other objects."""
    if not (tried := slipped[:_MOST]):
        return {}
    answers = keyframe.whole.recall([[known[each.instance.number].portrait.memory] for each in tried])
    found = {}
    for template, readings in zip(tried, answers, strict=True):
        own, expected = known[template.instance.number], template.mask() | template.mask(shifted=False)
        own.recalled, near = keyframe.time, grown(expected, int(box_of(expected)[2:].max() / 2))
        masks = (it.joined_to(near).mask for it in sorted(readings, key=lambda it: -it.quality) if _is_sure(it))
        claimed = taken | _rivals(keyframe.carried, template.instance)
        fitting = (it for it in masks if (it & near).any() and share_in(it, claimed) < _TAKEN)
        if (mask := next((it for it in fitting if _resembles(keyframe, it, own)), None)) is not None:
            mask = mask & ~(taken | (keyframe.background & own.whole.stands))
            found[template.instance.number], taken = mask, taken | mask
    return found


def _rivals(carried: Outlines, instance: Instance) -> np.ndarray:
    """Where the others of its kind were carried. The model cannot tell twins apart, nor one hand from the other."""
    others = (each.instance for each in carried.templates)
    is_rival = [each.number != instance.number and is_agent(each) == is_agent(instance) for each in others]
    return np.array([False, *is_rival])[carried.owners]


def _is_sure(reading: Reading) -> bool:
    return reading.is_present and reading.quality > _SURE


def _resembles(keyframe: Keyframe, mask: np.ndarray, known: Known) -> bool:
    whole = known.whole
    colors = colors_of(keyframe.view, mask), colors_of(whole.view, whole.mask(shifted=False))
    is_sized = _AREAS[0] < area_of(mask) / len(whole.pixels) < _AREAS[1]
    is_flat = whole.stands and share_in(mask, keyframe.background) > _TAKEN
    return is_sized and color_share(*colors) > _FAMILIAR and not (is_flat or known.rules_out(keyframe, mask))
