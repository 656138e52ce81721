"""Making all of a plan's changes, or none.

New content is written beside its place first, so a full disk changes nothing. Each change is
then one rename, so a kill leaves every file whole, and a journal lets the next run undo them.
"""

import contextlib
import os
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from .. import dirs, files
from ..errors import HooklineError
from .plan import Change, File, delete_path, digest, read_node, write_node

_LOCK_SECONDS = 60
_BACKUPS_KEPT = 10


@contextlib.contextmanager
def exclusive() -> Iterator[None]:
    """Keep every other Hookline installer out, and undo what a killed one left."""
    message = "Another Hookline install is running; try again after it."
    with files.locked(Path(dirs.root("data"), "install.lock"), _LOCK_SECONDS, message):
        _recover()
        yield


def apply(changes: Sequence[Change], prune: Sequence[str] = ()) -> None:
    """Call inside `exclusive`. The folders in `prune` go too if they end up empty."""
    entries = [
        {"path": str(c.path), "before": digest(c.before), "after": digest(c.after)} for c in changes
    ]
    folders = [*map(str, missing_folders(changes)), *prune]
    files.write_json(str(_journal()), {"format": 1, "changes": entries, "folders": folders})
    try:
        for step in (_stage, _swap):
            for change in changes:
                with _explain_errors(change.path):
                    step(change)
        _journal().replace(_finished_journal())
    finally:
        _recover()


def missing_folders(changes: Sequence[Change]) -> list[Path]:
    """The folders that making these changes will create, parents first."""
    parents = {parent for change in changes if change.after for parent in change.path.parents}
    return sorted(parent for parent in parents if not os.path.lexists(parent))


def _remove_if_empty(folders: Sequence[str]) -> None:
    for folder in sorted(folders, reverse=True):
        with contextlib.suppress(OSError):
            os.rmdir(folder)


@contextlib.contextmanager
def _explain_errors(path: Path) -> Iterator[None]:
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
        for temporary, node in ((_old(path), change.before), (_new(path), change.after)):
            write_node(temporary, node, 0o600)
            _copy_access(path, temporary)
    else:
        write_node(_new(path), change.after, change.mode)


def _copy_access(source: Path, target: Path) -> None:
    if sys.platform != "win32":
        with contextlib.suppress(PermissionError):
            os.chown(target, source.stat().st_uid, source.stat().st_gid)
    shutil.copymode(source, target)


def _swap(change: Change) -> None:
    path = change.path
    if read_node(path) != change.before:
        raise HooklineError(f"Another program has just changed {path}; run the command again.")
    if change.before is not None and not os.path.lexists(_old(path)):
        path.replace(_old(path))
    if change.after is not None:
        files.replace(_new(path), path)


def _recover() -> None:
    """Undo an unfinished transaction, and clear away the temporary files of any."""
    for path, finished in ((_journal(), False), (_finished_journal(), True)):
        journal = files.read_json(str(path))
        for entry in reversed(journal.get("changes", [])):
            if not finished:
                _undo(entry)
            delete_path(_new(Path(entry["path"])))
            delete_path(_old(Path(entry["path"])))
        _remove_if_empty(journal.get("folders", []))
        path.unlink(missing_ok=True)


def _undo(entry: dict[str, Any]) -> None:
    path = Path(entry["path"])
    current = read_node(path)
    if digest(current) not in (entry["after"], ""):
        return  # We never reached it, or the user has changed it since.
    if not entry["before"]:
        delete_path(path)
    elif digest(old := read_node(_old(path))) == entry["before"]:
        if not (isinstance(old, File) and isinstance(current, File)):
            delete_path(path)
        files.replace(_old(path), path)


def _new(path: Path) -> Path:
    return path.with_name(f".{path.name}.hookline-new")


def _old(path: Path) -> Path:
    return path.with_name(f".{path.name}.hookline-old")


def _journal() -> Path:
    return Path(dirs.root("data"), "journal.json")


def _finished_journal() -> Path:
    return Path(dirs.root("data"), "journal-finished.json")


def back_up(integration: str, changes: Sequence[Change]) -> Path | None:
    """Copy what the changes replace, in private since it may hold keys. Returns the folder."""
    replaced = [(change.path, change.before) for change in changes if not change.own]
    if not any(node for _, node in replaced):
        return None
    root = Path(dirs.make_private(str(Path(dirs.data_dir(integration), "backups"))))
    # The oldest stays too: it has the files as they were before the first install.
    later = sorted(root.iterdir(), key=lambda path: path.stat().st_mtime)[1:]
    for stale in later[: -(_BACKUPS_KEPT - 2)]:  # Room for the oldest, and for this one.
        shutil.rmtree(stale, ignore_errors=True)
    folder = Path(tempfile.mkdtemp(prefix=time.strftime("%Y%m%d-%H%M%S-"), dir=root))
    for number, (path, node) in enumerate(replaced):
        if node:
            taken = (folder / path.name).exists()
            write_node(folder / (f"{number}-{path.name}" if taken else path.name), node, 0o600)
    return folder
