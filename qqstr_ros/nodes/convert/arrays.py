"""numpy arrays and records to messages, by field name."""

import ast
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import fields
from functools import cache, lru_cache, wraps
from typing import Any, ParamSpec, TypeVar

import numpy as np
from numpy.lib.format import descr_to_dtype, dtype_to_descr
from numpy.lib.recfunctions import repack_fields

from qqstr_ros.msg import Array
from qqstr_ros.scene.errors import InputError

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


def pack_array(name: str, array: np.ndarray) -> Any:
    message = Array(name=name, dtype=_describe(array.dtype), shape=array.shape)
    message.data.frombytes(array.tobytes())
    return message


def refusing(unpack: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """Anyone may publish on a topic, so a message whose parts do not fit together is bad input."""

    @wraps(unpack)
    def checked(*arguments: _Arguments.args, **options: _Arguments.kwargs) -> _Result:
        try:
            return unpack(*arguments, **options)
        except InputError:
            raise
        except (ValueError, TypeError, LookupError, SyntaxError, OverflowError) as error:
            raise InputError(f"a malformed {type(arguments[0]).__name__} message: {error}") from error

    return checked


def unpack_array(message: Any) -> np.ndarray:
    return np.frombuffer(message.data, _parse(message.dtype)).reshape(message.shape)


def pack_arrays(value: Any, skip: Collection[str]) -> list[Any]:
    """The arrays among a dataclass's fields."""
    found = ((field.name, getattr(value, field.name)) for field in fields(value) if field.name not in skip)
    return [pack_array(name, np.asarray(array)) for name, array in found if array is not None]


def unpack_arrays(messages: Iterable[Any]) -> dict[str, Any]:
    return {message.name: unpack_array(message) for message in messages}


def pack_records(rows: np.ndarray, kind: Any, vocabulary: Sequence[str] = ()) -> list[Any]:
    """A message for each record, with the fields that the two share."""
    messages = [kind() for _ in range(len(rows))]
    for name, form in _shared_fields(rows.dtype, kind):
        for message, value in zip(messages, rows[name].tolist(), strict=True):
            if form == "label":
                message.label = vocabulary[value]
            elif form == "xyz":
                point = getattr(message, name)
                point.x, point.y, point.z = value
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
            values = [xyz(point) for point in values]
        rows[name] = values
    return rows


def pack_details(rows: np.ndarray, kind: Any) -> Any:
    """The fields of records that their message has no place for."""
    return pack_array("", repack_fields(rows[other_fields(rows.dtype, kind)]))


def unpack_details(message: Any, rows: np.ndarray) -> None:
    details = unpack_array(message) if message.data else None
    if details is not None:
        rows[list(details.dtype.names or ())] = details


def other_fields(dtype: np.dtype, kind: Any) -> list[str]:
    known = kind.get_fields_and_field_types()
    return [name for name in dtype.names or () if name not in known]


def xyz(point: Any) -> tuple[float, float, float]:
    return point.x, point.y, point.z


@cache
def _shared_fields(dtype: np.dtype, kind: Any) -> list[tuple[str, str]]:
    forms = {"string": "label", "geometry_msgs/Point": "xyz", "geometry_msgs/Vector3": "xyz"}
    types = kind.get_fields_and_field_types()
    return [(name, forms.get(types[name], "plain")) for name in dtype.names or () if name in types]


@lru_cache(maxsize=64)
def _describe(dtype: np.dtype) -> str:
    return repr(dtype_to_descr(dtype))


@lru_cache(maxsize=64)
def _parse(description: str) -> np.dtype:
    return descr_to_dtype(ast.literal_eval(description))
