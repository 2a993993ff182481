"""The decorators for numba kernels, and the cache of their machine code."""

import hashlib
import logging
import os
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias, TypeVar, cast

import numba
from numba.core import event
from numba.core.caching import FunctionCache
from numba.extending import register_jitable
from platformdirs import user_cache_path

# One element of a structured array. Kernels read and write its fields as attributes.
Record: TypeAlias = Any

_LOG = logging.getLogger(__name__)
_CONFIG: Any = numba.config  # its settings are made at import, so mypy cannot see them
_ROOT = Path(__file__).parents[2]
_IMPORT = re.compile(r"^from (qqstr_ros[\w.]*) import (\([^)]*|.*)", re.MULTILINE)
_Function = TypeVar("_Function", bound=Callable[..., Any])


class _KernelCache(FunctionCache):
    """A cache that cannot be read or written costs a compilation, and nothing more."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # unpickling a cut file fails in many ways
            _say_once("the cache of compiled kernels is damaged; compiling them anew")
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        try:
            super().save_overload(signature, compiled)
        except Exception as error:
            _say_once(f"compiled kernels cannot be kept for the next start: {getattr(error, 'strerror', 'damaged')}")


class _Progress(event.Listener):
    """On a terminal, counts the functions of a compilation that takes a while."""

    def __init__(self) -> None:
        self._depth = 0
        self._bar: Any = None

    def on_start(self, event: Any) -> None:
        if not self._depth and event.data["dispatcher"].py_func.__module__.startswith("qqstr_ros"):
            from tqdm import tqdm

            text = "compiling, once for this install: {n} functions in {elapsed}"
            self._bar = tqdm(bar_format=text, delay=1, leave=False, disable=None)
        self._depth += 1

    def on_end(self, event: Any) -> None:
        self._depth -= 1
        if self._bar is not None:
            self._bar.update()
            if not self._depth:
                self._bar.close()
                self._bar = None


event.register("numba:compile", _Progress())


def kernel(function: _Function) -> _Function:
    """Compile on first call, and keep the machine code until a source that it may be made from changes."""
    compiled = numba.njit(error_model="numpy", nogil=True)(function)
    if folder := _cache_folder(function.__module__):
        default, _CONFIG.CACHE_DIR = _CONFIG.CACHE_DIR, folder
        try:
            cast(Any, compiled)._cache = _KernelCache(function)
        finally:
            _CONFIG.CACHE_DIR = default
    return cast(_Function, compiled)


def unchecked(function: _Function, *arguments: Any) -> _Function:
    """A kernel for arguments of exactly these types and layouts, which are not looked at again on each call."""
    return cast(_Function, cast(Any, function).compile(tuple(map(numba.typeof, arguments))))


def piece(function: _Function) -> _Function:
    """A part of a kernel: compiled into its callers. It may allocate nothing, and so counts no references."""
    return cast(_Function, register_jitable(error_model="numpy", _nrt=False, no_cfunc_wrapper=True)(function))


def sources_of(module: str) -> dict[str, str]:
    """The text of a module of this package, and of all those that it imports, directly or not."""
    sources, waiting = {}, [module]
    while waiting:
        name = waiting.pop()
        if name not in sources and (text := _source(name)):
            sources[name] = text
            for parent, names in _IMPORT.findall(text):
                waiting += [parent, *(f"{parent}.{child}" for child in re.findall(r"\b[a-z_]+\b", names))]
    return sources


@cache
def _source(module: str) -> str:
    path = _ROOT / f"{module.replace('.', '/')}.py"
    return path.read_text("utf-8") if path.is_file() else ""


@cache
def _cache_folder(module: str) -> str:
    """Empty if it cannot be written. numba checks only a kernel's own file, and would keep a stale callee."""
    digest = hashlib.sha256(repr((sorted(sources_of(module).items()), _CONFIG.BOUNDSCHECK)).encode()).hexdigest()
    root = Path(_CONFIG.CACHE_DIR or user_cache_path("qqstr_ros"))
    with suppress(OSError):
        (folder := root / digest[:16]).mkdir(parents=True, exist_ok=True)
        if os.access(folder, os.W_OK):
            return str(folder)
    _say_once(
        f"{root} cannot be written, so every start compiles the kernels; set NUMBA_CACHE_DIR to a folder that can"
    )
    return ""


@cache
def _say_once(line: str) -> None:
    _LOG.warning("%s", line)
