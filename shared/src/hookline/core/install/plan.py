"""The changes that an install or uninstall will make, gathered before any is made."""

import difflib
import json
import os
import stat
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ..errors import HooklineError
from ..redaction import redact
from . import nodes
from .nodes import File, Node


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
        return self._changes[path].after if path in self._changes else nodes.read(path)

    def put(self, path: Path, node: Node | None, *, mode: int = 0o666, own: bool = False) -> None:
        before = self._changes[path].before if path in self._changes else nodes.read(path)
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
            before = nodes.leaves(change.path, change.before)
            after = nodes.leaves(change.path, change.after)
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
