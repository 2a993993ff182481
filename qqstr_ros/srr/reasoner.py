"""The spatial relation reasoner: feeds detections to the kernels and keeps their memory."""

import logging
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from qqstr_ros.scene.camera import Camera
from qqstr_ros.scene.checks import as_array, box_arrays, checked_detections, checked_noise
from qqstr_ros.scene.clock import Clock
from qqstr_ros.scene.compiled import unchecked
from qqstr_ros.scene.detections import Detections
from qqstr_ros.scene.errors import InputError
from qqstr_ros.scene.limits import MAX_BOXES_A_FRAME
from qqstr_ros.scene.network import Model, load_network
from qqstr_ros.scene.noise import USUAL_NOISE
from qqstr_ros.scene.parameters.reasoning import SrrParameters
from qqstr_ros.scene.records import dtype_of
from qqstr_ros.scene.stock import Stock
from qqstr_ros.scene.turning import quarters_for, turned, turned_boxes, turned_sizes, turned_vectors
from qqstr_ros.srr import step
from qqstr_ros.srr.association.detections import DROP_REASONS
from qqstr_ros.srr.association.gating import PAIRS_EACH
from qqstr_ros.srr.association.occluders import MOST_COVERS
from qqstr_ros.srr.association.records import Detection, Extra, Pair
from qqstr_ros.srr.editing import Editor
from qqstr_ros.srr.graphs import EDGE, NODE, RelationGraphs
from qqstr_ros.srr.grid import Grid
from qqstr_ros.srr.hypotheses.beam import SPARE
from qqstr_ros.srr.hypotheses.cues import FEATURES
from qqstr_ros.srr.hypotheses.records import CANDIDATES, Hypothesis, Review
from qqstr_ros.srr.inputs import backdrop_map, depth_map, fill_extras, gripper_points
from qqstr_ros.srr.records import Track, World
from qqstr_ros.srr.viewpoint import Viewpoint
from qqstr_ros.srr.vocabulary import Vocabulary

if TYPE_CHECKING:
    from qqstr_ros.srr.existence.surprises import Auditor

_LOG = logging.getLogger(__name__)
_MOST_DETECTIONS = MAX_BOXES_A_FRAME + MOST_COVERS
_MOST_REVIEWS = 256  # for the predictor in one frame; the rule answers the rest


class RelationReasoner:
    """Turns each frame's detections into relation graphs."""

    def __init__(self, parameters: SrrParameters, image_size: tuple[int, int]) -> None:
        if len(image_size) != 2 or not min(image_size) >= 1:
            raise InputError(f"image_size must be a positive (width, height), not {image_size}")
        self._parameters = parameters
        self._default_camera = Camera.typical(*image_size)
        learned = parameters.relation_predictor
        self.predictor: Model | None = load_network("relations", parameters.weights) if learned else None
        self._detections = np.zeros(_MOST_DETECTIONS, dtype_of(Detection))
        self._extras = np.zeros(_MOST_DETECTIONS, dtype_of(Extra))
        self._pairs = np.zeros(_MOST_DETECTIONS * PAIRS_EACH, dtype_of(Pair))
        self._grids = np.zeros(step.GRIDS, dtype_of(Grid))
        self._reviews = np.zeros(_MOST_REVIEWS, dtype_of(Review))
        self._features = np.zeros((_MOST_REVIEWS, CANDIDATES, FEATURES), np.float32)
        self._nodes, self._edges = Stock(NODE), Stock(EDGE)
        self.keeps_ids = False  # through a recording that starts again
        self.reset()

    @cached_property
    def _kernels(self) -> tuple[Callable[..., tuple[int, int, int, int]], Callable[..., int]]:
        """Every array that they are given is the reasoner's own, or made by `inputs`."""
        nothing = Detections(np.empty((0, 4)))
        frame = (
            *box_arrays(nothing),
            self._vocabulary.numbers([]),
            depth_map(nothing),
            backdrop_map(nothing),
            gripper_points(nothing),
            0.0,
        )
        graphs = 0.0, self._nodes.take(0), self._edges.take(0)
        return unchecked(step.reason, *self._memory, *frame), unchecked(step.publish, *self._memory[:5], *graphs)

    @cached_property
    def _auditor(self) -> "Auditor":
        # Boxes alone need no OpenCV, which is slow to import.
        from qqstr_ros.srr.existence.surprises import Auditor

        return Auditor()

    def __getstate__(self) -> dict[str, object]:
        """Compiled code is no part of a copy."""
        return {name: value for name, value in vars(self).items() if name != "_kernels"}

    def reset(self) -> None:
        """Forget everything."""
        slots = self._parameters.capacity + _MOST_DETECTIONS
        self.dropped: Counter[str] = Counter()
        self._vocabulary, self._quarters = Vocabulary(), 0
        self._viewpoint = Viewpoint(self._default_camera)
        self._worlds = np.zeros(1, dtype_of(World))
        self._tracks = np.zeros(slots + 1, dtype_of(Track))
        self._beams = np.zeros((slots, self._parameters.beam + SPARE), dtype_of(Hypothesis))
        self._order = np.arange(slots, dtype=np.int32)
        self._memory = (
            *(self._worlds, self._tracks, self._beams, self._order, self._detections, self._extras, self._pairs),
            *(self._grids, np.zeros(slots, np.int32), self._vocabulary.words, self._reviews, self._features),
        )
        self._number, self._start, self._clock, self._had_extras = 0, 0.0, Clock(), False
        world = self._worlds[0]
        world["capacity"], world["learned"] = self._parameters.capacity, self.predictor is not None
        world["period"], world["noise"], world["miss_rate"], world["flip_rate"] = 1 / 30, 0.012, 0.03, 0.03
        world["cutting"], world["flicker_scale"], world["depth_noise"] = 0.3, 1.0, USUAL_NOISE
        vars(self).pop("_auditor", None)
        self._viewpoint.describe(world)

    def update(self, detections: Detections, time: float) -> RelationGraphs:
        """Take one frame's detections, captured at `time` seconds."""
        boxes, scores = box_arrays(detections)
        time = self._clock.read(float(time))
        if self._clock.restarted:
            _LOG.info("time is back at its start, as when a recording loops: starting afresh")
            last_id = self._worlds[0]["last_id"] * self.keeps_ids
            self.reset()
            self.editor.reserve_ids(last_id)
            self._clock.read(time)
        given = detections
        if given.gravity is not None:
            self._quarters = quarters_for(as_array("gravity", given.gravity, (3,)), self._quarters)
        if self._quarters:
            detections = turned(checked_detections(given), given.camera or self._default_camera, self._quarters)
            boxes = detections.boxes
        depth = self._take_evidence(detections, len(boxes))
        if not self._number:
            self._start = time
        self._number += 1
        vocabulary = self._vocabulary
        labels = np.zeros(len(boxes), np.int32) if detections.labels is None else vocabulary.numbers(detections.labels)

        bad, reviews, node_count, edge_count = self._kernels[0](
            *self._memory,
            boxes,
            scores,
            labels,
            depth,
            backdrop_map(detections),
            gripper_points(detections),
            float(time - self._start),
        )
        if bad:
            self.dropped += Counter(dict(zip(DROP_REASONS, self._worlds[0]["dropped"].tolist(), strict=True)))
        if reviews and self.predictor:
            logits = self.predictor(self._features[:reviews])
            step.answer(self._worlds, self._tracks, self._beams, self._reviews, logits)
        graphs = self._publish(node_count, edge_count, time, given)
        if detections.shapes is not None:
            world, upright = self._worlds[0], replace(checked_detections(detections), camera=self._viewpoint.camera)
            slots, rows = self._order[: world["tracks"]], self._detections["row"]
            graphs.surprises = self._auditor.update(upright, world, self._tracks, slots, rows, self._start)
        return graphs

    @property
    def editor(self) -> Editor:
        return Editor(self._worlds, self._tracks, self._beams, self._order, self._vocabulary, self._quarters)

    def revised(self, graphs: RelationGraphs) -> RelationGraphs:
        """The latest frame's graphs, once the editor has been at work. That frame holds no surprise."""
        slots = self._order[: self._worlds[0]["tracks"]]
        edges = int(self._tracks["hypotheses"][slots].clip(1).sum())
        return self._publish(int(np.count_nonzero(self._tracks["id"][slots])), edges, graphs.stamp, graphs.evidence)

    def _publish(self, node_count: int, edge_count: int, time: float, evidence: Detections) -> RelationGraphs:
        nodes, edges = self._nodes.take(node_count), self._edges.take(edge_count)
        edges = edges[: self._kernels[1](*self._memory[:5], self._start, nodes, edges)]
        if self._quarters:
            self._turn_back(nodes, edges)
        return RelationGraphs(self._number, time, self._start, nodes, edges, self._vocabulary.names, evidence)

    def _turn_back(self, nodes: np.ndarray, edges: np.ndarray) -> None:
        back = -self._quarters
        edges["box"] = turned_boxes(edges["box"], self._viewpoint.camera.size, back)
        edges["sigma"], edges["velocity"] = turned_sizes(edges["sigma"], back), turned_vectors(edges["velocity"], back)
        nodes["shift"] = turned_vectors(nodes["shift"], back)
        nodes["extent"], edges["entry"] = (
            turned_sizes(nodes["extent"], back),
            0.0,
        )  # the refiner knows upright boxes only

    def _take_evidence(self, detections: Detections, count: int) -> np.ndarray:
        """Take in the optional parts of the detections, and give the depth map."""
        has_extras = not (
            detections.flags
            is detections.appearance
            is detections.centers
            is detections.instances
            is detections.shapes
            is None
        )
        if has_extras or self._had_extras:
            fill_extras(self._extras, detections, count)
            world = self._worlds[0]
            world["has_extras"], world["has_appearance"] = has_extras, detections.appearance is not None
            world["has_shapes"], self._had_extras = detections.shapes is not None, has_extras
            world["depth_noise"] = USUAL_NOISE if detections.noise is None else checked_noise(detections.noise)
        self._viewpoint.follow(detections, self._worlds)
        return depth_map(detections)

    def reviewed(self) -> list[tuple[int, list[int]]]:
        """For each row that the predictor was last given, the hidden object's id and its candidates' ids."""
        ids = self._tracks["id"]
        reviews = self._reviews[: self._worlds[0]["reviews"]]
        return [
            (int(ids[review["track"]]), ids[review["candidates"][: review["count"]]].tolist()) for review in reviews
        ]

    def warm_up(self) -> None:
        """Compile or load every kernel now, rather than in the first frames. Forgets everything."""
        self.update(Detections(np.empty((0, 4))), 0.0)
        if self.predictor:
            step.answer(self._worlds, self._tracks, self._beams, self._reviews, self.predictor(self._features[:1])[:0])
        self.editor.warm_up()
        self.reset()
