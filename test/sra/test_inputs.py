from dataclasses import replace

import numpy as np
import pytest

from qqstr_ros import Detections, InputError, Tracker

BOXES = np.array([[100.0, 100, 40, 40], [300, 100, 40, 40]])


def graphs_and_analyst():
    tracker = Tracker((640, 480))
    return tracker.reasoner.update(Detections(BOXES), 0.0), tracker.analyst


@pytest.mark.parametrize(
    ("field", "value"), [("edges", 10**8), ("edges", 0), ("edges", -1), ("label", 99), ("detection", 2), ("id", 7)]
)
def test_a_count_or_index_out_of_range_is_refused(field, value):
    graphs, analyst = graphs_and_analyst()
    graphs.nodes[field][0] = value
    with pytest.raises(InputError, match="relation graphs"):
        analyst.update(graphs)


def test_a_missing_edge_is_refused_and_the_analyst_lives():
    graphs, analyst = graphs_and_analyst()
    with pytest.raises(InputError, match=r"count 2 edges.* 1 came"):
        analyst.update(replace(graphs, edges=graphs.edges[:1]))
    assert analyst.update(graphs).boxes.tolist() == BOXES.tolist()


def test_strided_arrays_are_read_rightly():
    graphs, analyst = graphs_and_analyst()
    strided = replace(graphs, nodes=graphs.nodes.repeat(2)[::2], edges=graphs.edges.repeat(3)[::3])
    assert analyst.update(strided).boxes.tolist() == BOXES.tolist()
