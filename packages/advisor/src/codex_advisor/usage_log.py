"""The usage log: one line for every attempt, with its tokens and time but none of its text."""

from __future__ import annotations

import json
import os
from datetime import UTC, datetime
from typing import Any

from ._hookline.core import dirs, files
from .names import NAME

VERSION = 1
_CAP_BYTES = 2_000_000


def path() -> str:
    return os.path.join(dirs.data_dir(NAME), "usage.jsonl")


def record(**fields: object) -> None:
    entry = {"version": VERSION, "time": datetime.now(UTC).isoformat(timespec="seconds"), **fields}
    files.append_line(path(), json.dumps(entry, ensure_ascii=False), _CAP_BYTES)


def entries() -> list[dict[str, Any]]:
    return files.read_json_lines(path())
