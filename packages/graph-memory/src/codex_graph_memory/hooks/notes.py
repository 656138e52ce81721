"""Choosing what to say about a tool call: only what is new to this thread, and little of it."""

from __future__ import annotations

from .. import backends
from .._hookline.core.project import is_within
from .._hookline.core.spelling import real_path
from ..backends import as_context
from . import load_backend

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from .._hookline.core.events import ToolEvent
    from .._hookline.core.marks import Marks
    from .._hookline.core.replies import Context
    from ..actions import Actions
    from ..backends import Backend, Note

# About 400 tokens. A note that does not fit is not marked, so a later call may bring it.
_BUDGET = 1600
_MOST_NAMES = 3
_MOST_FILES = 3


def about_call(event: ToolEvent, actions: Actions) -> Context | None:
    backend = _backend_for(event, actions)
    if backend is None:
        return None
    return _unseen_context(_notes(backend, actions, event.marks), event)


def about_edits(event: ToolEvent, actions: Actions) -> Context | None:
    actions.reads, actions.searches = {}, []
    backend = _backend_for(event, actions)
    if backend is None or not backend.is_changed_by(actions.edits):
        return None
    try:
        # Before the refresh, which forgets what the edit removed.
        return _unseen_context(backend.broken_by(actions.edits), event)
    finally:
        backend.refresh(edited=True)


def _backend_for(event: ToolEvent, actions: Actions) -> Backend | None:
    """Drops the actions on files that are not code, and loads no backend if that is all."""
    name = backends.chosen(event.project)

    def is_code(path: str | None) -> bool:
        return path is None or backends.may_hold_code(name, path)

    actions.edits = [edit for edit in actions.edits if is_code(edit.path)]
    actions.searches = [search for search in actions.searches if any(map(is_code, search.paths))]
    actions.reads = {path: parts for path, parts in actions.reads.items() if is_code(path)}
    if not actions:
        return None
    return load_backend(name, event, _folder(event, actions))


def _folder(event: ToolEvent, actions: Actions) -> str:
    """The session's folder, unless the call works in another worktree of the project."""
    place = real_path(next(iter(actions.paths), event.cwd))
    worktree = event.project.worktree_of(place)
    return worktree if worktree and worktree != event.project.root else event.session_dir


def _notes(backend: Backend, actions: Actions, seen: Marks) -> Iterator[Note]:
    def is_inside(path: str) -> bool:
        return is_within(real_path(path), backend.root)

    if edits := [edit for edit in actions.edits if edit.path and is_inside(edit.path)]:
        yield from backend.impact(edits, seen.has)
    searches = [search for search in actions.searches if any(map(is_inside, search.paths))]
    names = {name: search.paths for search in searches for name in search.names}
    if new := [name for name in names if not seen.has(f"search {name}")][: 4 * _MOST_NAMES]:
        yield from backend.locate({name: names[name] for name in new}, _MOST_NAMES)
    reads = {real_path(p): parts for p, parts in actions.reads.items() if is_inside(p)}
    if new := [path for path in reads if not seen.has(f"read {path}")][:_MOST_FILES]:
        yield from backend.outline({path: reads[path] for path in new})


def _unseen_context(notes: Iterable[Note], event: ToolEvent) -> Context | None:
    texts: list[str] = []
    for note in notes:
        if texts and sum(map(len, texts)) + len(note.text) > _BUDGET:
            break
        if [key for key in note.keys if event.marks.first(key)]:
            texts.append(note.text)
    event.count("notes", len(texts))
    return as_context(texts, _BUDGET)
