"""Every object in view. Memory attention costs by the object, so these are prompted from their carried masks."""

from collections import deque
from dataclasses import dataclass, field, replace

import numpy as np

from qqstr_ros.perception.segmenter.agents import Conduct, is_agent, is_attached
from qqstr_ros.perception.segmenter.candidates import LEAST_AREA, Candidate, Terrain
from qqstr_ros.perception.segmenter.carrying import carry, changes
from qqstr_ros.perception.segmenter.discovery import chosen, judged
from qqstr_ros.perception.segmenter.keyframe import Keyframe, Reading
from qqstr_ros.perception.segmenter.likeness import color_share, colors_of
from qqstr_ros.perception.segmenter.models import Models
from qqstr_ros.perception.segmenter.naming import sure_boxes, with_names, with_people
from qqstr_ros.perception.segmenter.outlines import (
    Drawn,
    Instance,
    Outlines,
    Template,
    box_of,
    deepest_point,
    grown,
    overlap,
    share_in,
)
from qqstr_ros.perception.view import View
from qqstr_ros.scene.detections import Detections

MOST_OBJECTS = 100
_UNDISTURBED = 0.85  # share of its pixels that are as they were
_PROBATION = 0.15  # seconds that a newcomer must last
_SEED_COST = 0.012  # seconds of input until the next search, for each point that was tried
_NAMING = 1.0  # seconds between runs of the detector
_NO_NAMES = Detections(np.empty((0, 4)), labels=[])
_DORMANT = 24  # objects that have vanished, and are looked for where they were
_WHOLE = 0.8  # share of its area that an uncovered object keeps
_STALE = 3.0  # seconds after which a smaller view of an object stands for the whole


@dataclass(slots=True)
class _Known:
    whole: Template  # its latest uncovered view
    conduct: Conduct = field(default_factory=Conduct)


class Objects:
    def __init__(self, models: Models) -> None:
        self._models = models
        self._known: dict[int, _Known] = {}
        self._dormant: deque[Template] = deque(maxlen=_DORMANT)
        self._searched: View | None = None
        self._next_search = self._next_naming = -np.inf
        self.is_pending = True  # some change has not been searched yet

    def update(self, keyframe: Keyframe, followed: Drawn) -> Outlines:
        """`followed` are the targets and their covers, which come first."""
        others = {instance.number for instance, _ in followed}
        templates = [each for each in keyframe.carried.templates if each.instance.number in self._known.keys() - others]
        outlines = keyframe.carried.redrawn([*followed, *_refreshed(keyframe, templates)])
        outlines = self._awaken(keyframe, outlines)
        self.is_pending = keyframe.time < self._next_search
        if not self.is_pending:
            outlines = self._search(keyframe, outlines)
        return self._take_stock(keyframe, outlines, others)

    def _awaken(self, keyframe: Keyframe, outlines: Outlines) -> Outlines:
        """What shows again as it was gets a new number, as it may be a twin: that is for the reasoner to say."""
        for template in list(self._dormant):
            found = carry(replace(Outlines.empty(template.view), templates=[template]), keyframe.view, reach=2)
            mask = (found.owners > 0) & (outlines.owners == 0)
            if np.count_nonzero(mask) > 0.7 * len(template.pixels):
                self._dormant.remove(template)
                outlines = outlines.adding([(replace(template.instance, number=next(keyframe.numbers)), mask)])
        return outlines

    def _search(self, keyframe: Keyframe, outlines: Outlines) -> Outlines:
        """Where something has changed since the last search. The first is thorough, and later ones keep to a budget."""
        view, before, terrain = keyframe.view, self._searched, Terrain(keyframe.view, keyframe.request.surfaces)
        changed = np.ones_like(terrain.known) if before is None else grown(changes(before, view), 3)
        shown_from = -np.inf if before is None else keyframe.time + _PROBATION
        seeds = terrain.seeds(changed & ~grown(outlines.owners > 0, 2))
        self._searched, self._next_search = view, keyframe.time + _SEED_COST * len(seeds)
        if not len(seeds):
            return outlines
        named, people, window = _NO_NAMES, np.empty((0, 4)), terrain.window_for(keyframe, seeds)
        if keyframe.time >= self._next_naming and view.frame.color is not None:
            self._next_naming = keyframe.time + _NAMING
            things, people = sure_boxes(keyframe, self._models.detector.detect(view.frame.color))
            outlines, named = with_names(outlines, things)
        candidates = judged(window, terrain, seeds, named, self._models.judge)
        outlines = with_people(
            keyframe, _adopted(keyframe, outlines, terrain, candidates, shown_from), people, shown_from
        )
        for window, seeds in terrain.crowded_windows(keyframe, outlines.owners > 0) if before is None else ():
            candidates = judged(window, terrain, seeds, _NO_NAMES, self._models.judge)
            outlines = _adopted(keyframe, outlines, terrain, candidates, shown_from)
        return outlines

    def _take_stock(self, keyframe: Keyframe, outlines: Outlines, others: set[int]) -> Outlines:
        known, templates = {}, list(outlines.templates)
        for index, template in enumerate(templates):
            if (number := template.instance.number) in others:
                continue
            known[number] = each = self._known.get(number) or _Known(template)
            if template.view is keyframe.view:
                instance = each.conduct.observe(keyframe, template.instance, outlines.owners == index + 1)
                templates[index] = template = replace(template, instance=instance)
                is_stale = keyframe.time - each.whole.view.frame.time > _STALE
                if len(template.pixels) > _WHOLE * len(each.whole.pixels) or is_stale:
                    each.whole = template
        for number, gone in self._known.items():
            if (
                number not in known
                and not is_agent(gone.whole.instance)
                and gone.whole.instance.shown_from < keyframe.time - 1
            ):
                self._dormant.append(replace(gone.whole, velocity=np.zeros(2)))
        self._known = known
        return replace(outlines, templates=templates)


def _adopted(
    keyframe: Keyframe, outlines: Outlines, terrain: Terrain, candidates: list[Candidate], shown_from: float
) -> Outlines:
    for each in chosen(candidates, outlines.owners > 0, terrain.segments):
        agents = (it.instance for it in outlines.templates if is_agent(it.instance) and shown_from > -np.inf)
        agent = next((it for it in agents if is_attached(keyframe, each.mask, outlines.mask_of(it.number))), None)
        if agent is not None and not each.label:
            outlines = outlines.adding([(agent, outlines.mask_of(agent.number) | each.mask)])
        elif len(outlines.templates) < MOST_OBJECTS:
            outlines = outlines.adding([(Instance(next(keyframe.numbers), each.label, 0, shown_from), each.mask)])
    return outlines


def _refreshed(keyframe: Keyframe, templates: list[Template]) -> Drawn:
    """Each object's mask in this picture, the smallest first, so that a hand does not take what it holds."""
    carried = keyframe.carried
    news = keyframe.changed & (carried.owners == 0)
    drawn: Drawn = []
    asked = []
    for template in sorted(templates, key=lambda each: (is_agent(each.instance), len(each.pixels))):
        mask = carried.mask_of(template.instance.number)
        is_calm = np.count_nonzero(grown(mask, 2) & news) < 0.05 * len(template.pixels)
        if template.fit > _UNDISTURBED and is_calm and not template.shift.any():
            drawn.append((template.instance, None))
        elif (expected := template.mask()).any():
            asked.append((template, mask if np.count_nonzero(mask) > 0.1 * len(template.pixels) else None, expected))
    hints = [expected if mask is None else mask for _, mask, expected in asked]
    boxes = keyframe.whole.in_boxes(
        np.array([box_of(hint) for hint in hints]) + np.array([-1, -1, 2, 2]) if hints else np.empty((0, 4))
    )
    points = keyframe.whole.at_points(np.array([deepest_point(hint)[0] for hint in hints]))
    for (template, kept, expected), *answers in zip(asked, boxes, points, strict=True):
        readings = [reading for answer in answers for reading in answer]
        found = (
            _relit(keyframe, template, expected, readings)
            if kept is None
            else _continued(keyframe, template, kept, expected, readings)
        )
        if found is not None and np.count_nonzero(found) >= LEAST_AREA / 3:
            drawn.append((template.instance, found))
    return drawn


def _continued(
    keyframe: Keyframe, template: Template, mask: np.ndarray, expected: np.ndarray, readings: list[Reading]
) -> np.ndarray:
    """The reading that keeps what was carried, and adds only what was expected or has just changed."""
    others = (keyframe.carried.owners > 0) & ~mask
    free = grown(expected | keyframe.changed, 2) & ~others & ~mask
    colors = colors_of(template.view, template.mask(shifted=False))

    def merit(reading: Reading) -> float:
        agreement = overlap(reading.mask & ~free, mask)
        if agreement < 0.4:
            return 0.0
        added = reading.mask & ~mask & ~others
        strange = (
            share_in(reading.mask, added) * (1 - color_share(colors_of(keyframe.view, added), colors))
            if added.any()
            else 0
        )
        return agreement + reading.quality / 2 - (0.5 if is_agent(template.instance) else 2.0) * strange

    best = max(readings, key=merit)
    found = best.mask & ~others if merit(best) > 0.8 else mask
    if is_agent(template.instance):  # the model may answer with one link of an arm
        found = found | (mask & ~grown(~mask, 1))
    return found & ~keyframe.background if share_in(mask, keyframe.background) < 0.2 else found


def _relit(keyframe: Keyframe, template: Template, expected: np.ndarray, readings: list[Reading]) -> np.ndarray | None:
    """None of its pixels is as it was. If the same shape is at the same distance, only the light has changed."""
    best = max(readings, key=lambda reading: overlap(reading.mask, expected))
    then, now = template.view.soft[1][template.mask(shifted=False)], keyframe.view.soft[1][best.mask]
    is_there = not (then.any() and now.any()) or abs(np.median(then[then > 0]) / np.median(now[now > 0]) - 1) < 0.02
    is_relit = keyframe.changed.mean() > 0.5 and not keyframe.request.camera_moves
    return best.mask if is_relit and is_there and overlap(best.mask, expected) > 0.7 else None
