"""Records that kernels share: a class with annotations is declared once, for numpy, numba and mypy alike."""

from collections.abc import Iterator
from functools import cache
from typing import Annotated, Any, Protocol, TypeAlias, TypeVar, get_type_hints, overload

import numpy as np

_Record = TypeVar("_Record")
_SCALARS = {int: "i4", float: "f8", bool: "?"}

# Other fields are annotated likewise, with numpy's format.
Byte: TypeAlias = Annotated[int, "u1"]
Vector2: TypeAlias = Annotated[np.ndarray, "2f8"]
Vector3: TypeAlias = Annotated[np.ndarray, "3f8"]
Vector4: TypeAlias = Annotated[np.ndarray, "4f8"]


class Rows(Protocol[_Record]):
    """A structured array, as a kernel sees it."""

    @overload
    def __getitem__(self, index: int) -> _Record: ...
    @overload
    def __getitem__(self, index: slice) -> "Rows[_Record]": ...
    def __setitem__(self, index: int, record: _Record) -> None: ...
    def __iter__(self) -> Iterator[_Record]: ...
    def __len__(self) -> int: ...


@cache
def dtype_of(record: type) -> np.dtype[Any]:
    """With the fields of its base classes first."""
    hints = get_type_hints(record, include_extras=True).items()
    return np.dtype([(name, _SCALARS.get(hint) or np.dtype(hint.__metadata__[0])) for name, hint in hints], align=True)
