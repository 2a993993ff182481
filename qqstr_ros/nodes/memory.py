"""What a node leaves for the process that replaces it after a crash."""

import os
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np
from platformdirs import user_cache_path
from rclpy.node import Node

_LIFETIME = 120.0  # seconds; older beliefs are of another run


class Memory:
    """Named arrays in one file, written whole or not at all."""

    def __init__(self, node: Node) -> None:
        # The runtime folder, where there is one, is in RAM: a write a second would wear a robot's flash.
        folder = Path(os.environ.get("XDG_RUNTIME_DIR") or user_cache_path())
        name = quote(f"{node.context.get_domain_id()}{node.get_fully_qualified_name()}", safe="")
        self._path = folder / "qqstr_ros" / f"{name}.npz"
        self._logger = node.get_logger()

    def save(self, arrays: Mapping[str, Any]) -> None:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        draft = self._path.with_suffix(".draft.npz")
        np.savez(draft, _launcher=os.getppid(), **arrays)
        draft.replace(self._path)

    def recall(self, same_launch: bool = False) -> dict[str, np.ndarray]:
        """What was saved lately, or nothing. `same_launch` asks that one process started both."""
        try:
            if time.time() - self._path.stat().st_mtime > _LIFETIME:
                return {}
            with np.load(self._path, allow_pickle=False) as file:
                arrays = dict(file)
            return arrays if arrays.pop("_launcher") == os.getppid() or not same_launch else {}
        except (FileNotFoundError, NotADirectoryError):
            return {}
        except Exception as error:  # zipfile, zlib and numpy each have errors of their own for a cut file
            self.report_loss(error)
            return {}

    def report_loss(self, error: Exception) -> None:
        self._logger.warning(f"starting afresh, as what the last process knew cannot be read: {error}")

    def forget(self) -> None:
        with suppress(OSError):
            self._path.unlink()
