"""Recognises a checkout after it has moved or changed its remote, without writing into it.

A folder is known by its inode and creation time, since an inode alone is soon used again. A
repository is also known by the time of its `description` file, which git writes once and which
survives a move to another disk. Each change adds a line to a log, so that hooks need no lock.
"""

from __future__ import annotations

import json
import os
import sys
import time

from . import dirs, files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container
    from typing import Any

    Checkout = dict[str, Any]

FOLDER = "projects"


class Checkouts:
    """The log as it was when this object was made. The last line with a `key` is in force."""

    __slots__ = ("_content", "_path")

    def __init__(self) -> None:
        self._path = os.path.join(dirs.data_dir(FOLDER), "checkouts.jsonl")
        try:
            with open(self._path, "rb") as file:
                self._content = file.read()
        except OSError:
            self._content = b""

    def identify(self, root: str, git_dir: str | None, remote: str) -> Checkout:
        """The entry for a main worktree or plain folder, which is recorded if it has changed."""
        seen = {
            "root": root,
            "remote": remote,
            "git": bool(git_dir),
            "inode": _inode(git_dir or root),
            "stamp": _stamp(git_dir) if git_dir else 0,
        }
        if not seen["stamp"]:
            seen["born"] = _born(git_dir or root)
        last = self._last("root", root)
        if last and last.items() >= seen.items() and last == self._last("key", last["key"]):
            return last
        entry = self._updated({**seen, "born": _born(git_dir or root)})
        if seen["inode"]:
            self._append(entry)
        return entry

    def current(self) -> list[Checkout]:
        return list({entry["key"]: entry for entry in self._history()}.values())

    def has_seen(self, id: str) -> bool:
        return bool(self._last("id", id))

    def has_plain_folder(self, folder: str) -> bool:
        """Whether a folder without git has been a project, under this name or another."""
        entry = self._last("inode", _inode(folder))
        if not entry or entry["git"]:
            return False
        return entry["root"] == folder or _is_same_node(entry, entry["inode"], _born(folder))

    def _updated(self, seen: Checkout) -> Checkout:
        history = self._history()
        latest = {entry["key"]: entry for entry in history}
        # Superseded lines count for a repository, since a copy may have been taken for it.
        alike = [
            e for e in (history if seen["git"] else latest.values()) if e["git"] == seen["git"]
        ]
        matches = [e for e in alike if _is_same_node(e, seen["inode"], seen["born"])]
        matches = matches or [entry for entry in latest.values() if _became(entry, seen)]
        before = matches[-1] if matches else {}
        key = before["key"] if before in latest.values() else _new_key(seen, latest)
        id = self._id_for(seen, key, history)
        return {
            "format": 1,
            **before,
            **seen,
            "key": key,
            "id": id,
            "former_ids": _formerly(before, "id", id),
            "former_roots": _formerly(before, "root", seen["root"]),
        }

    def _id_for(self, seen: Checkout, key: str, history: list[Checkout]) -> str:
        if remote := str(seen["remote"]):
            origin = self._last("root", remote)  # The remote may be a folder.
            return str(origin["id"]) if origin and not origin["remote"] else remote
        # A path names the first checkout that was seen there, and later ones are numbered.
        keys = [*dict.fromkeys([*(e["key"] for e in history if e["root"] == seen["root"]), key])]
        return str(seen["root"]) + (f"#{keys.index(key) + 1}" if keys[0] != key else "")

    def _history(self) -> list[Checkout]:
        return list(filter(None, map(_parsed, self._content.splitlines())))

    def _last(self, field: str, value: object) -> Checkout:
        """Every hook asks, so only the line in question is parsed."""
        found = self._content.rfind(f'"{field}": {json.dumps(value)},'.encode())
        if found < 0:
            return {}
        start, end = self._content.rfind(b"\n", 0, found), self._content.find(b"\n", found)
        return _parsed(self._content[start + 1 : end])

    def _append(self, entry: Checkout) -> None:
        after_torn_line = "\n" if self._content[-1:] not in (b"", b"\n") else ""
        try:
            files.append_line(self._path, after_torn_line + json.dumps(entry), sys.maxsize)
        except OSError:
            pass  # In Codex's sandbox. The next hook works out the same entry and records it.


def _parsed(line: bytes) -> Checkout:
    try:
        entry = json.loads(line)
    except ValueError:
        return {}
    return entry if isinstance(entry, dict) and "former_roots" in entry else {}


def _became(entry: Checkout, seen: Checkout) -> bool:
    """Whether a known checkout is this one, although the inode or creation time has changed."""
    root, is_in_place = seen["root"], entry["root"] == seen["root"]
    if not entry["git"]:
        if seen["git"] and entry["born"]:  # `git init`, unless the folder was made anew for it
            return _is_same_node(entry, _inode(root), _born(root))
        is_alike = entry["inode"] == seen["inode"] or entry["born"] in (0, seen["born"])
        return bool(is_in_place and is_alike)
    if not seen["git"] or entry["stamp"] != seen["stamp"]:
        return False
    if not seen["stamp"]:
        return bool(is_in_place and not entry["born"])
    # A copy has the same stamp, so it counts as a move only once the original has gone.
    return bool(is_in_place or not os.path.exists(entry["root"]))


def _is_same_node(entry: Checkout, inode: int, born: int) -> bool:
    return bool(born) and (entry["inode"], entry["born"]) == (inode, born)


def _formerly(before: Checkout, field: str, value: str) -> dict[str, float]:
    former = {**before.get(f"former_{field}s", {}), before.get(field, value): time.time()}
    former.pop(value, None)
    return former


def _new_key(seen: Checkout, taken: Container[str]) -> str:
    """Not random: hooks that meet a new checkout at the same moment must agree."""
    key = files.fingerprint(f"{seen['inode']} {seen['born'] or seen['root']} {seen['stamp']}")
    while key in taken:
        key = files.fingerprint(key)
    return key


def _inode(folder: str) -> int:
    try:
        return os.stat(folder).st_ino
    except OSError:
        return 0


def _stamp(git_dir: str) -> int:
    try:
        return os.stat(os.path.join(git_dir, "description")).st_mtime_ns
    except OSError:
        return 0


def _born(folder: str) -> int:
    """The creation time in nanoseconds, or zero where the file system keeps none."""
    if sys.platform == "linux":
        return _statx_birth_time(folder)
    try:
        status = os.stat(folder)
    except OSError:
        return 0
    return int(getattr(status, "st_birthtime", status.st_ctime if os.name == "nt" else 0) * 1e9)


def _statx_birth_time(folder: str) -> int:
    """`os.stat` has no creation time on Linux. The constants are those of statx(2)."""
    at_cwd, wanted, offset = -100, 0x800, 80
    try:
        import ctypes

        result = ctypes.create_string_buffer(256)
        failed = ctypes.CDLL(None).statx(at_cwd, os.fsencode(folder), 0, wanted, result)
    except (ImportError, AttributeError, OSError):
        return 0
    if failed or not ctypes.c_uint32.from_buffer(result).value & wanted:
        return 0
    seconds = ctypes.c_int64.from_buffer(result, offset).value
    return seconds * 10**9 + ctypes.c_uint32.from_buffer(result, offset + 8).value
