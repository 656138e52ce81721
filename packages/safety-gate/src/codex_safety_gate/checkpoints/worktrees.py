"""Finds the journal of a worktree, wherever it has moved."""

from __future__ import annotations

import os

from .._hookline.core.project import Project, find_project, is_within
from ..rules.stored import worktree_key
from .journal import Journal
from .scan import Worktree

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .store import Store


def journal_of(store: Store, project: Project) -> Journal:
    return Journal(Worktree(store, worktree_key(project), project.root, project.worktrees()))


def journal_around(store: Store, project: Project) -> Journal:
    """For the user's commands. Without git, only the store knows where the project begins."""
    has_turns = "EXISTS (SELECT 1 FROM turns WHERE worktree = worktrees.id)"
    rows = store.tuples(f"SELECT key, root FROM worktrees WHERE {has_turns} ORDER BY used")
    around = {
        os.fsdecode(root): key for key, root in rows if is_within(project.root, os.fsdecode(root))
    }
    if project.git_dir or not around or any(key == worktree_key(project) for key, _ in rows):
        return journal_of(store, project)
    root = max(around, key=len)
    return Journal(Worktree(store, around[root], root))


def journals_of_session(store: Store, session: str, project: Project) -> list[Journal]:
    """Those in which the session has a turn or a call open."""
    rows = store.tuples(
        "SELECT key, root FROM worktrees WHERE id IN ("
        " SELECT worktree FROM turns WHERE session = ?1 AND state = 'open' UNION"
        " SELECT worktree FROM calls JOIN turns ON turns.id = calls.turn"
        " WHERE session = ?1 AND calls.state != 'done')",
        session,
    )
    journals = []
    for key, stored in rows:
        root = project.root if key == worktree_key(project) else os.fsdecode(stored)
        found = find_project(root)
        if found.root == root and (now := worktree_key(found)) != key:
            # The call has replaced or deleted the repository, and that must be undoable too.
            moved = store.run("UPDATE OR IGNORE worktrees SET key = ? WHERE key = ?", now, key)
            key = now if moved.rowcount else key
        journals.append(Journal(Worktree(store, key, root, project.worktrees())))
    return journals
