"""Text files as people save them, and errors that say where they are wrong."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TextIO

import chardet
import yaml

from qqstr_ros.scene.errors import InputError
from qqstr_ros.scene.limits import MAX_SETTINGS_BYTES

_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "cp1252")
_SAMPLE_BYTES = 1 << 22


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    try:
        with path.open("rb") as file:
            found = chardet.detect(file.read(_SAMPLE_BYTES), max_bytes=_SAMPLE_BYTES, include_encodings=_ENCODINGS)
        with path.open(encoding="utf-8" if found["encoding"] == "ascii" else found["encoding"]) as text:
            yield text
    except UnicodeError as error:
        raise InputError(f"{path}: cannot be read as text; save it as UTF-8") from error
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise InputError(f"{path}: {error.strerror}") from error


def read_text(path: Path, limit: int = MAX_SETTINGS_BYTES) -> str:
    with open_text(path) as file:
        if path.stat().st_size > limit:
            raise InputError(f"{path}: larger than the limit of {limit >> 20} MB for such a file")
        return file.read()


class _StrictLoader(yaml.SafeLoader):
    """Leaves values as text, so that the serial 012345 is not octal, and refuses a key that is given twice."""

    yaml_implicit_resolvers = {  # noqa: RUF012  (PyYAML's own class attribute)
        start: [(tag, pattern) for tag, pattern in resolvers if tag.endswith((":null", ":merge"))]
        for start, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(problem=f"'{key.value}' is given twice", problem_mark=key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


def read_yaml(path: Path) -> dict[Any, Any]:
    try:
        content = yaml.load(read_text(path), _StrictLoader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InputError(f"{path}{line}: {error.problem}") from error
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{path}: not a YAML file") from error
    if not isinstance(content, dict | None):
        raise InputError(f"{path}: expected 'name: value' lines")
    return content or {}


def suggest(word: str, choices: Iterable[str]) -> str:
    """The end of a message about a name that is not among the choices."""
    names = list(choices)
    close = get_close_matches(word.lower(), names, n=1)
    return f"did you mean '{close[0]}'?" if close else f"choose from {', '.join(names)}"
