"""What the segmenter keeps of each object that is no target."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from qqstr_ros.perception.segmenter.agents import Conduct
from qqstr_ros.perception.segmenter.keyframe import Window, best_fitting
from qqstr_ros.perception.segmenter.outlines import Template, box_of
from qqstr_ros.perception.segmenter.sam import Memory


@dataclass(eq=False)
class Portrait:
    """An uncovered view of an object."""

    template: Template
    window: Window

    @cached_property
    def memory(self) -> Memory:
        """Made only once the object has slipped away, as most never do."""
        box = box_of(mask := self.template.mask(shifted=False))
        return best_fitting(self.window.in_boxes(box[None])[0], box)[1].showing(mask).memorize()


@dataclass(slots=True)
class Known:
    first: Template
    portrait: Portrait
    conduct: Conduct = field(default_factory=Conduct)
    is_sure: bool = True  # the model drew its latest outline
    confirmed: float = np.inf  # when it last did, or the object was found unchanged
    recalled: float = -np.inf  # when the model's memory was last asked for it

    @property
    def whole(self) -> Template:
        return self.portrait.template
