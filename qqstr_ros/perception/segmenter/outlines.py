"""What the segmenter knows of each object at one moment."""

from dataclasses import dataclass, field, replace
from typing import TypeAlias

import cv2
import numpy as np

from qqstr_ros.perception.regions import measure
from qqstr_ros.perception.view import View


@dataclass(frozen=True, slots=True)
class Instance:
    """An object, for as long as the segmenter follows it."""

    number: int  # from 1, never reused
    label: str = ""
    flags: int = 0
    shown_from: float = -np.inf  # seconds: it is reported only if it lasts until then


# Objects with their masks in one view. None keeps the mask that was carried there.
Drawn: TypeAlias = list[tuple[Instance, np.ndarray | None]]


@dataclass(frozen=True, slots=True)
class Template:
    """An object's pixels in one view, and how far they have moved since."""

    instance: Instance
    view: View
    pixels: np.ndarray  # (n, 2) int32 rows and columns
    shift: np.ndarray = field(default_factory=lambda: np.zeros(2, np.int32))  # rows and columns
    travel: np.ndarray = field(default_factory=lambda: np.zeros(2, np.int32))  # the same, since the last keyframe
    velocity: np.ndarray = field(default_factory=lambda: np.zeros(2))  # the same, a second
    approach: float = 0.0  # metres by which it has come nearer
    fit: float = 1.0  # the least share of its pixels that was found again, since the last keyframe

    @property
    def stands(self) -> bool:
        """Whether depth showed it to stand out from the support."""
        return bool(self.view.raised[tuple(self.pixels[::4].T)].mean() > 0.5)

    def is_unlike_in_depth(self, view: View, mask: np.ndarray) -> bool:
        """What gave no depth, and now seems to give it all over, is covered by something of its colour."""
        holes = (self.view.soft[1][tuple(self.pixels.T)] == 0).mean()
        return bool(mask.any() and holes - (view.soft[1][mask] == 0).mean() > 0.5)

    def mask(self, shifted: bool = True) -> np.ndarray:
        """Where its pixels would be now, whether or not they were found there; or where they were."""
        mask = np.zeros(self.view.camera.size[::-1], bool)
        moved = self.pixels + self.shift * shifted
        rows, columns = moved[((moved >= 0) & (moved < mask.shape)).all(axis=1)].T
        mask[rows, columns] = True
        return mask


@dataclass(frozen=True, slots=True)
class Outlines:
    view: View
    owners: np.ndarray  # for each working pixel, 1 + the index of its object's template, or 0
    templates: list[Template]

    @classmethod
    def empty(cls, view: View) -> "Outlines":
        return cls(view, np.zeros(view.camera.size[::-1], np.int32), [])

    def mask_of(self, number: int) -> np.ndarray:
        index = next((index for index, each in enumerate(self.templates, 1) if each.instance.number == number), -1)
        return self.owners == index

    def template_of(self, number: int) -> Template | None:
        return next((each for each in self.templates if each.instance.number == number), None)

    def boxes(self) -> np.ndarray:
        """(n, 4) in working pixels."""
        return measure(self.owners, len(self.templates) + 1)[0][1:].astype(float)

    def redrawn(self, drawn: Drawn) -> "Outlines":
        """The same view with these objects. Where masks overlap, the earlier one has the pixel."""
        owners, templates = np.zeros_like(self.owners), []
        for instance, mask in drawn:
            before = self.template_of(instance.number)
            own = (self.mask_of(instance.number) if mask is None else mask) & (owners == 0)
            if not own.any():
                continue
            if mask is None and before is not None:  # a template that is kept lets slow motion add up
                templates.append(replace(before, instance=instance, travel=0 * before.travel, fit=1.0))
            else:
                velocity = np.zeros(2) if before is None else before.velocity
                templates.append(Template(instance, self.view, pixels_of(own), velocity=velocity))
            owners[own] = len(templates)
        return Outlines(self.view, owners, templates)

    def adding(self, drawn: Drawn) -> "Outlines":
        """With these objects too, in the pixels that are nobody else's."""
        numbers = {instance.number for instance, _ in drawn}
        return self.redrawn(
            [*((it.instance, None) for it in self.templates if it.instance.number not in numbers), *drawn]
        )


def pixels_of(mask: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(cv2.findNonZero(mask.view(np.uint8)).reshape(-1, 2)[:, ::-1])


def box_of(mask: np.ndarray) -> np.ndarray:
    return np.array(cv2.boundingRect(mask.view(np.uint8)), float)


def area_of(mask: np.ndarray) -> int:
    return int(np.count_nonzero(mask))


def overlap(first: np.ndarray, second: np.ndarray) -> float:
    return share_in(first | second, first & second)


def share_in(mask: np.ndarray, other: np.ndarray) -> float:
    return area_of(mask & other) / max(area_of(mask), 1)


def grown(mask: np.ndarray, pixels: int) -> np.ndarray:
    return cv2.dilate(mask.view(np.uint8), None, iterations=pixels).view(bool)  # type: ignore[call-overload]


def opened(mask: np.ndarray) -> np.ndarray:
    """Less what is one pixel thin. OpenCV's own opening would shift it, as the kernel has no middle."""
    kernel = np.ones((2, 2), np.uint8)
    return cv2.dilate(cv2.erode(mask.view(np.uint8), kernel, anchor=(0, 0)), kernel, anchor=(1, 1)).view(bool)


def borders_touched(mask: np.ndarray) -> int:
    return sum(bool(side.any()) for side in (mask[:2], mask[-2:], mask[:, :2], mask[:, -2:]))


def deepest_point(mask: np.ndarray) -> tuple[np.ndarray, float]:
    """The x and y in a mask that are farthest from its edge, and that distance."""
    distances = cv2.distanceTransform(np.pad(mask, 1).view(np.uint8), cv2.DIST_L2, 3)[1:-1, 1:-1]
    _, depth, _, place = cv2.minMaxLoc(distances)
    return np.array(place, float), depth
