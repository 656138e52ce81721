"""Imports Codex's history with a progress bar, for `import`, `repair` and `install`."""

import io
import sys
from collections.abc import Iterator
from typing import TextIO

import click

from ..core.text import plural
from .capture.history import History
from .forgetting import follow_reverts
from .profile import Profile
from .store import Store


def progress_stream() -> TextIO:
    """The terminal itself, since `sys.stderr` would show a bar's control characters as text."""
    return sys.__stderr__ if sys.__stderr__ and sys.stderr.isatty() else io.StringIO()


def describe(history: History) -> str:
    where = history.only.id if history.only else "all your projects"
    size = f"{history.size / 1e6:,.1f} MB"
    return f"{plural(len(history.threads), 'Codex session')} of {where} ({size})"


def read_history(store: Store, profile: Profile, history: History) -> int:
    """Call it with the reading lock. Counts the records that are new."""
    before = store.count()
    with click.progressbar(length=history.size, label="Reading", file=progress_stream()) as bar:
        history.read(store, profile, bar.update)
    follow_reverts(store)
    return max(store.count() - before, 0)


def report(history: History, added: int) -> Iterator[str]:
    yield f"Imported {plural(added, 'record')}. Nothing was sent to a backend."
    if left := history.unreadable:
        yield f"Skipped {plural(len(left), 'file')} that cannot be read, such as {left[0]}."
