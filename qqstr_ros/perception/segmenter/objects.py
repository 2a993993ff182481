"""Every object in view: those that are known, those that show again, and new ones."""

from collections import deque
from dataclasses import replace

import numpy as np

from qqstr_ros.perception.segmenter.agents import are_touching, is_agent, is_aloft
from qqstr_ros.perception.segmenter.candidates import Candidate, Terrain
from qqstr_ros.perception.segmenter.carrying import changes, still_part
from qqstr_ros.perception.segmenter.discovery import chosen, judged, made_whole
from qqstr_ros.perception.segmenter.grasps import Grasps
from qqstr_ros.perception.segmenter.keyframe import Keyframe, Window
from qqstr_ros.perception.segmenter.known import Known, Portrait
from qqstr_ros.perception.segmenter.limbs import Limbs, with_new_limbs
from qqstr_ros.perception.segmenter.models import Models
from qqstr_ros.perception.segmenter.naming import sure_boxes, with_names, with_people
from qqstr_ros.perception.segmenter.outlines import (
    Drawn,
    Instance,
    Outlines,
    area_of,
    grown,
    share_in,
)
from qqstr_ros.perception.segmenter.proposals import Proposals
from qqstr_ros.perception.segmenter.refreshing import refreshed
from qqstr_ros.perception.view import View
from qqstr_ros.scene.detections import Detections, Flag

MOST_OBJECTS = 100
_PROBATION = 0.15  # seconds that a newcomer must last
_SEED_COST = 0.012  # seconds of input until the next search, for each point that was tried
_NAMING = 1.0  # seconds between runs of the detector
_PROPOSING = 3.0  # likewise, of the zero-shot detector
_NEW_VIEW = 0.5  # share of the picture that must have changed for that
_NO_NAMES = Detections(np.empty((0, 4)), labels=[])
_SURE = 0.8  # merit
_NEW = 0.4  # share of a newcomer that differs from the first view of the scene
_HOME = 0.5  # share of an object that lies where it was
_SHOWN = 0.3  # share of a vanished object that must show again
_WHOLE = 0.8  # share of its area that an uncovered object keeps
_STALE = 3.0  # seconds after which a smaller view of an object stands for the whole


class Objects:
    def __init__(self, models: Models) -> None:
        self._models, self._limbs, self._grasps = models, Limbs(), Grasps()
        self._known: dict[int, Known] = {}
        self._dormant: deque[Portrait] = deque(maxlen=MOST_OBJECTS)  # vanished, and looked for where they were
        self._searched: View | None = None
        self._scene: View | None = None  # as the camera first saw it from where it is
        self._next_search = self._next_naming = self._next_proposing = -np.inf
        self.is_pending = True  # some change has not been searched yet

    def update(self, keyframe: Keyframe, followed: Drawn) -> Outlines:
        """`followed` are the targets and their covers, which come first."""
        others = {instance.number for instance, _ in followed}
        templates = [each for each in keyframe.carried.templates if each.instance.number in self._known.keys() - others]
        outlines = keyframe.carried.redrawn([*followed, *refreshed(keyframe, templates, self._known)])
        outlines = self._awaken(keyframe, self._regain(keyframe, self._limbs.returned(keyframe, outlines), others))
        outlines = self._limbs.completed(keyframe, outlines, self._known, self._scene or keyframe.view)
        outlines, tips = with_new_limbs(keyframe, outlines)
        self.is_pending = keyframe.time < self._next_search
        if not self.is_pending:
            outlines = self._search(keyframe, outlines, tips)
        outlines = self._take_stock(keyframe, outlines, others)
        self._grasps.observe(keyframe, outlines, self._known, self._limbs.present)
        return outlines

    def unsearched(self, view: View) -> np.ndarray:
        """The pixels that have changed since the last search."""
        return np.ones_like(view.raised) if self._searched is None else changes(self._searched, view)

    def _regain(self, keyframe: Keyframe, outlines: Outlines, others: set[int]) -> Outlines:
        for known, mask in self._grasps.regained(keyframe, outlines):
            instance, known.is_sure = known.whole.instance, True
            if instance.number in others:  # it has been made a target since
                continue
            outlines = outlines.redrawn([(instance, mask), *((it.instance, None) for it in outlines.templates)])
            self._known[instance.number] = known
            for portrait in [it for it in self._dormant if it.template.instance.number == instance.number]:
                self._dormant.remove(portrait)
        return outlines

    def _awaken(self, keyframe: Keyframe, outlines: Outlines) -> Outlines:
        """What shows again as it was gets a new number, as it may be a twin: that is for the reasoner to say."""
        for portrait in list(self._dormant):
            template, window = portrait.template, portrait.window
            still = still_part(template, keyframe.view)
            if still is not None and area_of(still & (outlines.owners == 0)) > _SHOWN * len(template.pixels):
                self._dormant.remove(portrait)
                instance = replace(template.instance, number=next(keyframe.numbers))
                outlines = outlines.adding([(instance, still)])
                self._known[instance.number] = Known(template, Portrait(replace(template, instance=instance), window))
        return outlines

    def _search(self, keyframe: Keyframe, outlines: Outlines, ignored: np.ndarray) -> Outlines:
        """Where something has changed since the last search. The first is thorough, and later ones keep to a budget."""
        view, before, terrain = keyframe.view, self._searched, Terrain(keyframe.view, keyframe.request.surfaces)
        changed = np.ones_like(terrain.known) if before is None else grown(changes(before, view), 3)
        shown_from = -np.inf if before is None else keyframe.time + _PROBATION
        seeds = terrain.seeds(changed & ~grown((outlines.owners > 0) | ignored, 2))
        self._scene = view if before is None or keyframe.request.camera_moves else self._scene
        self._searched, self._next_search = view, keyframe.time + _SEED_COST * len(seeds)
        if not len(seeds):
            return outlines
        named, people, window = _NO_NAMES, np.empty((0, 4)), terrain.window_for(keyframe, seeds)
        if keyframe.time >= self._next_naming and view.frame.color is not None:
            self._next_naming = keyframe.time + _NAMING
            things, people = sure_boxes(keyframe, self._models.detector.detect(view.frame.color))
            outlines, named = with_names(outlines, things)
        is_new_view = float(changed.mean()) > _NEW_VIEW and keyframe.time >= self._next_proposing
        self._next_proposing = keyframe.time + _PROPOSING if is_new_view else self._next_proposing
        candidates = self._judged(window, terrain, seeds, named, is_new_view)
        outlines = with_people(
            keyframe, self._adopted(keyframe, outlines, terrain, candidates, shown_from), people, shown_from
        )
        for window, seeds in terrain.crowded_windows(keyframe, outlines.owners > 0) if before is None else ():
            candidates = self._judged(window, terrain, seeds, _NO_NAMES, thorough=True)
            outlines = self._adopted(keyframe, outlines, terrain, candidates, shown_from)
        return outlines

    def _judged(
        self, window: Window, terrain: Terrain, seeds: np.ndarray, named: Detections, thorough: bool
    ) -> list[Candidate]:
        proposer = self._models.proposer if thorough else None
        proposals = Proposals.of(window, proposer) if proposer else None
        return judged(window, terrain, seeds, named, proposals, self._models.judge)

    def _take_stock(self, keyframe: Keyframe, outlines: Outlines, others: set[int]) -> Outlines:
        known, templates = {}, list(outlines.templates)
        hands = grown(
            np.array([False, *(each.instance.flags & Flag.HAND > 0 for each in templates)])[outlines.owners], 3
        )
        for index, template in enumerate(templates):
            if (number := template.instance.number) in others:
                continue
            known[number] = each = self._known.get(number) or Known(template, Portrait(template, keyframe.whole))
            if template.view is keyframe.view:
                instance = each.conduct.observe(keyframe, template.instance, outlines.owners == index + 1)
                templates[index] = template = replace(template, instance=instance)
                is_stale = each.is_sure and keyframe.time - each.whole.view.frame.time > _STALE
                is_touched = not is_agent(instance) and hands[outlines.owners == index + 1].any()
                has_stayed = (
                    len(template.pixels) <= len(each.whole.pixels) and still_part(each.whole, keyframe.view) is not None
                )
                if not (is_touched or has_stayed) and (
                    len(template.pixels) > _WHOLE * len(each.whole.pixels) or is_stale
                ):
                    each.portrait = Portrait(template, keyframe.whole)
                if each.is_sure:
                    each.has_left = share_in(template.mask(), grown(each.whole.mask(shifted=False), 2)) < _HOME
        for number, gone in self._known.items():
            if (
                number not in known
                and not is_agent(gone.whole.instance)
                and gone.whole.instance.shown_from < keyframe.time - 1
            ):
                # Its latest view may be of a part, or of a cover. If it has never moved, the first is better.
                for seen in (gone.first,) if gone.first is gone.whole else (gone.first, gone.whole):
                    window = Window(keyframe.sam, seen.view, keyframe.whole.box)
                    self._dormant.append(Portrait(replace(seen, velocity=np.zeros(2)), window))
        self._known = known
        return replace(outlines, templates=templates)

    def _adopted(
        self, keyframe: Keyframe, outlines: Outlines, terrain: Terrain, candidates: list[Candidate], shown_from: float
    ) -> Outlines:
        new = None
        if self._scene is not None and shown_from > -np.inf:
            new = ~grown(~grown(changes(self._scene, keyframe.view), 5), 4)
            for each in (it for it in candidates if not it.label and share_in(it.mask, new) >= _NEW):
                each.mask = each.mask & new  # the model may take in some of the scenery
        outlines = made_whole(outlines, candidates)
        for each in chosen(candidates, outlines.owners > 0, terrain.segments):
            doubts = 0
            if new is not None and not each.label:
                is_old = share_in(each.mask, new) < _NEW
                doubts = is_old + (terrain.surfaces is not None and share_in(each.mask, terrain.raised) < 0.3)
            if doubts > (each.merit > _SURE):
                continue  # a shadow, or floor that shows again
            if not each.label and shown_from > -np.inf and (agent := self._owner(keyframe, outlines, each.mask)):
                outlines = outlines.adding([(agent, outlines.mask_of(agent.number) | each.mask)])
            elif len(outlines.templates) < MOST_OBJECTS:
                outlines = outlines.adding([(Instance(next(keyframe.numbers), each.label, 0, shown_from), each.mask)])
        return outlines

    def _owner(self, keyframe: Keyframe, outlines: Outlines, mask: np.ndarray) -> Instance | None:
        """The agent of which something new is a part: a sleeve, or the next link of an arm."""
        for agent in (each.instance for each in outlines.templates if is_agent(each.instance)):
            is_attached = are_touching(keyframe, mask, outlines.mask_of(agent.number)) and is_aloft(keyframe, mask)
            if is_attached and not self._limbs.disowns(agent, keyframe.view, mask):
                return agent
        return None
