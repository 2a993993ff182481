"""Who can reach the graph. For the launch file, so it needs neither ROS nor the stages' libraries."""

from collections.abc import Collection, Mapping
from pathlib import Path

from qqstr_ros.nodes.graph import EXECUTABLES

RANGE = "ROS_AUTOMATIC_DISCOVERY_RANGE"
_FAST_DDS = ("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE", "FASTDDS_BUILTIN_TRANSPORTS")
_PEERS = ("ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER", "CYCLONEDDS_URI")


def local_only(environment: Mapping[str, str]) -> dict[str, str]:
    """Humble knows no discovery range. It has another switch, which later releases warn of."""
    return {RANGE: "LOCALHOST"} | ({"ROS_LOCALHOST_ONLY": "1"} if environment.get("ROS_DISTRO") == "humble" else {})


def own_profile(environment: Mapping[str, str]) -> str:
    """The name of the user's own Fast DDS setting, if there is one."""
    files = (name for name in ("DEFAULT_FASTRTPS_PROFILES.xml", "DEFAULT_FASTDDS_PROFILES.xml") if Path(name).exists())
    return next(filter(environment.get, _FAST_DDS), next(files, ""))


def choose_network(wanted: str, nodes: Collection[str], environment: Mapping[str, str]) -> tuple[dict[str, str], str]:
    """The nodes' environment, and a line that says what is in force. ROS itself sets SUBNET: that is no choice."""
    if wanted not in ("", "local", "subnet"):
        raise ValueError(f"network: there is no {wanted}; choose local or subnet")
    if wanted == "subnet":
        return {
            RANGE: "SUBNET"
        }, "network: subnet. Anyone on it can watch and steer the graph; network:=local ends that"
    theirs = next(filter(environment.get, _PEERS), own_profile(environment))
    why = f"{theirs} is set" if theirs else "nodes splits the graph" if set(EXECUTABLES) - set(nodes) else ""
    if wanted == "local" or not why:
        unset = dict.fromkeys(filter(environment.get, _PEERS[:2]), "")
        local = local_only(environment)
        shells = ". Your shells need ROS_LOCALHOST_ONLY=1 too" * (len(local) > 1)
        return local | unset, f"network: local. Only this machine can reach the graph; network:=subnet opens it{shells}"
    reach = environment.get(RANGE, "SUBNET").lower()
    return {}, f"network: as your environment has it ({reach}), since {why}; network:=local keeps it on this machine"


def hint(environment: Mapping[str, str]) -> str:
    """To follow a complaint that an input is silent."""
    is_local = environment.get(RANGE) == "LOCALHOST" and not environment.get("ROS_STATIC_PEERS")
    return "; if it comes from another machine, launch with network:=subnet" * is_local
