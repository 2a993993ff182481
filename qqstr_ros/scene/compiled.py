"""The decorators for numba kernels."""

import hashlib
import inspect
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias, TypeVar, cast

import numba
from numba.extending import register_jitable
from platformdirs import user_cache_path

# One element of a structured array. Kernels read and write its fields as attributes.
Record: TypeAlias = Any

_CONFIG: Any = numba.config  # its settings are made at import, so mypy cannot see them
_Function = TypeVar("_Function", bound=Callable[..., Any])


@cache
def _cache_folder(folder: Path) -> str:
    # numba checks only a kernel's own file, so it would keep a stale copy of a callee from another one.
    sources = [*sorted(folder.glob("*.py")), Path(__file__).with_name("boxes.py")]
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:16]
    return str(Path(_CONFIG.CACHE_DIR or user_cache_path("qqstr_ros")) / digest)


def kernel(function: _Function) -> _Function:
    """Compile on first call, and keep the machine code until a source in the function's folder changes."""
    default = _CONFIG.CACHE_DIR
    _CONFIG.CACHE_DIR = _cache_folder(Path(inspect.getfile(function)).parent)
    try:
        return cast(_Function, numba.njit(cache=True, error_model="numpy", nogil=True)(function))
    finally:
        _CONFIG.CACHE_DIR = default


def unchecked(function: _Function, *arguments: Any) -> _Function:
    """A kernel for arguments of exactly these types and layouts, which are not looked at again on each call."""
    return cast(_Function, cast(Any, function).compile(tuple(map(numba.typeof, arguments))))


def piece(function: _Function) -> _Function:
    """A part of a kernel: compiled into its callers. It may allocate nothing, and so counts no references."""
    return cast(_Function, register_jitable(error_model="numpy", _nrt=False)(function))
