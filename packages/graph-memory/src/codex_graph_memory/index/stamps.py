"""Telling cheaply what has changed on disk: one `stat` for each known file and folder."""

from __future__ import annotations

import os
import time

from .._hookline.core.files import fingerprint
from ..languages import is_config, is_unsupported, language_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
    from collections.abc import Iterable, Iterator

IGNORE_FILE = ".gitignore"
VIRTUALENV_MARK = "pyvenv.cfg"
SEAL = ".seal"
GONE = "gone"
# Ends a stamp taken so soon after a write that a second write might not change it.
UNSETTLED = "?"

_NEVER_INDEXED = frozenset(
    {".git", ".hg", ".svn", ".jj", "node_modules", "__pycache__", "site-packages"}
    | {".tox", ".nox", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".hypothesis"}
    # Codex's sandbox mounts these, and an empty .git, into the project while a command runs.
    | {".agents", ".aws", ".codex"}
)
_SECOND = 1_000_000_000


def folder_name(root: str) -> str:
    name = "".join(c if c.isalnum() else "-" for c in os.path.basename(root)[:40])
    return f"{name}-{fingerprint(root)[:16]}"


def stamp(path: str) -> str:
    try:
        status = os.lstat(path)
    except OSError:
        return GONE
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def stamp_to_store(path: str) -> str:
    """Take this before reading the file or folder."""
    taken = stamp(path)
    if taken == GONE:
        return taken
    now = time.time_ns()
    for changed in map(int, taken.split()[1:]):
        clock_tick = _SECOND // 50 if changed % _SECOND else 2 * _SECOND
        if abs(now - changed) < clock_tick:
            return taken + UNSETTLED
    return taken


def digest(data: bytes) -> bytes:
    from hashlib import blake2b

    return blake2b(data, digest_size=12).digest()


def is_worktree(folder: str) -> bool:
    git = os.path.join(folder, ".git")
    return os.path.isfile(git) or os.path.exists(os.path.join(git, "HEAD"))


def is_watched(name: str) -> bool:
    return (
        language_name(name) is not None
        or name == IGNORE_FILE
        or is_config(name)
        or is_unsupported(name)
    )


def list_folder(path: str) -> tuple[list[str], list[str], list[str]]:
    """A folder's watched files, its subfolders, and its marks of a repository or virtualenv."""
    files, folders, marks = [], [], []
    try:
        with os.scandir(path) as entries:
            for entry in entries:
                name = entry.name
                if name == VIRTUALENV_MARK or (name == ".git" and is_worktree(path)):
                    marks.append(name)
                elif entry.is_dir(follow_symlinks=False):
                    if name not in _NEVER_INDEXED:
                        folders.append(name)
                elif is_watched(name):
                    files.append(name)
    except OSError:
        return [], [], []
    return sorted(files), sorted(folders), sorted(marks)


def checksum(listing: tuple[list[str], list[str], list[str]]) -> int:
    return int(fingerprint("//".join(map("/".join, listing)))[:15], 16)


def changes(db: sqlite3.Connection, root: str) -> Iterator[str]:
    """The files that changed, then the folders whose entries did, each with a final slash."""
    prefix = os.path.join(root, "")
    for path, stored, content in db.execute("SELECT path, stamp, digest FROM sources").fetchall():
        if _file_changed(prefix + path, stored, content):
            yield path
    for path, stored, listing in db.execute("SELECT path, stamp, listing FROM folders").fetchall():
        if stamp(prefix + path) != stored and checksum(list_folder(prefix + path)) != listing:
            yield path + "/"


def any_changed(db: sqlite3.Connection, root: str, paths: Iterable[str]) -> bool:
    for path in paths:
        row = db.execute("SELECT stamp, digest FROM sources WHERE path = ?", (path,)).fetchone()
        if row and _file_changed(os.path.join(root, path), *row):
            return True
    return False


def _file_changed(path: str, stored: str, content: bytes) -> bool:
    current = stamp(path)
    if current == stored:
        return False
    if current + UNSETTLED != stored:
        return True
    if not content:  # it was skipped unread, for what its stamp shows
        return False
    try:
        with open(path, "rb") as file:
            return digest(file.read()) != content
    except OSError:
        return True


def seal(database: str) -> None:
    """Note how a finished update left the database, so that any other write to it shows."""
    with open(database + ".sealing", "w", encoding="ascii") as file:
        file.write(_seal_of(database))
    os.replace(database + ".sealing", database + SEAL)


def is_sealed(database: str) -> bool:
    try:
        with open(database + SEAL, "rb") as file:
            return file.read() == _seal_of(database).encode()
    except OSError:
        return False


def _seal_of(database: str) -> str:
    return stamp(database).rpartition(" ")[0]
