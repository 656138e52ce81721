"""Making all of a plan's changes, or none.

New content is written beside its place first, so a full disk changes nothing. Each change is
then one rename, so a kill leaves every file whole, and a journal lets the next run undo them.
"""

import contextlib
import os
import shutil
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from .. import dirs, files
from ..errors import HooklineError
from . import nodes
from .nodes import File
from .plan import Change

_LOCK_SECONDS = 60


@contextlib.contextmanager
def exclusive() -> Iterator[None]:
    """Keep every other Hookline installer out, and undo what a killed one left."""
    lock = FileLock(Path(dirs.make_private(dirs.root("data")), "install.lock"))
    try:
        lock.acquire(timeout=_LOCK_SECONDS)
    except Timeout:
        raise HooklineError("Another Hookline install is running; try again after it.") from None
    try:
        _settle()
        yield
    finally:
        lock.release()


def apply(changes: Sequence[Change], tidy: Sequence[str] = ()) -> None:
    """Call inside `exclusive`. The folders in `tidy` go too if they end up empty."""
    entries = [
        {"path": str(c.path), "before": nodes.digest(c.before), "after": nodes.digest(c.after)}
        for c in changes
    ]
    folders = [*map(str, missing_folders(changes)), *tidy]
    files.write_json(str(_journal()), {"format": 1, "changes": entries, "folders": folders})
    try:
        for step in (_stage, _swap):
            for change in changes:
                with _naming(change.path):
                    step(change)
        _journal().replace(_finished_journal())
    finally:
        _settle()


def missing_folders(changes: Sequence[Change]) -> list[Path]:
    """The folders that making these changes will create, parents first."""
    parents = {parent for change in changes if change.after for parent in change.path.parents}
    return sorted(parent for parent in parents if not os.path.lexists(parent))


def _remove_if_empty(folders: Sequence[str]) -> None:
    for folder in sorted(folders, reverse=True):
        with contextlib.suppress(OSError):
            os.rmdir(folder)


@contextlib.contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = error.strerror or error
        raise HooklineError(f"Cannot write {path}: {cause}. Nothing was changed.") from error


def _stage(change: Change) -> None:
    path = change.path
    if change.after is None:
        return
    if change.own:
        dirs.make_private(str(path.parent))
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(change.before, File) and isinstance(change.after, File):
        # With a copy to fall back on, the file never has to leave its place.
        for draft, node in ((_old(path), change.before), (_new(path), change.after)):
            nodes.create(draft, node, 0o600)
            _copy_access(path, draft)
    else:
        nodes.create(_new(path), change.after, change.mode)


def _copy_access(source: Path, target: Path) -> None:
    if sys.platform != "win32":
        with contextlib.suppress(PermissionError):
            os.chown(target, source.stat().st_uid, source.stat().st_gid)
    shutil.copymode(source, target)


def _swap(change: Change) -> None:
    path = change.path
    if nodes.read(path) != change.before:
        raise HooklineError(f"Another program has just changed {path}; run the command again.")
    if change.before is not None and not os.path.lexists(_old(path)):
        path.replace(_old(path))
    if change.after is not None:
        _new(path).replace(path)


def _settle() -> None:
    """Undo an unfinished transaction, and clear away the drafts of any."""
    for path, finished in ((_journal(), False), (_finished_journal(), True)):
        journal = files.read_json(str(path))
        for entry in reversed(journal.get("changes", [])):
            if not finished:
                _undo(entry)
            nodes.delete(_new(Path(entry["path"])))
            nodes.delete(_old(Path(entry["path"])))
        _remove_if_empty(journal.get("folders", []))
        path.unlink(missing_ok=True)


def _undo(entry: dict[str, Any]) -> None:
    path = Path(entry["path"])
    current = nodes.read(path)
    if nodes.digest(current) not in (entry["after"], ""):
        return  # We never reached it, or the user has changed it since.
    if not entry["before"]:
        nodes.delete(path)
    elif nodes.digest(old := nodes.read(_old(path))) == entry["before"]:
        if not (isinstance(old, File) and isinstance(current, File)):
            nodes.delete(path)
        _old(path).replace(path)


def _new(path: Path) -> Path:
    return path.with_name(f".{path.name}.hookline-new")


def _old(path: Path) -> Path:
    return path.with_name(f".{path.name}.hookline-old")


def _journal() -> Path:
    return Path(dirs.root("data"), "journal.json")


def _finished_journal() -> Path:
    return Path(dirs.root("data"), "journal-finished.json")
