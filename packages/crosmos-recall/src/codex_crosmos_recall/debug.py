"""The debug log. It lies in the temporary folder, where other users can plant files and links."""

from __future__ import annotations

import os
import re
import stat
import sys
import tempfile

from ._hookline.core.redaction import redact
from ._hookline.memory.model import now

_CAP = 1024 * 1024
_CAUTIOUS = getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)


def path(session: str) -> str:
    name = re.sub(r"[^A-Za-z0-9_-]", "_", session)[:100]
    return os.path.join(tempfile.gettempdir(), f"crosmos-codex-{name}.log")


def write(session: str, line: str) -> None:
    try:
        with open(path(session), "a", encoding="utf-8", opener=_open_private) as file:
            if _is_ours_alone(details := os.fstat(file.fileno())):
                if details.st_size > _CAP:
                    file.truncate(0)
                file.write(f"{now()} {redact(line)}\n")
    except OSError:
        pass  # A log that cannot be written must not cost the capture.


def _open_private(name: str, flags: int) -> int:
    return os.open(name, flags | _CAUTIOUS, 0o600)


def _is_ours_alone(details: os.stat_result) -> bool:
    if sys.platform == "win32":
        return True  # There each user has a temporary folder of their own.
    is_plain = stat.S_ISREG(details.st_mode) and details.st_nlink == 1
    return is_plain and details.st_uid == os.getuid() and not details.st_mode & 0o077
