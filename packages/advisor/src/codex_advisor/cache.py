"""Small values in the cache folder. Each kind keeps its most recent hundred."""

from __future__ import annotations

import os
import time

from ._hookline.core import dirs, files
from .names import NAME

ADVICE = "advice-v2"
_KEPT = 100


class Cached:
    """The place for one value, which `key` describes in full."""

    def __init__(self, kind: str, *key: object) -> None:
        self._folder = os.path.join(dirs.cache_dir(NAME), kind)
        self._path = os.path.join(self._folder, files.fingerprint(ascii(key)))

    def load(self, max_age: float = float("inf")) -> str | None:
        try:
            if time.time() - os.path.getmtime(self._path) > max_age:
                return None
            with open(self._path, encoding="utf-8", newline="") as file:
                return file.read()
        except (OSError, ValueError):
            return None

    def save(self, text: str) -> None:
        try:
            files.write(self._path, text)
            for path in sorted(_paths(self._folder), key=os.path.getmtime)[:-_KEPT]:
                files.remove(path)
        except OSError:
            pass  # Advice that is paid for is delivered even when the cache cannot take it.

    def remove(self) -> None:
        files.remove(self._path)


def forget() -> None:
    """For a memory package's `forget`. Advice may quote any part of a session, so all goes."""
    for kind in ("advice-v1", ADVICE):
        for path in _paths(os.path.join(dirs.cache_dir(NAME), kind)):
            files.remove(path)


def _paths(folder: str) -> list[str]:
    return [entry.path for entry in os.scandir(folder)] if os.path.isdir(folder) else []
