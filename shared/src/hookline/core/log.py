"""Each integration's capped error log, which `status` shows."""

from __future__ import annotations

import json
import os

from . import dirs, files
from .errors import HooklineError

_FILE_CAP = 256 * 1024
_TEXT_CAP = 4000


def path(name: str) -> str:
    return os.path.join(dirs.data_dir(name), "errors.jsonl")


def error(name: str, message: str, trace: str = "") -> None:
    """Record an error of the integration `name`, with secrets masked."""
    from .redaction import mask_known, redact

    entry = {
        "format": 1,
        "time": files.timestamp(),
        "message": redact(message)[:_TEXT_CAP],
        "trace": mask_known(trace)[-_TEXT_CAP:],
    }
    try:
        files.append_line(path(name), json.dumps(entry), _FILE_CAP)
    except OSError:
        pass  # A full or read-only disk leaves nowhere to say so.


def exception(name: str, during: str, exc: BaseException) -> str:
    """Record an exception, and return one line about it that is safe to show."""
    import traceback

    from .redaction import redact

    if isinstance(exc, HooklineError):
        summary, trace = str(exc), ""
    else:
        summary = f"{type(exc).__name__}: {exc}"
        trace = "".join(traceback.format_tb(exc.__traceback__))
    error(name, f"{during}: {summary}", trace)
    return redact(summary)[:500]


def recent(name: str, count: int) -> list[dict[str, str]]:
    entries = files.read_json_lines(path(name))[-count:]
    return [{key: entry.get(key, "") for key in ("time", "message")} for entry in entries]
