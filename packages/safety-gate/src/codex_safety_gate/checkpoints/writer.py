"""Puts earlier versions on disk, and only in place of what the store holds."""

from __future__ import annotations

import contextlib
import os
import stat
from collections.abc import Callable, Iterator

from .._hookline.core import files
from .._hookline.core.spelling import Spelling
from .scan import DRAFT, HAS_CHANGE_TIME, Worktree, read_bytes, signature
from .versions import Change, ancestors, content_id


class Writer:
    def __init__(self, worktree: Worktree) -> None:
        self.worktree = worktree
        self.failed: dict[str, str] = {}
        self._modes: dict[str, int] = {}

    def apply(self, steps: list[Change]) -> dict[str, str]:
        """`steps` are sorted by path. Returns why each failed one did."""
        for step in steps:
            self._try(self._open_up, step)
        for step in reversed(steps):
            if step.before and (not step.after or step.before.is_folder != step.after.is_folder):
                self._try(self._remove, step)
        by_content: dict[str, list[Change]] = {}
        for step in steps:
            if step.after.is_folder:
                self._try(self._make_folder, step)
            elif step.after:
                by_content.setdefault(step.after.content, []).append(step)
        for content, data in self.worktree.contents(list(by_content)):
            for step in by_content.pop(content, []):
                self._try(self._put, step, data)
        for step in [step for group in by_content.values() for step in group]:
            self.failed[step.path] = "cannot be brought back: its copy is gone"
        # Last and innermost first, since a folder's mode may forbid the writing.
        for path, mode in sorted(self._modes.items(), reverse=True):
            if os.path.isdir(full := self.worktree.full(path)) and not os.path.islink(full):
                os.chmod(full, stat.S_IMODE(mode))
        return self.failed

    def _try(self, action: Callable[..., None], step: Change, *arguments: object) -> None:
        if step.path in self.failed:
            return
        try:
            action(step, *arguments)
        except OSError as error:
            self.failed[step.path] = f"could not be written: {error.strerror or error}"

    def _open_up(self, step: Change) -> None:
        for folder in ["", *ancestors(step.path)]:
            version = self.worktree.version(folder)
            if version.is_folder and version.mode & 0o700 != 0o700 and folder not in self._modes:
                self._modes[folder] = version.mode
                os.chmod(self.worktree.full(folder), stat.S_IMODE(version.mode) | 0o700)

    def _checked(self, step: Change) -> str:
        """The full path, provided that nothing has come there since it was saved."""
        full = self.worktree.full(step.path)
        folder = os.path.dirname(full)
        if step.path and os.path.normcase(os.path.realpath(folder)) != os.path.normcase(folder):
            raise OSError("a link stands where its folder was")
        if os.path.lexists(full) and not stat.S_ISDIR((found := os.lstat(full)).st_mode):
            row = self.worktree.row(step.path)
            name = os.path.basename(full)
            if (not row or not row.version) and (other := Spelling().name(folder, name)) != name:
                raise OSError(f"{other} is there, which is the same name on this volume")
            # Replacing one name of a hard link changes the other's ctime, so that is left out.
            if not row or not row.signature or row.signature[8:] != signature(found)[8:]:
                raise OSError("it has just been changed")
            if (
                not HAS_CHANGE_TIME
                and content_id(read_bytes(full, found.st_mode)) != row.version.content
            ):
                raise OSError("it has been changed")
        return full

    def _remove(self, step: Change) -> None:
        full = self._checked(step)
        with _writable(full):
            (os.rmdir if step.before.is_folder else os.unlink)(full)

    def _make_folder(self, step: Change) -> None:
        os.makedirs(self._checked(step), 0o700, exist_ok=True)
        self._modes[step.path] = step.after.mode

    def _put(self, step: Change, data: bytes) -> None:
        full = self._checked(step)
        os.makedirs(os.path.dirname(full), exist_ok=True)
        put(full, data, step.after.mode)


def put(path: str, data: bytes, mode: int) -> None:
    """Replace a file or link in one step."""
    draft = os.path.join(os.path.dirname(path), DRAFT)
    try:
        files.remove(draft)
        if stat.S_ISLNK(mode):
            os.symlink(os.fsdecode(data), draft)
        else:
            with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
                file.write(data)
            os.chmod(draft, stat.S_IMODE(mode))
        with _writable(path):
            files.replace(draft, path)
    finally:
        with _writable(draft):
            files.remove(draft)


@contextlib.contextmanager
def _writable(path: str) -> Iterator[None]:
    """Windows neither removes nor replaces what is marked read-only."""
    is_marked = os.name == "nt" and os.path.lexists(path) and not os.lstat(path).st_mode & 0o200
    if is_marked:
        os.chmod(path, stat.S_IWRITE)
    try:
        yield
    except OSError:
        if is_marked:
            os.chmod(path, stat.S_IREAD)
        raise
