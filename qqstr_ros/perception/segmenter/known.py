"""What the segmenter keeps of each object that is no target."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from qqstr_ros.perception.segmenter.agents import Conduct
from qqstr_ros.perception.segmenter.carrying import changes
from qqstr_ros.perception.segmenter.keyframe import Keyframe, Window, best_fitting, memorized
from qqstr_ros.perception.segmenter.outlines import Template, box_of, share_in
from qqstr_ros.perception.segmenter.sam import Memory

_NEAR, _CHANGED = 0.3, 0.35  # shares of a mask


@dataclass(eq=False)
class Portrait:
    """An uncovered view of an object."""

    template: Template
    window: Window

    @cached_property
    def memory(self) -> Memory:
        """Made only once the object has slipped away, as most never do."""
        box = box_of(mask := self.template.mask(shifted=False))
        return memorized([best_fitting(self.window.in_boxes(box[None])[0], box)[1].showing(mask)])[0]


@dataclass(slots=True)
class Known:
    first: Template
    portrait: Portrait
    conduct: Conduct = field(default_factory=Conduct)
    is_sure: bool = True  # the model drew its latest outline
    confirmed: float = np.inf  # when it last did, or the object was found unchanged
    has_left: bool = False  # the model has drawn it away from its portrait's place, where a twin may stand by now
    recalled: float = -np.inf  # when the model's memory was last asked for it

    @property
    def whole(self) -> Template:
        return self.portrait.template

    def rules_out(self, keyframe: Keyframe, mask: np.ndarray) -> bool:
        """Whether a mask has slipped onto a cover, or has leapt to a look-alike that was there all along."""
        whole, last = self.whole, keyframe.carried.template_of(self.whole.instance.number)
        was = whole.mask(shifted=False) | (last is not None and last.mask(shifted=False))
        has_leapt = share_in(mask, was) < _NEAR and share_in(mask, changes(whole.view, keyframe.view)) < _CHANGED
        return has_leapt or whole.is_unlike_in_depth(keyframe.view, mask)
