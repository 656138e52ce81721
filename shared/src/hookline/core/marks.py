"""Flags that deduplicate messages. They are files, so every process of a session shares them."""

from __future__ import annotations

import os
import time

from . import dirs, files

_KEEP_SECONDS = 14 * 24 * 3600


class Marks:
    """A set of keys that one integration keeps under one owner, such as a thread."""

    __slots__ = ("_folder",)

    def __init__(self, integration: str, owner: str) -> None:
        self._folder = files.keyed_path(_root(integration), owner)

    def first(self, key: str) -> bool:
        """Set a mark, and say whether it is new. Of two callers at once, only one gets True."""
        dirs.make_private(self._folder)
        try:
            os.close(os.open(self._path(key), os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
        except FileExistsError:
            return False
        return True

    def has(self, key: str) -> bool:
        return os.path.exists(self._path(key))

    def age(self, key: str) -> float | None:
        """Seconds since the mark was set, or None without one."""
        try:
            return time.time() - os.path.getmtime(self._path(key))
        except OSError:
            return None

    def renew(self, key: str) -> None:
        """Set a mark and start its age again."""
        self.first(key)
        os.utime(self._path(key))

    def discard(self, key: str) -> None:
        files.remove(self._path(key))

    def clear(self) -> None:
        _empty(self._folder)

    def _path(self, key: str) -> str:
        return files.keyed_path(self._folder, key)


def prune(integration: str) -> None:
    """Drop the marks of owners that have set none for two weeks."""
    oldest = time.time() - _KEEP_SECONDS
    for folder in _entries(_root(integration)):
        try:
            if os.path.getmtime(folder) < oldest:
                _empty(folder)
                os.rmdir(folder)
        except OSError:
            continue  # Another session is pruning it, or using it again.


def _root(integration: str) -> str:
    return os.path.join(dirs.cache_dir(integration), "marks")


def _empty(folder: str) -> None:
    for path in _entries(folder):
        files.remove(path)


def _entries(folder: str) -> list[str]:
    try:
        return [os.path.join(folder, name) for name in os.listdir(folder)]
    except (FileNotFoundError, NotADirectoryError):
        return []
