"""The rgb/, depth/ and mask/ parts of a sequence folder."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from natsort import natsorted, ns

from qqstr_ros.scene.errors import InputError
from qqstr_ros.sources.pictures import read_color, read_depth, read_mask

_READERS = {"color": read_color, "depth": read_depth, "mask": read_mask}
_SUFFIXES = (".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".webp", ".ppm", ".pgm")


class PictureFolders:
    """A picture a frame from each folder, under the name of its field in Frame."""

    def __init__(self, folders: dict[str, Path]) -> None:
        self._folders = folders
        self._names = {part: picture_names(folder) for part, folder in folders.items()}
        self._require_matching()
        part = next(iter(folders))
        self.length = len(self._names[part])
        height, width = _READERS[part](folders[part] / self._names[part][0]).shape[:2]
        self.size = (width, height)

    def __iter__(self) -> Iterator[dict[str, np.ndarray]]:
        for index in range(self.length):
            yield {part: self._read(part, index) for part in self._folders}

    def _read(self, part: str, index: int) -> np.ndarray:
        path = self._folders[part] / self._names[part][index]
        picture = _READERS[part](path)
        height, width = picture.shape[:2]
        if (width, height) != self.size:
            hint = "; depth must be aligned to colour" * (part == "depth")
            raise InputError(
                f"{path}: {width}x{height}, where the first picture is {self.size[0]}x{self.size[1]}{hint}"
            )
        return picture

    def _require_matching(self) -> None:
        """Pictures pair up by their order, so one that is missing would shift all that follow."""
        fullest = max(self._names, key=lambda part: len(self._names[part]))
        reference = {_number(name): name for name in self._names[fullest]}
        for part, names in self._names.items():
            folder = self._folders[part]
            if not names:
                raise InputError(f"{folder}: holds no pictures ({', '.join(_SUFFIXES)})")
            numbers = {_number(name) for name in names}
            absent = [name for number, name in reference.items() if number not in numbers]
            # As many pictures, counted alike, but not the same ones.
            shifted = absent and not _has_gaps(numbers | reference.keys()) and _has_gaps(numbers)
            if len(names) < len(self._names[fullest]) or shifted:
                example = absent[0] if 0 < len(absent) < len(reference) else self._names[fullest][-1]
                raise InputError(
                    f"{folder}: the picture for {self._folders[fullest].name}/{example} is missing "
                    f"({len(names)} pictures against {len(self._names[fullest])})"
                )


def picture_names(folder: Path) -> list[str]:
    """In natural order, less the hidden files that some systems leave beside pictures."""
    names = [path.name for path in folder.iterdir() if path.suffix.lower() in _SUFFIXES and path.name[0] != "."]
    stamped = all(re.fullmatch(r"\d+\.\d+\.\w+", name) for name in names)  # seconds, as in the TUM data sets
    return natsorted(names, alg=ns.IGNORECASE | (ns.FLOAT if stamped else ns.INT))


def _number(name: str) -> int:
    digits = re.findall(r"\d+", name.rsplit(".", 1)[0])
    return int(digits[-1]) if digits else -1


def _has_gaps(numbers: set[int]) -> bool:
    return max(numbers) - min(numbers) + 1 != len(numbers)
