"""Relation graphs, tracks, events and verdicts. Each is packed without its header and capture."""

from collections.abc import Sequence
from typing import Any

import numpy as np

import qqstr_ros.msg as msg
from qqstr_ros.nodes.convert.arrays import flat, pack_records, point, refusing, unpack_records, xyz
from qqstr_ros.nodes.convert.perceived import pack_evidence, unpack_evidence
from qqstr_ros.scene.events import Event, Expectation, Kind
from qqstr_ros.scene.facts import Description, Embedding, Fact, Telling
from qqstr_ros.scene.surprises import Cause, Surprise
from qqstr_ros.scene.tracks import NO_PARENT, PLACE, TRACK, State, Tracks
from qqstr_ros.scene.verdict import Verdict, Violation
from qqstr_ros.srr.graphs import EDGE, NODE, RelationGraphs


def pack_graphs(graphs: RelationGraphs) -> Any:
    return msg.RelationGraphs(
        number=graphs.number,
        start=float(graphs.start),
        nodes=pack_records(graphs.nodes, msg.Node, graphs.vocabulary),
        edges=pack_records(graphs.edges, msg.Edge),
        surprises=_pack_surprises(graphs.surprises),
        vocabulary=list(graphs.vocabulary),
        evidence=pack_evidence(graphs.evidence, pictures=False),
    )


@refusing
def unpack_graphs(message: Any) -> RelationGraphs:
    nodes = unpack_records(message.nodes, msg.Node, NODE, message.vocabulary)
    edges = unpack_records(message.edges, msg.Edge, EDGE)
    evidence, surprises = unpack_evidence(message.evidence), _unpack_surprises(message.surprises)
    return RelationGraphs(
        message.number, message.capture.time, message.start, nodes, edges, message.vocabulary, evidence, surprises
    )


def _pack_surprises(surprises: Sequence[Surprise]) -> list[Any]:
    return [
        msg.Surprise(
            cause=int(each.cause),
            id=each.id,
            time=float(each.time),
            empty_at=float(each.empty_at),
            frames=each.frames,
            probability=float(each.probability),
        )
        for each in surprises
    ]


def _unpack_surprises(messages: Sequence[Any]) -> Sequence[Surprise]:
    return [Surprise(Cause(it.cause), it.id, it.time, it.empty_at, it.frames, it.probability) for it in messages] or ()


def pack_tracks(tracks: Tracks, header: Any) -> Any:
    return msg.Tracks(
        number=tracks.number,
        tracks=pack_records(tracks.rows, msg.Track, tracks.vocabulary),
        places=pack_records(tracks.places, msg.Place),
        events=[pack_event(event, header) for event in tracks.events],
        surprises=_pack_surprises(tracks.surprises),
        vocabulary=list(tracks.vocabulary),
        evidence=pack_evidence(tracks.evidence, pictures=False),
    )


@refusing
def unpack_tracks(message: Any) -> Tracks:
    tracks = Tracks(
        message.number,
        message.capture.time,
        unpack_records(message.tracks, msg.Track, TRACK, message.vocabulary),
        unpack_records(message.places, msg.Place, PLACE),
        message.vocabulary,
        [unpack_event(event) for event in message.events],
        unpack_evidence(message.evidence),
        _unpack_surprises(message.surprises),
    )
    if tracks.rows["detection"].max(initial=-1) >= len(tracks.evidence) or tracks.rows["state"].max(initial=0) > max(
        State
    ):
        raise ValueError("a track's detection or state does not exist")
    return tracks


def pack_event(event: Event, header: Any) -> Any:
    message = msg.Event(
        header=header,
        frame=int(event.frame),
        time=float(event.time),
        kind=str(event.kind),
        id=int(event.id),
        parent=NO_PARENT if event.parent is None else int(event.parent),
        confidence=float(event.confidence),
        explanation=event.explanation,
        expectation=str(event.expectation or ""),
    )
    if isinstance(event, Violation):
        message.box, message.position = np.array(event.box, float), point(event.position)
    return message


def unpack_event(message: Any) -> Any:
    parent = None if message.parent == NO_PARENT else message.parent
    parts = message.frame, message.time, Kind(message.kind), message.id, parent, message.confidence, message.explanation
    if not message.expectation:
        return Event(*parts)
    box, position = tuple(message.box.tolist()), xyz(message.position)
    return Violation(*parts, Expectation(message.expectation), box=box, position=position)


def pack_verdict(verdict: Verdict, tracks: Tracks, header: Any) -> Any:
    return msg.Verdict(
        surprise=float(verdict.surprise),
        violations=[pack_event(violation, header) for violation in verdict.violations],
        ids=tracks.rows["id"].tolist(),
        roles=verdict.roles.tolist(),
    )


def unpack_verdict(message: Any) -> Verdict:
    violations = [unpack_event(event) for event in message.violations]
    return Verdict(violations, np.array(message.roles, np.uint8), message.surprise)


def pack_description(description: Description) -> Any:
    model, vector = description.embedding or ("", None)
    return msg.Description(id=description.id, name=description.name, model=model, embedding=flat(vector, "f"))


def unpack_description(message: Any) -> Description:
    is_sound = message.model and len(message.embedding) and np.isfinite(message.embedding).all()
    return Description(
        message.id, message.name, Embedding(message.model, np.array(message.embedding)) if is_sound else None
    )


@refusing
def unpack_fact(message: Any) -> Fact:
    return Fact(Telling(message.kind), message.id, message.container, message.gripper)
