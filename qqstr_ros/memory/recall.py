"""Gives the reasoner back what a memory knows, once the scene has been recognised."""

import logging
import math
import time
from dataclasses import dataclass

import numpy as np

from qqstr_ros.memory.alignment import align, unmistakable
from qqstr_ros.memory.entries import Entry, Run
from qqstr_ros.memory.impressions import anchors_of, pose_of
from qqstr_ros.memory.knowledge import Memory
from qqstr_ros.scene.camera import Camera, inverse, transform
from qqstr_ros.scene.detections import Detections, Flag
from qqstr_ros.scene.tracks import State
from qqstr_ros.srr.editing import Editor, Known, Place
from qqstr_ros.srr.graphs import RelationGraphs
from qqstr_ros.srr.reasoner import RelationReasoner

_LOG = logging.getLogger(__name__)
_SCENES = 3  # the latest runs whose objects are looked for
_MOST_LANDMARKS = 2000  # of a scene, the latest seen
_MOST_AT_ONCE = 50  # out of the picture; the others are handed over as the camera turns to them
_PERIOD = 0.5  # seconds between looks for those
_YOUNG = 10.0  # seconds for which a new track may prove to be a remembered object


@dataclass
class _Scene:
    """What one run left, and the reasoner has not been given yet."""

    run: Run
    entries: dict[int, Entry]
    move: np.ndarray | None = None  # from its frame to today's

    @property
    def landmarks(self) -> list[Entry]:
        free = (each for each in self.entries.values() if each.state not in (State.CONTAINED, State.CARRIED))
        return list(free)[:_MOST_LANDMARKS]


class Recall:
    def __init__(self, memory: Memory, last_id: int, reasoner: RelationReasoner) -> None:
        self._reasoner = reasoner
        reasoner.editor.reserve_ids(last_id)
        entries = sorted(memory.entries.values(), key=lambda each: (-each.run, -each.last_seen))
        runs, scenes = memory.runs, dict[int, _Scene]()
        for entry in entries:
            if (
                not (entry.is_gone or entry.is_hand or entry.scenery)
                and runs[entry.run].pose
                and math.isfinite(entry.anchor[2])
            ):
                scenes.setdefault(entry.run, _Scene(runs[entry.run], {})).entries[entry.id] = entry
        self._scenes = list(scenes.values())[:_SCENES]
        self._young: dict[int, float] = {}  # by id, when it came
        self._offsets: dict[int, np.ndarray] = {}  # by id: how far an object was found from its remembered place
        self._looked = -np.inf

    def forget(self, object_id: int = 0) -> None:
        """One object, or with no id all."""
        for scene in self._scenes:
            scene.entries = {key: each for key, each in scene.entries.items() if object_id not in (0, key)}

    def tie(self, graphs: RelationGraphs) -> RelationGraphs:
        """The reasoner's latest graphs, with the remembered ids and the remembered objects that are not in sight."""
        self._scenes = [scene for scene in self._scenes if scene.entries]
        newcomers = graphs.nodes["id"][graphs.nodes["is_new"]].tolist() if self._scenes else []
        if not self._scenes or not (newcomers or abs(graphs.stamp - self._looked) > _PERIOD):
            return graphs
        young = {key: born for key, born in self._young.items() if graphs.stamp - born < _YOUNG}
        self._young, self._looked = young | dict.fromkeys(newcomers, graphs.stamp), graphs.stamp
        before, editor = sum(len(scene.entries) for scene in self._scenes), self._reasoner.editor
        for scene in self._scenes:
            if newcomers and scene.move is None:
                self._recognise(scene, [each for each in _sightings(graphs) if each.id in self._young], graphs, editor)
            if scene.move is not None:
                self._hand_over(scene, self._in_picture(scene, graphs.evidence), graphs.evidence, editor)
        is_changed = before != sum(len(scene.entries) for scene in self._scenes)
        return self._reasoner.revised(graphs) if is_changed else graphs

    def _recognise(self, scene: _Scene, seen: list[Entry], graphs: RelationGraphs, editor: Editor) -> None:
        evidence, known, pose = graphs.evidence, scene.landmarks, pose_of(graphs.evidence)
        guesses = [pose @ inverse(np.reshape(scene.run.pose, (4, 4))), np.eye(4)]  # the same view, or the same frame
        up = -pose[:3, :3] @ ((0.0, 1.0, 0.0) if evidence.gravity is None else evidence.gravity)
        alignment = align(seen, known, guesses, up, pose[:3, 3]) if seen and known else None
        scene.move = alignment.move if alignment else None
        for row, column in alignment.pairs if alignment else ():
            self._identify(scene, seen[row], known[column], editor)
        # What has been moved meanwhile is known by its looks. In a scene that is not recognised, only a target is.
        seen = [each for each in seen if each.id in self._young]
        known = [each for each in scene.entries.values() if alignment or each.flags & Flag.TARGET][:_MOST_LANDMARKS]
        for row, column in unmistakable(seen, known):
            self._identify(scene, seen[row], known[column], editor)
        if alignment:
            _LOG.info("the memory is tied to the scene by %d of its objects", len(alignment.pairs))
            wanted = [each.id for each in scene.entries.values() if each.flags & Flag.TARGET]
            self._hand_over(scene, [*wanted, *list(scene.entries)[:_MOST_AT_ONCE]], evidence, editor)

    def _identify(self, scene: _Scene, seen: Entry, entry: Entry, editor: Editor) -> None:
        editor.identify(seen.id, _known(entry, scene.run))
        del self._young[seen.id], scene.entries[entry.id]
        if scene.move is not None:
            self._offsets[entry.id] = seen.anchor - transform(scene.move, np.array(entry.anchor))

    def _in_picture(self, scene: _Scene, evidence: Detections) -> list[int]:
        if not scene.entries or scene.move is None:
            return []
        camera, anchors = evidence.camera or Camera.typical(640, 480), [each.anchor for each in scene.entries.values()]
        points = transform(inverse(pose_of(evidence)) @ scene.move, np.array(anchors))
        pixels = camera.project(np.c_[points[:, :2], points[:, 2].clip(1e-3)]) / camera.size
        inside = (points[:, 2] > 0) & (abs(pixels - 0.5) < 0.7).all(axis=1)
        return [key for key, shows in zip(scene.entries, inside.tolist(), strict=True) if shows][:_MOST_AT_ONCE]

    def _hand_over(self, scene: _Scene, ids: list[int], evidence: Detections, editor: Editor) -> None:
        """Containers go first, and their contents go with them."""
        assert scene.move is not None
        to_optical = inverse(pose_of(evidence))
        for entry in filter(None, (scene.entries.pop(key, None) for key in ids)):
            rows = entry.places or [[0, 1.0, *entry.anchor]]
            self._hand_over(scene, [int(row[0]) for row in rows], evidence, editor)
            places = []
            for container, probability, *point in rows:
                moved = transform(scene.move, np.array(point)) + self._offsets.get(int(container), 0.0)
                places.append(Place(int(container), probability, transform(to_optical, moved)))
            self._offsets[entry.id] = self._offsets.get(places[0].container, np.zeros(3))
            editor.add(_known(entry, scene.run), places)


def _known(entry: Entry, run: Run) -> Known:
    age, look = max(time.time() - run.moment(entry.last_seen), 0.0), np.array(entry.look) if entry.look else None
    return Known(entry.id, entry.label, entry.flags, np.array(entry.span), entry.has_depth, look, age)


def _sightings(graphs: RelationGraphs) -> list[Entry]:
    """The objects in sight, as entries."""
    nodes, evidence = graphs.nodes, graphs.evidence
    edges = graphs.edges[np.cumsum(nodes["edges"]) - nodes["edges"]]
    anchors = anchors_of(edges["box"], edges["position"], nodes["extent"], evidence)
    found = []
    for node, edge, (anchor, span) in zip(nodes, edges, anchors.tolist(), strict=True):
        if node["detection"] >= 0 and not node["flags"] & Flag.HAND and np.isfinite(anchor + span).all():
            look = [np.nan] if evidence.appearance is None else evidence.appearance[node["detection"]].tolist()
            entry = Entry(int(node["id"]), 0, graphs.vocabulary[node["label"]], flags=int(node["flags"]))
            entry.position, entry.anchor, entry.span = edge["position"].tolist(), anchor, span
            entry.look = look if np.isfinite(look).all() else []
            found.append(entry)
    return found
