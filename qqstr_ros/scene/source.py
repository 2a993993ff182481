"""Where frames come from."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from typing_extensions import Self

from qqstr_ros.scene.frame import Frame

DEFAULT_FPS = 30.0


def name_of(path: Path) -> str:
    """What a recording is called: a folder's whole name, or a file's less its suffix."""
    path = path.resolve() if path.name in ("", "..") else path
    return path.name if path.is_dir() else path.stem


class Source(ABC):
    """Frames in order, numbered from 1. A recording starts again each time it is iterated."""

    def __init__(self, name: str, fps: float = DEFAULT_FPS, length: int | None = None) -> None:
        self.name = name
        self.fps = fps  # nominal: a frame's own time is what counts
        self.length = length  # frames, where that is known ahead
        self.dropped: Counter[str] = Counter()  # by reason, in the latest pass

    @abstractmethod
    def __iter__(self) -> Iterator[Frame]: ...

    def is_pictures_only(self) -> bool:
        """Whether its frames have colour, and no masks or boxes. A live source answers without waiting for one."""
        first = next(iter(self), None)
        return first is not None and first.mask is first.detections is None and first.color is not None

    def close(self) -> None:  # noqa: B027  (most sources hold nothing between passes)
        """Release what is held. Called from another thread, it ends the iteration of a live source."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()
