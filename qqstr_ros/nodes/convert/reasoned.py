"""Relation graphs, tracks, events and verdicts. Each is packed without its header and capture."""

from typing import Any

import numpy as np

import qqstr_ros.msg as msg
from qqstr_ros.nodes.convert.arrays import pack_details, pack_records, refusing, unpack_details, unpack_records, xyz
from qqstr_ros.nodes.convert.perceived import pack_evidence, point, unpack_evidence
from qqstr_ros.scene.events import Event, Expectation, Kind
from qqstr_ros.scene.tracks import NO_PARENT, PLACE, TRACK, State, Tracks
from qqstr_ros.scene.verdict import Verdict, Violation
from qqstr_ros.srr.graphs import EDGE, NODE, RelationGraphs


def pack_graphs(graphs: RelationGraphs) -> Any:
    return msg.RelationGraphs(
        number=graphs.number,
        start=float(graphs.start),
        nodes=pack_records(graphs.nodes, msg.Node, graphs.vocabulary),
        edges=pack_records(graphs.edges, msg.Edge),
        node_details=pack_details(graphs.nodes, msg.Node),
        edge_details=pack_details(graphs.edges, msg.Edge),
        vocabulary=list(graphs.vocabulary),
        evidence=pack_evidence(graphs.evidence),
    )


@refusing
def unpack_graphs(message: Any) -> RelationGraphs:
    nodes = unpack_records(message.nodes, msg.Node, NODE, message.vocabulary)
    edges = unpack_records(message.edges, msg.Edge, EDGE)
    unpack_details(message.node_details, nodes)
    unpack_details(message.edge_details, edges)
    evidence = unpack_evidence(message.evidence)
    return RelationGraphs(
        message.number, message.capture.time, message.start, nodes, edges, message.vocabulary, evidence
    )


def pack_tracks(tracks: Tracks, header: Any) -> Any:
    return msg.Tracks(
        number=tracks.number,
        tracks=pack_records(tracks.rows, msg.Track, tracks.vocabulary),
        places=pack_records(tracks.places, msg.Place),
        events=[pack_event(event, header) for event in tracks.events],
        vocabulary=list(tracks.vocabulary),
        evidence=pack_evidence(tracks.evidence),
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
