"""Counts of what an integration has done, for `status`. They hold no text and last a week."""

from __future__ import annotations

import json
import os
import time

from . import dirs, files

TOKENS = "tokens"

_WEEK = 7 * 24 * 3600
_DAY_BYTES = 8 * 1024 * 1024


def record(name: str, occurrence: str = "", **counts: int) -> None:
    """Add to the counts of the integration `name`. Records of one `occurrence` count once."""
    now = time.time()
    entry: dict[str, object] = {"format": 1, "time": int(now), "counts": counts}
    if occurrence:
        entry["occurrence"] = files.fingerprint(occurrence)[:16]
    path = os.path.join(_folder(name), _file_of(now))
    try:
        is_new_day = not os.path.exists(path)
        files.append_line(path, json.dumps(entry), _DAY_BYTES)
        for old in _files(name) if is_new_day else ():
            if old < _file_of(now - _WEEK):
                files.remove(os.path.join(_folder(name), old))
    except OSError:
        pass  # A count is not worth failing a hook for.


def tokens_in(text: str) -> int:
    """By Codex's own estimate of four bytes each."""
    return (len(text.encode(errors="replace")) + 3) // 4


def last_week(name: str) -> dict[str, int]:
    days = dict.fromkeys(file.removesuffix(".1") for file in _files(name))
    entries = (e for day in days for e in files.read_json_lines(os.path.join(_folder(name), day)))
    since = time.time() - _WEEK
    totals: dict[str, int] = {}
    seen = set()
    for entry in entries:
        match entry:
            case {"time": int(moment), "counts": dict(counts)} if moment >= since:
                for kind, count in counts.items():
                    if "occurrence" not in entry or (entry["occurrence"], kind) not in seen:
                        seen.add((entry.get("occurrence"), kind))
                        totals[kind] = totals.get(kind, 0) + count
    return totals


def _folder(name: str) -> str:
    return os.path.join(dirs.data_dir(name), "activity")


def _files(name: str) -> list[str]:
    return sorted(os.listdir(_folder(name))) if os.path.isdir(_folder(name)) else []


def _file_of(moment: float) -> str:
    return f"{files.timestamp(moment)[:10]}.jsonl"
