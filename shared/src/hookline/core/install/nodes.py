"""What can stand at a path that the installer changes: a file, a link, a folder, or nothing."""

import hashlib
import os
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from ..errors import HooklineError

# Left in folders by the system, and no sign that the user has changed one.
_LITTER = {".DS_Store", "Thumbs.db", "__pycache__"}


@dataclass(frozen=True)
class File:
    content: bytes


@dataclass(frozen=True)
class Link:
    target: str


@dataclass(frozen=True)
class Folder:
    entries: Mapping[str, "Node"]


Node = File | Link | Folder


def read(path: Path) -> Node | None:
    """What stands at a path. A link is not followed."""
    if path.is_symlink():
        return Link(os.readlink(path))
    if path.is_dir():
        children = {child.name: read(child) for child in path.iterdir()}
        return Folder({name: n for name, n in children.items() if n and name not in _LITTER})
    if path.is_file():
        return File(path.read_bytes())
    if path.exists():
        raise HooklineError(f"{path} is not a regular file; move it away.")
    return None


def copy_of(path: Path) -> Node:
    """A file or folder of our package. Links are followed: some installers link to a cache."""
    if path.is_file():
        return File(path.read_bytes())
    children = (child for child in path.iterdir() if child.name not in _LITTER)
    return Folder({child.name: copy_of(child) for child in children})


def create(path: Path, node: Node, mode: int = 0o666) -> None:
    """Write a node, down to the disk, at a path where nothing stands."""
    match node:
        case Link(target):
            path.symlink_to(target, target_is_directory=os.path.isdir(target))
        case Folder(entries):
            path.mkdir()
            for name, child in entries.items():
                create(path / name, child)
        case File(content):
            with open(path, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())


def delete(path: Path) -> None:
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
