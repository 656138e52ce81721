"""Telling cheaply what has changed on disk: one `stat` for each known file and folder."""

from __future__ import annotations

import os
import time

from .._hookline.core import git
from .._hookline.core.files import fingerprint, replace
from .._hookline.core.text import decode, is_utf16
from ..languages import is_config, is_unsupported, language_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
    from collections.abc import Iterable, Iterator

GIT = ".git"
IGNORE_FILE = ".gitignore"
OWN_IGNORE_FILE = ".graphignore"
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
# A folder with more links and files without a suffix than this holds data, not scripts.
_MAX_UNTYPED = 200
_GIT_ENTRIES = (f"/{GIT}", os.sep + GIT)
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
    dot_git = os.path.join(folder, GIT)
    return os.path.isfile(dot_git) or os.path.exists(os.path.join(dot_git, "HEAD"))


def without_utf16(data: bytes) -> bytes:
    return decode(data, "replace").encode() if is_utf16(data) else data


def holds_rules(path: str) -> bool:
    return path.endswith((IGNORE_FILE, OWN_IGNORE_FILE, "info/exclude"))


def is_watched(name: str) -> bool:
    return (
        language_name(name) is not None
        or name in (IGNORE_FILE, OWN_IGNORE_FILE)
        or "." not in name  # it may be a script
        or is_config(name)
        or is_unsupported(name)
    )


def list_folder(path: str) -> tuple[list[str], list[str], list[str]]:
    """A folder's watched files, its subfolders, and its marks of a repository or virtualenv."""
    files, untyped, folders, marks = [], [], [], []
    try:
        with os.scandir(path) as entries:
            for entry in entries:
                name = entry.name
                if name == VIRTUALENV_MARK or (name == GIT and is_worktree(path)):
                    marks.append(name)
                elif name in _NEVER_INDEXED:
                    continue
                elif entry.is_dir(follow_symlinks=False):
                    folders.append(name)
                elif "." in name and is_watched(name):
                    files.append(name)
                elif "." not in name or entry.is_symlink():
                    untyped.append(name)
    except OSError:
        return [], [], []
    if len(untyped) <= _MAX_UNTYPED:
        files += untyped
    return sorted(files), sorted(folders), sorted(marks)


def tracked_but_ignored(folder: str) -> list[str]:
    options = ("-z", "--cached", "--ignored", "--exclude-standard")
    return (git.ask(folder, "ls-files", *options, timeout=8) or "").split("\0")[:-1]


def stamped_path(folder: str) -> str:
    """What changes when a folder's listing may have. That of a `.git` is `tracked_but_ignored`."""
    if not folder.endswith(_GIT_ENTRIES):
        return folder
    top = os.path.dirname(folder)
    while not (git_dir := git.find_git_dir(top)) and top != os.path.dirname(top):
        top = os.path.dirname(top)
    return os.path.join(git_dir or folder, "index")


def checksum_of(folder: str) -> int:
    if folder.endswith(_GIT_ENTRIES):
        return checksum([tracked_but_ignored(os.path.dirname(folder))])
    return checksum(list_folder(folder))


def checksum(listing: Iterable[list[str]]) -> int:
    return int(fingerprint("//".join(map("/".join, listing)))[:15], 16)


def changes(db: sqlite3.Connection, root: str) -> Iterator[str]:
    """The files that changed, then the folders whose entries did, each with a final slash."""
    prefix = os.path.join(root, "")
    for path, stored, content in db.execute("SELECT path, stamp, digest FROM sources").fetchall():
        if _file_changed(prefix + path, stored, content):
            yield path
    for path, stored, listing in db.execute("SELECT path, stamp, listing FROM folders").fetchall():
        if stamp(stamped_path(prefix + path)) != stored and checksum_of(prefix + path) != listing:
            yield path + "/"


def any_changed(db: sqlite3.Connection, root: str, paths: Iterable[str]) -> bool:
    """Whether the graph is behind a file, as it also is between an update's two transactions."""
    query = "SELECT id IN pending, stamp, digest FROM sources WHERE path = ?"
    for path in paths:
        for is_pending, stored, content in db.execute(query, (path,)).fetchall():
            if is_pending or _file_changed(os.path.join(root, path), stored, content):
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
    replace(database + ".sealing", database + SEAL)


def is_sealed(database: str) -> bool:
    try:
        with open(database + SEAL, "rb") as file:
            return file.read() == _seal_of(database).encode()
    except OSError:
        return False


def _seal_of(database: str) -> str:
    return stamp(database).rpartition(" ")[0]
