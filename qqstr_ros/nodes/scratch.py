"""A memory that only has to outlast a crash: what a node leaves for the process that replaces it."""

import os
import time
from collections.abc import Mapping
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import numpy as np
from rclpy.node import Node

from qqstr_ros.memory.files import scratch_file
from qqstr_ros.memory.store import Store
from qqstr_ros.scene.errors import InputError

_LIFETIME = 120.0  # seconds; older beliefs are of another run
_LEASE = "lease"


class Scratch:
    """A node's own file, or with `owner` that of another node of its graph."""

    def __init__(self, node: Node, owner: str = "") -> None:
        name = f"{node.context.get_domain_id()}{node.get_namespace()}/{owner or node.get_name()}"
        self.path, self._logger = scratch_file(name), node.get_logger()
        self._store: Store | None = None

    def is_fresh(self) -> bool:
        """Whether a process of this launch wrote it lately."""
        with suppress(InputError, OSError, KeyError), closing(Store(self.path, create=False)) as store:
            launcher, moment = store.notes(_LEASE)["holder"].tolist()
            return bool(launcher == os.getppid() and abs(time.time() - moment) < _LIFETIME)
        return False

    def open(self) -> Store:
        """Empty, unless it is fresh."""
        if self._store is None:
            if not self.is_fresh():
                self.forget()
            self._store = Store(self.path)
            self.renew()
        return self._store

    def renew(self) -> None:
        if self._store:
            self._store.put_notes(_LEASE, {"holder": [os.getppid(), time.time()]})

    def recall(self) -> dict[str, np.ndarray]:
        try:
            return self.open().notes("")
        except (InputError, OSError) as error:
            self._logger.warning(f"a restart would lose what is known: {error}")
            return {}

    def save(self, arrays: Mapping[str, Any]) -> None:
        if self._store:
            self._store.put_notes("", arrays)
            self.renew()

    def close(self) -> None:
        store, self._store = self._store, None
        with suppress(OSError):  # the store has said so
            if store:
                store.close()

    def forget(self) -> None:
        self.close()
        for suffix in ("", "-wal", "-shm"):
            with suppress(OSError):
                Path(f"{self.path}{suffix}").unlink()
