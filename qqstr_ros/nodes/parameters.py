"""A node's ROS parameters, from the declaration of its group."""

from typing import Any, Generic, TypeVar

from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor, SetParametersResult
from rclpy.node import Node

from qqstr_ros.scene.errors import InputError
from qqstr_ros.scene.parameters import Parameters
from qqstr_ros.scene.parameters.file import names_of, validate
from qqstr_ros.scene.parameters.group import Group

GroupT = TypeVar("GroupT", bound=Group)

_ROS_OWN = ("use_sim_time", "qos_overrides", "start_type_description_service")


class NodeParameters(Generic[GroupT]):
    """Declares each field with its description and range, and refuses a bad value by name.

    A bad value from the launch does not end the process: it fails `configure` until it has been set again.
    The node must have been made with `automatically_declare_parameters_from_overrides`.
    """

    def __init__(self, node: Node, group: str, defaults: GroupT) -> None:
        self._node, self._group = node, group
        self._refused: dict[str, str] = {}
        given = {name: node.get_parameter(name).value for name in node.get_parameters_by_prefix("")}
        values = defaults.model_dump(mode="json")
        for name, value in given.items():
            if self._is_mine(name):
                try:
                    values[name] = self._check({name: value}).model_dump(mode="json")[name]
                except InputError as error:
                    self._refused[name] = str(error)
                node.undeclare_parameter(name)
        for name, schema in defaults.model_json_schema()["properties"].items():
            node.declare_parameter(name, values[name], _descriptor(schema), ignore_override=True)
        node.add_on_set_parameters_callback(self._on_set)

    def read(self) -> GroupT:
        if self._refused:
            raise InputError("; ".join(self._refused.values()))
        return self._check({name: self._node.get_parameter(name).value for name in names_of(self._group)})

    def _is_mine(self, name: str) -> bool:
        # A wildcard in a parameters file hands every node the others' settings too. What no node has is misspelt.
        others = {known for group in Parameters.model_fields for known in names_of(group)}
        return name in names_of(self._group) or not (name in others or name.split(".")[0] in _ROS_OWN)

    def _check(self, values: dict[str, Any]) -> Any:
        return getattr(validate({self._group: values}, "parameters"), self._group)

    def _on_set(self, parameters: list[Any]) -> Any:
        values = {each.name: each.value for each in parameters if each.name in names_of(self._group)}
        try:
            self._check(values)
        except InputError as error:
            return SetParametersResult(successful=False, reason=str(error))
        for name in values:
            self._refused.pop(name, None)
        return SetParametersResult(successful=True, reason="it takes effect at the next configure" if values else "")


def _descriptor(schema: dict[str, Any]) -> Any:
    descriptor = ParameterDescriptor(
        description=schema["description"],
        dynamic_typing=schema["type"] == "array",  # ROS cannot tell the type of an empty list
        additional_constraints=" | ".join(schema.get("enum", ())) or schema.get("pattern", ""),
    )
    low, high = (schema.get(bound, schema.get(f"exclusive{bound.title()}")) for bound in ("minimum", "maximum"))
    if low is not None and high is not None:
        if schema["type"] == "integer":
            descriptor.integer_range = [IntegerRange(from_value=low, to_value=high)]
        else:
            descriptor.floating_point_range = [FloatingPointRange(from_value=float(low), to_value=float(high))]
    return descriptor
