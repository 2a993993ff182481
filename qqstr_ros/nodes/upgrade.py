"""Rewrites a bag of format version 1, whose messages carried named numpy arrays, in today's messages."""

import ast
from array import array
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.format import descr_to_dtype
from rosbags.highlevel import AnyReader, AnyReaderError
from rosbags.interfaces import ConnectionExtRosbag2
from rosbags.rosbag2 import ReaderError

import qqstr_ros.msg as msg
from qqstr_ros.nodes.convert.arrays import point, refusing
from qqstr_ros.nodes.convert.perceived import pack_evidence, unpack_camera
from qqstr_ros.nodes.convert.pictures import pack_frame
from qqstr_ros.nodes.recorder import message_types, new_bag
from qqstr_ros.scene.detections import Detections
from qqstr_ros.scene.errors import InputError
from qqstr_ros.scene.frame import Frame

_OURS = "qqstr_ros/msg/"
_RENAMED = {"new": "is_new"}


def upgrade(source: Path, target: Path) -> int:
    """Other topics are copied as they are. Gives the number of messages."""
    if target.exists():
        raise InputError(f"{target}: it exists already; name a new folder")
    if not source.exists():
        raise InputError(f"{source}: no such file or folder")
    types, count = message_types(), 0
    try:
        with AnyReader([source], default_typestore=types) as reader, new_bag(target, [source]) as writer:
            outputs = {each.id: _connect(writer, each, reader, types) for each in reader.connections}
            for connection, stamp, data in reader.messages():
                if connection.msgtype.startswith(_OURS):
                    new = getattr(msg, connection.msgtype.removeprefix(_OURS))()
                    new = _carried(reader.deserialize(data, connection.msgtype), new)
                    data = types.serialize_cdr(_plain(new, types), connection.msgtype)
                writer.write(outputs[connection.id], stamp, data)
                count += 1
    except (AnyReaderError, ReaderError) as error:
        raise InputError(f"{source}: not a ROS 2 bag that can be read: {error}") from error
    return count


def _connect(writer: Any, connection: Any, reader: AnyReader, types: Any) -> Any:
    if not isinstance(connection.ext, ConnectionExtRosbag2):
        raise AnyReaderError("it is of ROS 1")
    known = (
        types
        if connection.msgtype.startswith(_OURS) or connection.msgtype not in reader.typestore.types
        else reader.typestore
    )
    offers = connection.ext.offered_qos_profiles
    return writer.add_connection(connection.topic, connection.msgtype, typestore=known, offered_qos_profiles=offers)


@refusing
def _carried(old: Any, new: Any) -> Any:
    """Fill in a message, field by field, from one that rosbags has read."""
    for name, form in new.get_fields_and_field_types().items():
        if (value := getattr(old, name, None)) is None:
            continue
        if hasattr(value, "__msgtype__"):
            value = _carried(value, getattr(new, name))
        elif isinstance(value, list) and value and hasattr(value[0], "__msgtype__"):
            package, _, kind = value[0].__msgtype__.split("/")
            value = [_carried(each, getattr(import_module(f"{package}.msg"), kind)()) for each in value]
        elif isinstance(value, np.ndarray):
            value = value.tobytes() if form == "sequence<uint8>" else value.tolist()
        setattr(new, name, array("B", value) if isinstance(value, bytes) else value)
    if arrays := {each.name: _array(each) for each in getattr(old, "arrays", ())}:
        _take_arrays(new, arrays)
    for rows in ("node", "edge") if hasattr(old, "node_details") else ():
        _take_details(getattr(new, f"{rows}s"), _array(getattr(old, f"{rows}_details")))
    if isinstance(new, msg.Tracks | msg.RelationGraphs):
        new.evidence.patches, new.evidence.depth, new.evidence.backdrop = [], [], []
    return new


def _plain(value: Any, types: Any) -> Any:
    """As rosbags writes it. rclpy's serializer leaves bytes at the end that some readers refuse."""
    if hasattr(value, "get_fields_and_field_types"):
        kind, fields = (
            f"{type(value).__module__.split('.')[0]}/msg/{type(value).__name__}",
            value.get_fields_and_field_types(),
        )
        parts = {name: _plain(getattr(value, name), types) for name in fields}
        return types.types[kind](
            **parts
            | {name: np.array(parts[name], bool) for name, form in fields.items() if form == "sequence<boolean>"}
        )
    if isinstance(value, list):
        return [_plain(each, types) for each in value]
    return np.asarray(value) if isinstance(value, array) else value


def _take_arrays(new: Any, arrays: dict[str, Any]) -> None:
    if isinstance(new, msg.Frame):
        packed = pack_frame(Frame(0, 0.0, unpack_camera(new.camera), **arrays))
    else:
        packed = pack_evidence(Detections(np.empty((0, 4)), **arrays))
    for name in arrays:
        setattr(new, name, getattr(packed, name))


def _take_details(messages: list[Any], details: np.ndarray) -> None:
    for name in details.dtype.names or ():
        field = _RENAMED.get(name, name)
        for message, value in zip(messages, details[name].tolist(), strict=True):
            is_vector = hasattr(blank := getattr(message, field), "x")
            setattr(message, field, point(value, type(blank)) if is_vector else value)


def _array(message: Any) -> np.ndarray:
    kind = descr_to_dtype(ast.literal_eval(message.dtype))
    return np.frombuffer(message.data.tobytes(), kind).reshape(message.shape)
