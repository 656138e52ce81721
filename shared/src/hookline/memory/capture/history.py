"""Reads rollouts that no hook has read, or whose records were lost. Nothing goes to a backend."""

import os
from collections.abc import Iterable

from ...core import dirs
from ...core.project import Project, find_project, normalise_remote, recorded_project
from ...core.rollout import Thread, read_thread
from ...core.rollout.reader import all_rollouts, folders_of
from ..model import session_in
from ..profile import Profile
from ..store import Store
from ..store.captures import Cursor, drop_cursors
from .reader import Capture


def codex_rollouts() -> list[str]:
    """Oldest first."""
    return sorted(all_rollouts(dirs.codex_home()), key=os.path.basename)


def read_history(store: Store, profile: Profile, paths: Iterable[str]) -> int:
    """Count the records that were new. A run that is stopped goes on where it was."""
    reader = f"{profile.name} history"
    capture = Capture(store, profile, profile.options(), None, float("inf"), past=reader)
    for path in paths:
        try:
            _read(store, capture, reader, path)
        except OSError:  # Codex has archived or compressed it since it was listed.
            continue
    drop_cursors(store, reader)
    return capture.count


def _read(store: Store, capture: Capture, reader: str, path: str) -> None:
    thread = read_thread(path)
    if not thread.cwd:
        return
    *earlier, (_, last) = [(end, _project(thread, cwd)) for end, cwd in folders_of(path, thread)]
    with store.transaction():
        cursor = Cursor(store, reader, path)
        cursor.offsets.setdefault(os.path.basename(path), 0)  # A fork's base is read by itself.
        cursor.moves = [(end, project.id, project.root) for end, project in earlier]
        cursor.save(session_in(last, thread.session_id))
    capture.read(path, thread.session_id, last)


def _project(thread: Thread, folder: str) -> Project:
    if thread.remote and folder == thread.cwd:
        return recorded_project(normalise_remote(thread.remote, folder), _root(folder))
    return find_project(folder) if os.path.isdir(folder) else recorded_project(folder, folder)


def _root(folder: str) -> str:
    return find_project(folder).root if os.path.isdir(folder) else folder
