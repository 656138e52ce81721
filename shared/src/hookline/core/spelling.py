"""One spelling for each file, on volumes that know it by several.

macOS and Windows ignore letter case by default, and macOS the form of accents too. That is the
volume's choice and not the system's, so the volume is asked.
"""

from __future__ import annotations

import os
import sys

_DATA_VOLUME = "/System/Volumes/Data/"  # macOS shows it at the root too, and not through a link.


class Spelling:
    """Remembers the folders that it has seen, so it serves one look at the disk."""

    __slots__ = ("_folders", "_listings")

    def __init__(self) -> None:
        self._folders: dict[str, str] = {}
        self._listings: dict[str, set[str]] = {}

    def path(self, path: str) -> str:
        """An absolute path as its folders list it. What does not exist stays as it is."""
        folder, name = os.path.split(path)
        if not name:
            return path.upper() if path[1:2] == ":" else path
        if folder not in self._folders:
            self._folders[folder] = self.path(folder)
        folder = self._folders[folder]
        return os.path.join(folder, self.name(folder, name))

    def name(self, folder: str, name: str) -> str:
        """The entry of a folder that a name leads to."""
        # Where case counts, this one failed look-up is all the work.
        probe = name.swapcase() if name.isascii() else name
        if not _exists(f"{folder}{os.sep}{probe}") or (probe == name and name.isascii()):
            return name
        path = os.path.join(folder, name)
        if name in (entries := self._listing(folder)) or not _exists(path):
            return name
        wanted = folded(name)
        if match := next((entry for entry in entries if folded(entry) == wanted), None):
            return match
        is_short_name = sys.platform == "win32" and "~" in name and not os.path.islink(path)
        return os.path.basename(os.path.realpath(path)) if is_short_name else name

    def _listing(self, folder: str) -> set[str]:
        if folder not in self._listings:
            try:
                self._listings[folder] = set(os.listdir(folder))
            except OSError:
                self._listings[folder] = set()
        return self._listings[folder]


def real_path(path: str | os.PathLike[str], spelling: Spelling | None = None) -> str:
    """`os.path.realpath`, in the spelling that is on disk."""
    real = os.path.realpath(path)
    if sys.platform == "darwin" and real.startswith(_DATA_VOLUME):
        real = real[len(_DATA_VOLUME) - 1 :]
    return (spelling or Spelling()).path(real)


def folded(name: str) -> str:
    """The same for all the spellings that a volume may take for one."""
    if name.isascii():
        return name.lower()
    from unicodedata import normalize

    return normalize("NFD", name).casefold()


def ignores_case(folder: str) -> bool:
    """False too for a folder with no entry to try it on."""
    try:
        names = set(os.listdir(folder))
    except OSError:
        return False
    others = (name.swapcase() for name in names if name.isascii())
    other = next((name for name in others if name not in names), None)
    return other is not None and _exists(os.path.join(folder, other))


def _exists(path: str) -> bool:
    if sys.platform == "win32":
        return os.path.lexists(path)
    return os.access(path, os.F_OK, follow_symlinks=False)  # Quicker, as it raises nothing.
