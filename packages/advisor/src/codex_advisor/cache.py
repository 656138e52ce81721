"""Recent results, so that asking the same thing again costs nothing."""

from __future__ import annotations

import contextlib
import hashlib
from pathlib import Path

from ._hookline.core import dirs, files
from .names import NAME

_KEPT = 100


class CachedAdvice:
    """The place for the advice on one state of affairs, which `facts` describe in full."""

    def __init__(self, *facts: object) -> None:
        self._folder = Path(dirs.cache_dir(NAME), "advice-v1")
        self._file = self._folder / hashlib.sha256(ascii(facts).encode()).hexdigest()

    def load(self) -> str | None:
        try:
            return self._file.read_text(encoding="utf-8")
        except (OSError, ValueError):
            return None

    def save(self, result: str) -> None:
        # Advice that is paid for is delivered even when the cache cannot take it.
        with contextlib.suppress(OSError):
            files.write(str(self._file), result)
            oldest_first = sorted(self._folder.iterdir(), key=lambda file: file.stat().st_mtime)
            for file in oldest_first[:-_KEPT]:
                file.unlink()
