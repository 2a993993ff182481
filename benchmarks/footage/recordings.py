"""The recordings, their labels and their scorer, which lie outside this repository."""

import json
import os
import sys
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

KIT = Path(__file__).parents[3] / "shared" / "real"
DATA = Path(os.environ.get("REAL_FOOTAGE", KIT / "data"))


def why_absent() -> str:
    if not KIT.is_dir():
        return f"there is no {KIT}"
    return "" if (DATA / "clips").is_dir() else f"no recordings in {DATA}; build them, and name them in REAL_FOOTAGE"


def entries(part: str) -> list[dict[str, Any]]:
    return json.loads((KIT / "manifest.json").read_text())[part]


def path_of(part: str, entry: dict[str, Any]) -> Path:
    return scorer()["place"](DATA, part, entry)


@cache
def scorer() -> dict[str, Any]:
    sys.path.append(str(KIT))
    return vars(import_module("score"))
