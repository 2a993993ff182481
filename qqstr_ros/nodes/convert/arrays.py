"""numpy arrays and records to messages, by field name."""

from array import array
from collections.abc import Callable, Sequence
from functools import cache, wraps
from typing import Any, ParamSpec, TypeVar

import numpy as np
from geometry_msgs.msg import Point
from sensor_msgs.msg import Image

from qqstr_ros.scene.errors import InputError

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")
_ENCODINGS = {"bgr8": ("u1", 3), "mono8": ("u1", 1), "16UC1": ("u2", 1), "32SC1": ("i4", 1), "32FC1": ("f4", 1)}
_NAMES = {(np.dtype(kind), channels): name for name, (kind, channels) in _ENCODINGS.items()}


def refusing(unpack: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """Anyone may publish on a topic, so a message whose parts do not fit together is bad input."""

    @wraps(unpack)
    def checked(*arguments: _Arguments.args, **options: _Arguments.kwargs) -> _Result:
        try:
            return unpack(*arguments, **options)
        except InputError:
            raise
        except (ValueError, TypeError, LookupError, OverflowError) as error:
            raise InputError(f"a malformed {type(arguments[0]).__name__} message: {error}") from error

    return checked


def flat(values: Any, code: str) -> "array[Any]":
    """A message's list of numbers, of the C type with this code. Empty for None."""
    return array(code, b"" if values is None else np.asarray(values, code).tobytes())


def shaped(numbers: Any, shape: tuple[int, ...]) -> Any:
    return np.asarray(numbers).reshape(shape)[()] if len(numbers) else None


def point(values: Any, kind: Any = Point) -> Any:
    x, y, z = map(float, values)
    return kind(x=x, y=y, z=z)


def pack_points(points: np.ndarray | None, kind: Any = Point) -> list[Any]:
    return [] if points is None else [point(each, kind) for each in np.reshape(points, (-1, 3)).tolist()]


def unpack_points(messages: Sequence[Any]) -> np.ndarray | None:
    return np.array([xyz(each) for each in messages]) if messages else None


def pack_image(picture: np.ndarray) -> Any:
    height, width, channels = np.atleast_3d(picture).shape
    encoding = _NAMES[picture.dtype, channels]
    message = Image(height=height, width=width, encoding=encoding, step=width * channels * picture.itemsize)
    message.data.frombytes(np.ascontiguousarray(picture).data.cast("B"))
    return message


def unpack_image(message: Any) -> np.ndarray:
    kind, channels = _ENCODINGS[message.encoding]
    picture = np.frombuffer(message.data, kind).reshape(message.height, message.width, channels)
    return picture if channels > 1 else picture[..., 0]


def pack_columns(rows: np.ndarray | None, kind: Any) -> list[Any]:
    """No message for None; else one, with a list for each field of the records."""
    if rows is None:
        return []
    message = kind()
    for name in rows.dtype.names or ():
        column = rows[name]
        setattr(message, name, column.tolist() if column.dtype == bool else flat(column, column.dtype.char))
    return [message]


def unpack_columns(messages: Sequence[Any], dtype: np.dtype, count: int) -> np.ndarray | None:
    if not messages:
        return None
    rows = np.zeros(count, dtype)
    for name in dtype.names or ():
        rows[name] = np.asarray(getattr(messages[0], name)).reshape(count, *dtype[name].shape)
    return rows


def pack_records(rows: np.ndarray, kind: Any, vocabulary: Sequence[str] = ()) -> list[Any]:
    """A message for each record, with the fields that the two share."""
    messages = [kind() for _ in range(len(rows))]
    for name, form in _shared_fields(rows.dtype, kind):
        for message, value in zip(messages, rows[name].tolist(), strict=True):
            if form == "label":
                message.label = vocabulary[value]
            elif form == "xyz":
                vector = getattr(message, name)
                vector.x, vector.y, vector.z = value
            elif form == "xyzw":
                turn = getattr(message, name)
                turn.x, turn.y, turn.z, turn.w = value
            else:
                setattr(message, name, value)
    return messages


def unpack_records(messages: Sequence[Any], kind: Any, dtype: np.dtype, vocabulary: Sequence[str] = ()) -> np.ndarray:
    rows = np.zeros(len(messages), dtype)
    for name, form in _shared_fields(dtype, kind) if messages else ():
        values = [getattr(message, name) for message in messages]
        if form == "label":
            index = {label: place for place, label in enumerate(vocabulary)}
            values = [index[label] for label in values]
        elif form == "xyz":
            values = [xyz(each) for each in values]
        elif form == "xyzw":
            values = [(*xyz(each), each.w) for each in values]
        rows[name] = values
    return rows


def xyz(vector: Any) -> tuple[float, float, float]:
    return vector.x, vector.y, vector.z


@cache
def _shared_fields(dtype: np.dtype, kind: Any) -> list[tuple[str, str]]:
    forms = {
        "string": "label",
        "geometry_msgs/Point": "xyz",
        "geometry_msgs/Vector3": "xyz",
        "geometry_msgs/Quaternion": "xyzw",
    }
    types = kind.get_fields_and_field_types()
    return [(name, forms.get(types[name], "plain")) for name in dtype.names or () if name in types]
