"""Where a memory lies."""

import os
from pathlib import Path
from urllib.parse import quote

from platformdirs import user_cache_path, user_data_path

NONE = "none"


def lasting_file(setting: str, namespace: str = "", live: bool = False) -> Path | None:
    """The file that the `memory` setting names. If it is empty, a live camera has one for its namespace."""
    if setting.casefold() == NONE or not (setting or live):
        return None
    return Path(setting).expanduser() if setting else user_data_path("qqstr_ros") / _file_name(namespace)


def scratch_file(name: str) -> Path:
    """For what only has to outlast a crash. The runtime folder, where there is one, is in RAM."""
    return Path(os.environ.get("XDG_RUNTIME_DIR") or user_cache_path()) / "qqstr_ros" / _file_name(name)


def _file_name(name: str) -> str:
    return f"{quote(name.strip('/'), safe='') or '%2F'}.sqlite"
