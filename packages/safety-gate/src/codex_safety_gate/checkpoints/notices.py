"""What the user and the model are told when work disappears, or cannot be saved."""

from __future__ import annotations

import os

from .. import NAME
from .._hookline.core.text import in_codex, one_line
from ..text import listed
from .versions import GAPS, Version

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from .store import Store

HOME_FOLDER = (
    "the home folder is never copied whole, so `undo` covers only the files that a call names."
    " Start Codex in a project's folder."
)


class Loss:
    def __init__(self, path: bytes, before: str, command: str) -> None:
        self.path = os.fsdecode(path)
        self.is_held = bool(Version(before).content)
        self.command = command


def take_losses(store: Store, session: str, listener: int) -> list[Loss]:
    """Those that this listener has not heard of."""
    rows = store.tuples(
        "SELECT changes.id, path, before, command FROM changes"
        " JOIN calls ON calls.id = changes.call JOIN turns ON turns.id = calls.turn"
        " WHERE untold AND untold & ? AND session = ? AND undone_by IS NULL"
        " ORDER BY was_users DESC, path",
        *(listener, session),
    )
    told = [(listener, row[0]) for row in rows]
    store.run_many("UPDATE changes SET untold = untold & ~? WHERE id = ?", told)
    return [Loss(*row[1:]) for row in rows]


def for_user(losses: Sequence[Loss]) -> str:
    undo = in_codex(NAME, "undo --yes")
    return f"safety-gate: {_what_happened(losses)} To take the turn back:\n{undo}"


def for_model(losses: Sequence[Loss]) -> str:
    return (
        f"safety-gate: {_what_happened(losses)} This session did not make that work. Tell the user."
        " If it was not meant, do not rewrite it from memory: the `undo` tool restores it."
    )


def of_gaps(gaps: dict[str, str], is_new: Callable[[str], bool]) -> str:
    """Git's own folders and other worktrees are never held, and go without saying."""
    by_reason: dict[str, list[str]] = {}
    for path, gap in gaps.items():
        if gap not in ("repository", "worktree"):
            by_reason.setdefault(gap, []).append(path or ".")
    parts = [
        f"{listed(paths)} ({GAPS[gap]})" for gap, paths in by_reason.items() if is_new(f"gap {gap}")
    ]
    return f"`undo` will not cover {'; '.join(parts)}." if parts else ""


def _what_happened(losses: Sequence[Loss]) -> str:
    command = one_line(losses[0].command, 60)
    text = f"`{command}` deleted, emptied or reverted {listed([one.path for one in losses])}."
    if unheld := [one.path for one in losses if not one.is_held]:
        text += f" No copy is held of {listed(unheld)}."
    return text
