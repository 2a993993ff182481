"""Checks relation graphs that come from outside, before a kernel reads them."""

from dataclasses import replace

import numpy as np

from qqstr_ros.scene.checks import checked_detections, checked_records
from qqstr_ros.scene.errors import InputError
from qqstr_ros.srr.graphs import EDGE, NODE, Relation, RelationGraphs


def checked_graphs(graphs: RelationGraphs) -> RelationGraphs:
    """With every count and index in range, and the arrays laid out as the kernels read them."""
    nodes, edges = checked_records("nodes", graphs.nodes, NODE), checked_records("edges", graphs.edges, EDGE)
    evidence, counts = checked_detections(graphs.evidence), nodes["edges"].astype(np.int64)
    if counts.min(initial=1) < 1 or counts.sum() != len(edges):
        raise InputError(f"relation graphs: the nodes count {counts.sum()} edges, one or more each; {len(edges)} came")
    faults = {
        "the nodes are not in order of id, from 1": np.diff(nodes["id"].astype(np.int64), prepend=0) <= 0,
        "an edge is not its node's": edges["id"] != nodes["id"].repeat(counts),
        "an edge's relation is unknown": edges["relation"] > max(Relation),
        "an edge is not finite": ~np.isfinite(np.c_[edges["box"], edges["sigma"], edges["probability"]]),
        "an object is its own parent": edges["parent"] == edges["id"],
        "a probability is not from 0 to 1": ~(
            abs(np.r_[edges["probability"], nodes["existence"], nodes["presence"]] - 0.5) < 0.501
        ),
        "a label is not in the vocabulary": (nodes["label"] < 0) | (nodes["label"] >= len(graphs.vocabulary)),
        "a node's detection is not in the evidence": nodes["detection"] >= len(evidence),
        "their time is not finite": ~np.isfinite([graphs.stamp, graphs.start]),
    }
    for fault, found in faults.items():
        if found.any():
            raise InputError(f"relation graphs: {fault}")
    return replace(graphs, nodes=nodes, edges=edges, evidence=evidence)
