"""The changes that an install or uninstall will make, gathered before any is made."""

import difflib
import hashlib
import json
import os
import shutil
import stat
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from ..errors import HooklineError
from ..redaction import redact

# Left in folders by the system, and no sign that the user has changed one.
_SYSTEM_FILES = {".DS_Store", "Thumbs.db", "__pycache__"}


@dataclass(frozen=True)
class File:
    content: bytes


@dataclass(frozen=True)
class Link:
    target: str


@dataclass(frozen=True)
class Folder:
    entries: Mapping[str, "Node"]


# What can stand at a path that the installer changes.
Node = File | Link | Folder


def read_node(path: Path) -> Node | None:
    """What stands at a path. A link is not followed."""
    if path.is_symlink():
        return Link(os.readlink(path))
    if path.is_dir():
        children = {child.name: read_node(child) for child in path.iterdir()}
        return Folder({name: n for name, n in children.items() if n and name not in _SYSTEM_FILES})
    if path.is_file():
        return File(path.read_bytes())
    if path.exists():
        raise HooklineError(f"{path} is not a regular file; move it away.")
    return None


def copy_of(path: Path) -> Node:
    """A file or folder of our package. Links are followed: some installers link to a cache."""
    if path.is_file():
        return File(path.read_bytes())
    children = (child for child in path.iterdir() if child.name not in _SYSTEM_FILES)
    return Folder({child.name: copy_of(child) for child in children})


def write_node(path: Path, node: Node, mode: int = 0o666) -> None:
    """Write a node, down to the disk, at a path where nothing stands."""
    match node:
        case Link(target):
            path.symlink_to(target, target_is_directory=os.path.isdir(target))
        case Folder(entries):
            path.mkdir()
            for name, child in entries.items():
                write_node(path / name, child)
        case File(content):
            with open(path, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())


def delete_path(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    elif os.path.lexists(path):
        path.unlink()


def leaves(path: Path, node: Node | None) -> dict[Path, bytes]:
    """The content of every file in a node. A link reads as an arrow and its target."""
    match node:
        case File(content):
            return {path: content}
        case Link(target):
            return {path: b"-> " + os.fsencode(target) + b"\n"}
        case Folder(entries):
            parts = (leaves(path / name, entries[name]) for name in sorted(entries))
            return {leaf: content for part in parts for leaf, content in part.items()}
    return {}


def digest(node: Node | None) -> str:
    """Receipts keep this, to tell later whether the user has changed what we wrote."""
    if node is None:
        return ""
    total = hashlib.sha256()
    for path, content in leaves(Path(), node).items():
        total.update(os.fsencode(path.as_posix()) + hashlib.sha256(content).digest())
    return total.hexdigest()


@dataclass
class Change:
    """`own` marks Hookline's own state, which is private and neither shown nor backed up."""

    path: Path
    before: Node | None
    after: Node | None
    mode: int = 0o666
    own: bool = False


class Plan:
    def __init__(self) -> None:
        self._changes: dict[Path, Change] = {}
        self.notes: list[str] = []

    @property
    def changes(self) -> list[Change]:
        """In the order in which they were planned, which is the order of making them."""
        return [change for change in self._changes.values() if change.before != change.after]

    def read(self, path: Path) -> Node | None:
        """What will stand at a path after the changes planned so far."""
        return self._changes[path].after if path in self._changes else read_node(path)

    def put(self, path: Path, node: Node | None, *, mode: int = 0o666, own: bool = False) -> None:
        before = self._changes[path].before if path in self._changes else read_node(path)
        self._changes[path] = Change(path, before, node, mode, own)

    def edit(self, path: Path, before: bytes | None, after: bytes | None, mode: int) -> None:
        """Change a user's file, which must still hold `before` when its turn comes."""
        if before is not None and before != after and not _is_writable(path):
            raise HooklineError(f"{path} is read-only; make it writable, or add our entries there.")
        old, new = (None if content is None else File(content) for content in (before, after))
        self._changes.setdefault(path, Change(path, old, new, mode)).after = new

    def put_state(self, path: Path, value: object | None) -> None:
        """Write one of our own JSON files, or remove it with None."""
        node = None if value is None else File(json.dumps(value, indent=2).encode() + b"\n")
        self.put(path, node, mode=0o600, own=True)

    def diff(self) -> Iterator[str]:
        for change in self.changes:
            if change.own:
                continue
            before = leaves(change.path, change.before)
            after = leaves(change.path, change.after)
            for path in before | after:
                yield from _diff(path, before.get(path), after.get(path))


def _is_writable(path: Path) -> bool:
    # The mode counts too, because root may write anything.
    return not path.exists() or (
        os.access(path, os.W_OK) and path.stat().st_mode & stat.S_IWUSR > 0
    )


def _diff(path: Path, before: bytes | None, after: bytes | None) -> Iterator[str]:
    old, new = (
        (content or b"").decode(errors="replace").splitlines() for content in (before, after)
    )
    names = (os.devnull if content is None else str(path) for content in (before, after))
    lines = difflib.unified_diff(old, new, next(names), next(names), n=2, lineterm="")
    # The lines around our own may hold the user's keys.
    yield from redact("\n".join(lines)).splitlines()
