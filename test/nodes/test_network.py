import pytest

from qqstr_ros.nodes.graph import EXECUTABLES
from qqstr_ros.nodes.network import RANGE, choose_network, hint


@pytest.mark.parametrize(
    ("wanted", "nodes", "environment", "reach", "reason"),
    [
        ("", EXECUTABLES, {}, "LOCALHOST", "network:=subnet opens it"),
        ("", EXECUTABLES, {RANGE: "SUBNET"}, "LOCALHOST", "network: local"),
        ("", ["detector"], {}, None, "nodes splits the graph"),
        ("", EXECUTABLES, {"ROS_STATIC_PEERS": "192.0.2.2"}, None, "ROS_STATIC_PEERS is set"),
        ("", EXECUTABLES, {"ROS_DISCOVERY_SERVER": "192.0.2.2"}, None, "ROS_DISCOVERY_SERVER is set"),
        ("", EXECUTABLES, {"FASTRTPS_DEFAULT_PROFILES_FILE": "own.xml"}, None, "PROFILES_FILE is set"),
        ("local", ["detector"], {}, "LOCALHOST", "network: local"),
        ("subnet", EXECUTABLES, {RANGE: "LOCALHOST"}, "SUBNET", "network:=local ends that"),
    ],
)
def test_the_graph_is_local_unless_the_user_says_otherwise(wanted, nodes, environment, reach, reason):
    chosen, said = choose_network(wanted, nodes, environment)
    assert chosen.get(RANGE) == reach
    assert reason in said


def test_asking_for_local_drops_static_peers_and_an_unknown_word_is_refused():
    assert choose_network("local", EXECUTABLES, {"ROS_STATIC_PEERS": "192.0.2.2"})[0]["ROS_STATIC_PEERS"] == ""
    with pytest.raises(ValueError, match="choose local or subnet"):
        choose_network("lan", EXECUTABLES, {})


def test_a_silent_input_names_the_network_only_where_that_may_be_the_cause():
    assert "network:=subnet" in hint({RANGE: "LOCALHOST"})
    assert hint({RANGE: "SUBNET"}) == ""


def test_humble_is_kept_local_by_its_own_switch():
    assert choose_network("", EXECUTABLES, {"ROS_DISTRO": "humble"})[0]["ROS_LOCALHOST_ONLY"] == "1"
    assert "ROS_LOCALHOST_ONLY" not in choose_network("", EXECUTABLES, {"ROS_DISTRO": "jazzy"})[0]
