"""Settings from a ROS parameters file, the same one that the launch file takes."""

from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from qqstr_ros.scene.errors import InputError
from qqstr_ros.scene.parameters import Parameters
from qqstr_ros.scene.text import read_yaml, suggest

_SECTION = "ros__parameters"
# What such a file may hold that only a running graph reads.
_ROS_NODES = ("lifecycle_manager", "rviz", "rviz2")
_ROS_SETTINGS = ("use_sim_time", "qos_overrides", "start_type_description_service")
_MAX_NAMESPACES = 4

Settings = dict[str, dict[str, Any]]  # by node, then by name


def load_parameters(path: Path | str) -> Parameters:
    return validate(_read_settings(Path(path)), path)


def validate(settings: Settings, origin: object) -> Parameters:
    """Parameters from plain values, or an error that names the origin, the setting and the cause."""
    try:
        return Parameters.model_validate(settings)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(str(part) for part in first["loc"])
        if first["type"] == "extra_forbidden":
            node, name = map(str, first["loc"])
            homes = [other for other in Parameters.model_fields if name in names_of(other)]
            hint = f"it belongs under {' or '.join(homes)}" if homes else suggest(name, names_of(node))
            raise InputError(f"{origin}: {place} is not a setting; {hint}") from error
        value = f" is {first['input']!r:.60}" if isinstance(first["input"], str | int | float | None) else ""
        raise InputError(f"{origin}: {place}{value}: {first['msg']}") from error


def names_of(node: str) -> list[str]:
    """The settings that a node has."""
    group: Any = Parameters.model_fields[node].annotation
    return list(group.model_fields)


def _read_settings(path: Path) -> Settings:
    settings: Settings = {node: {} for node in Parameters.model_fields}
    for pattern, values in _sections(read_yaml(path), "", path):
        nodes = [node for node in settings if fnmatchcase(node, pattern)]
        if not nodes and pattern not in _ROS_NODES:
            raise InputError(f"{path}: '{pattern}' is not a node; {suggest(pattern, [*settings, _SECTION])}")
        for name, value in values.items():
            if value is None or str(name).split(".")[0] in _ROS_SETTINGS:
                continue
            takers = [node for node in nodes if len(nodes) == 1 or name in names_of(node)]
            if nodes and not takers:
                known = (known for node in nodes for known in names_of(node))
                raise InputError(f"{path}: {name} is not a setting; {suggest(str(name), known)}")
            for node in takers:
                settings[node][name] = value
    return settings


def _sections(tree: Mapping[Any, Any], prefix: str, path: Path, depth: int = 0) -> Iterator[tuple[str, Mapping]]:
    """Each node's name or wildcard with its values, below any namespace. `ros__parameters` may be left out."""
    for key, value in tree.items():
        name = str(key).rstrip("/").rsplit("/", 1)[-1]
        if not isinstance(value, Mapping | None) or depth > _MAX_NAMESPACES:
            place = f"{prefix}: {key}" if prefix else key
            raise InputError(
                f"{path}: '{place}' is in no node's section; write 'NODE: {{{_SECTION}: {{NAME: VALUE}}}}'"
            )
        if not value:
            continue
        if name == _SECTION:
            yield prefix, value
        elif any(isinstance(inner, Mapping) or inner_key == _SECTION for inner_key, inner in value.items()):
            yield from _sections(value, name, path, depth + 1)
        else:
            yield name, value
