"""Follows one object from one box, by its pattern and its colours, and knows when it no longer sees it."""

from dataclasses import dataclass

import cv2
import numpy as np

from qqstr_ros.perception.matching import SIDE, Placement, agreement, sample, search
from qqstr_ros.perception.palette import Palette, window

_SIZE = 28  # pixels that the object measures in the picture that is searched
_WIDEST = 960  # pixels of that picture
_CELL = 4  # template samples across a cell, which is seen or not as a whole
_CANDIDATES = 8
_SURVEY = 0.4  # seconds between looks at what else resembles the object
_DOUBT = 4.0  # seconds for which an object that was found somewhere new may turn out to be a look-alike
_SHRINKING = 0.5  # the most in a second: a plain object that is being covered fits a smaller box well
_ADAPTATION = 0.12  # seconds
_STEPS = (np.arange(SIDE) + 0.5) / SIDE - 0.5
_CENTRAL = np.clip(2.4 - 3.6 * np.hypot(*np.meshgrid(_STEPS, _STEPS)), 0.05, 1)


@dataclass(slots=True)
class _Scene:
    lab: np.ndarray
    belief: np.ndarray  # how surely each pixel's colour is the object's


@dataclass(slots=True)
class _Candidate:
    placement: Placement
    pattern: float  # likeness to a template
    colors: float  # likeness to the palette


class Follower:
    """Boxes at the interface are in the frame's pixels; all others are in those of a picture scaled to the object."""

    def __init__(self, color: np.ndarray, box: np.ndarray, time: float) -> None:
        self._scale = min(_SIZE / np.sqrt(box[2] * box[3]), _WIDEST / max(color.shape), 1.0)
        x, y, w, h = (box * self._scale).tolist()
        rows, columns = window(box, 0.7)
        self._origin = color[rows, columns].copy(), np.r_[box, columns.start, rows.start, color.shape[:2]]
        self._placement: Placement = x + w / 2, y + h / 2, w, h, 0.0
        lab = self._scaled(color)
        self._palette = Palette(lab, box * self._scale)
        colors = np.nan_to_num(sample(lab, self._placement))
        self._first = np.dstack([colors, self._weights(colors)])
        self._recent = self._first.copy()
        self._first_size = w, h  # at which it last looked as it first did
        self._doubted = -np.inf  # when it was last found somewhere new
        self._distinctness = max(
            float(_contrast(self._palette.belief(lab), w, h)[window(box * self._scale)].max(initial=0)), 0.1
        )
        self._velocity = np.zeros(2)
        self._time, self._surveyed = time, -np.inf
        self._rivals: list[_Candidate] = []
        self._rival_pattern = self._rival_colors = 0.0
        self.hideouts = [box]  # where it may have gone out of sight: a little further on, or where it was last seen
        self.unseen = 0.0  # seconds
        self.share = 1.0  # of the object that is in view

    @property
    def box(self) -> np.ndarray:
        """The whole object, where it was last seen."""
        return _box(self._placement) / self._scale

    def snapshot(self) -> tuple[np.ndarray, np.ndarray]:
        """Its first view, and a few numbers."""
        crop, numbers = self._origin
        return crop, np.r_[numbers, self._time, self._rival_pattern, self._rival_colors, self._placement]

    @classmethod
    def restored(cls, crop: np.ndarray, numbers: np.ndarray) -> "Follower":
        left, top, height, width = numbers[4:8].astype(int)
        color = np.zeros((height, width, 3), np.uint8)
        color[top : top + crop.shape[0], left : left + crop.shape[1]] = crop
        follower = cls(color, numbers[:4], numbers[8])
        follower._rival_pattern, follower._rival_colors = numbers[9:11]
        follower._placement, follower.share, follower.unseen = tuple(numbers[11:].tolist()), 0.0, np.inf
        return follower

    def update(self, color: np.ndarray, time: float, motion: np.ndarray | None, areas: np.ndarray) -> np.ndarray | None:
        """The box of its visible part, if any. `areas` are boxes in which a hidden object is expected back."""
        lab = self._scaled(color)
        scene, elapsed = _Scene(lab, self._palette.belief(lab)), max(time - self._time, 1e-3)
        self._time = time
        if motion is not None:
            self._placement = self._carried(self._placement, motion)
            for rival in self._rivals:
                rival.placement = self._carried(rival.placement, motion)
        found = self._continue(scene, elapsed)
        if found is None:
            if self.share:
                ahead = (self._velocity * 0.15).clip(-0.8 * _SIZE, 0.8 * _SIZE)
                self.hideouts = [self.box + np.r_[ahead / self._scale, 0, 0], self.box]
            found, self._velocity = self._recover(scene, areas * self._scale), np.zeros(2)
        elif self.share > 0.6:
            self._velocity += 0.6 * (np.subtract(found.placement[:2], self._placement[:2]) / elapsed - self._velocity)
        self.unseen = self.unseen + elapsed if found is None else 0.0
        if found is None:
            self.share = 0.0
            return None
        return self._accept(scene, found, elapsed) / self._scale

    def _continue(self, scene: _Scene, elapsed: float) -> _Candidate | None:
        """The object near where it was heading. The poorer a match, the nearer it has to be."""
        x, y, w, h, angle = self._placement
        start = x + self._velocity[0] * elapsed, y + self._velocity[1] * elapsed, w, h, angle
        reach = min(0.8 + 12 * elapsed, 2.5) if self.share > 0.6 else 0.5
        placement, pattern = search(scene.lab, scene.belief, self._recent, start, reach, 0.15 / reach, 1)
        anchored, original = search(scene.lab, scene.belief, self._first, placement, 0.0, 0.0, 1)
        if original > 0.85 * pattern:
            placement, pattern = anchored, max(pattern, original)
        if original > 0.75:
            self._first_size = w, h
        found = _Candidate(placement, pattern, self._palette.likeness(scene.lab, _box(placement)))
        share = self._cells(scene, placement)[1]
        if share < 0.8 or (pattern < 0.7 and not self._is_unique(found)):  # cover must not shrink or turn it
            found.placement = (*placement[:2], w, h, angle)
        elif placement[2] < w:
            shrink = max(placement[2] / w, 1 - _SHRINKING * elapsed)
            found.placement = (*placement[:2], w * shrink, h * shrink, placement[4])
        strayed = min(_apart(placement, start), _apart(placement, self._placement))
        near_enough = share > (0.25 if self.share else 0.4) + 0.7 * min(strayed, 0.7) and found.colors > 0.2
        return found if (near_enough or self._is_unique(found)) and not self._is_rival(found) else None

    def _recover(self, scene: _Scene, areas: np.ndarray) -> _Candidate | None:
        """The object anywhere, if nothing else ever looked as much like it; on less evidence where it is expected."""
        for found in self._candidates(scene, areas):
            center = np.array(found.placement[:2])
            expected = (abs(center - areas[:, :2] - areas[:, 2:] / 2) < areas[:, 2:] / 2 + _SIZE).all(axis=1).any()
            plausible = expected and found.pattern > np.clip(self._rival_pattern + 0.15, 0.55, 0.8)
            if (plausible or self._is_unique(found)) and not self._is_rival(found):
                if _apart(self._placement, found.placement) > 0.5:
                    self._doubted = self._time
                if found.placement[2] < self._placement[2] and found.pattern < 0.8:
                    found.placement = (*found.placement[:2], *self._placement[2:4], found.placement[4])
                return found
        return None

    def _accept(self, scene: _Scene, found: _Candidate, elapsed: float) -> np.ndarray:
        """Move there, learn from it if it is in full view, and return the box of what is seen."""
        self._placement = found.placement
        seen, self.share = self._cells(scene, found.placement)
        if found.colors > 0.85 and self._is_unique(found):  # all of it is there, in another pose
            self.share = 1.0
        if self.share < 0.8:
            return _seen_box(found.placement, seen, self._recent[..., 3])
        self._learn(scene, min(elapsed / _ADAPTATION, 0.7))
        if self._time - self._surveyed >= _SURVEY:
            self._survey(scene)
        return _box(found.placement)

    def _is_unique(self, found: _Candidate) -> bool:
        by_pattern = (
            found.pattern > max(0.62 + 0.2 * self._rival_colors, self._rival_pattern + 0.1) and found.colors > 0.5
        )
        return by_pattern or found.colors > max(0.7, self._rival_colors + 0.3)

    def _is_rival(self, found: _Candidate) -> bool:
        """Whether it is something that was already there while the object was seen elsewhere."""
        return any(
            _apart(found.placement, rival.placement) < 0.4 and found.pattern < rival.pattern + 0.2
            for rival in self._rivals
        )

    def _learn(self, scene: _Scene, rate: float) -> None:
        """Colours that are not the object's are learned slowly, so that a cover that creeps in is not."""
        colors = sample(scene.lab, self._placement)
        colors = np.where(np.isnan(colors), self._recent[..., :3], colors)
        weights = self._weights(colors)
        rates = rate * np.maximum(weights / _CENTRAL, agreement(colors, self._recent[..., :3])) ** 2
        self._recent += rates[..., None] * (np.dstack([colors, weights]) - self._recent)
        self._palette.learn(scene.lab, _box(self._placement), 0.15 * rate)

    def _survey(self, scene: _Scene) -> None:
        self._surveyed = self._time
        candidates = self._candidates(scene, np.empty((0, 4)))
        if self._time - self._doubted < _DOUBT:
            self._reconsider(scene, candidates)
        self._rivals = [found for found in candidates if _apart(found.placement, self._placement) > 0.8]
        self._rival_pattern = max([0.99 * self._rival_pattern, *(rival.pattern for rival in self._rivals)])
        self._rival_colors = max([0.99 * self._rival_colors, *(rival.colors for rival in self._rivals)])

    def _reconsider(self, scene: _Scene, candidates: list[_Candidate]) -> None:
        """What was taken for the object gives way to a newcomer that looks more like its first view."""
        best = search(scene.lab, scene.belief, self._first, self._placement, 0.0, 0.0, 1)[1] + 0.05
        for found in candidates:
            placement, pattern = search(scene.lab, scene.belief, self._first, found.placement, 0.0, 0.0, 1)
            if pattern > best and _apart(placement, self._placement) > 0.8 and not self._is_rival(found):
                self._placement, self._recent, best = placement, self._first.copy(), pattern

    def _candidates(self, scene: _Scene, areas: np.ndarray) -> list[_Candidate]:
        """The best match at each place that has the object's colours, the best first."""
        _, _, w, h, angle = self._placement
        contrast = _contrast(scene.belief, w, h)
        for area in areas:
            contrast[window(area, 0.25)] *= 1.5
        found = []
        for _ in range(_CANDIDATES):
            _, peak, _, (x, y) = cv2.minMaxLoc(contrast)
            if peak < 0.4 * self._distinctness:
                break
            contrast[window(np.array([x - 0.6 * w, y - 0.6 * h, 1.2 * w, 1.2 * h]))] = 0
            matches = [
                search(scene.lab, scene.belief, template, (x + 0.5, y + 0.5, size[0], size[1], angle), 0.31, 0.0, 12)
                for template, size in ((self._first, self._first_size), (self._recent, (w, h)))
            ]
            placement, pattern = max(matches, key=lambda match: match[1])
            found.append(_Candidate(placement, pattern, self._palette.likeness(scene.lab, _box(placement))))
        return sorted(found, key=lambda candidate: -candidate.pattern - candidate.colors)

    def _cells(self, scene: _Scene, placement: Placement) -> tuple[np.ndarray, float]:
        """Which samples lie in a cell that looks as it should, and their share of the object."""
        colors, weights = sample(scene.lab, placement), self._recent[..., 3]
        agreed = np.maximum(agreement(colors, self._recent[..., :3]), agreement(colors, self._first[..., :3]))
        seen = cv2.blur(agreed * weights, (_CELL + 1,) * 2) > 0.6 * cv2.blur(weights, (_CELL + 1,) * 2)
        return seen, float(weights[seen].sum() / weights.sum())

    def _weights(self, colors: np.ndarray) -> np.ndarray:
        belief = self._palette.belief(colors.astype(np.uint8))
        return _CENTRAL * (0.1 + 0.9 * belief)

    def _scaled(self, color: np.ndarray) -> np.ndarray:
        size = max(round(color.shape[1] * self._scale), 2), max(round(color.shape[0] * self._scale), 2)
        while color.shape[1] >= 2 * size[0]:
            color = cv2.resize(color, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        return cv2.cvtColor(cv2.GaussianBlur(cv2.resize(color, size), (3, 3), 0), cv2.COLOR_BGR2Lab)

    def _carried(self, placement: Placement, motion: np.ndarray) -> Placement:
        x, y, depth = motion @ (placement[0] / self._scale, placement[1] / self._scale, 1)
        far = 1e4  # a camera that turns right round sends points to infinity
        x, y = np.clip(np.array([x, y]) / depth * self._scale, -far, far).tolist()
        return x, y, *placement[2:]


def _contrast(belief: np.ndarray, w: float, h: float) -> np.ndarray:
    """High where a box of this size has the object's colours, and its surroundings have not."""
    inner = cv2.blur(belief, (max(round(0.8 * w), 1), max(round(0.8 * h), 1)))
    return cv2.scaleAdd(cv2.blur(belief, (round(2 * w) + 1, round(2 * h) + 1)), -0.6, inner)


def _apart(first: Placement, second: Placement) -> float:
    """In sizes of the first."""
    return float(np.hypot((first[0] - second[0]) / first[2], (first[1] - second[1]) / first[3]))


def _box(placement: Placement) -> np.ndarray:
    """Around the turned ellipse that fills the placement."""
    x, y, w, h, angle = placement
    size = np.hypot(np.cos(angle) * np.array([w, h]), np.sin(angle) * np.array([h, w]))
    return np.r_[(x, y) - size / 2, size]


def _seen_box(placement: Placement, seen: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The whole box, less the strips at its sides in which the object is not seen."""
    whole, body = _box(placement), weights > 0.3 * weights.max()
    if not (seen & body).any():
        return whole
    cos, sin = np.cos(placement[4]), np.sin(placement[4])
    points = np.stack(np.meshgrid(_STEPS * placement[2], _STEPS * placement[3]), axis=-1) @ [[cos, sin], [-sin, cos]]
    low = points[seen & body].min(axis=0) - points[body].min(axis=0)
    high = points[body].max(axis=0) - points[seen & body].max(axis=0)
    return np.r_[whole[:2] + low, (whole[2:] - low - high).clip(1)]
