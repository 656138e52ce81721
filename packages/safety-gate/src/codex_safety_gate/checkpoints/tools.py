"""The model's two tools. They run outside Codex's sandbox, so they hold themselves to the rules."""

from __future__ import annotations

import os

from .._hookline.core.errors import HooklineError
from .._hookline.core.mcp.tools import Call, Tool

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..policy.context import PolicyContext

_MAX_FILES = 5000
_MAX_LINES = 60


def _undo(call: Call) -> str:
    from . import report, restore
    from .scope import EVERYTHING, relative_to
    from .store import Store
    from .worktrees import journal_around

    context = _context(call)
    with Store() as store:
        journal = journal_around(store, call.project)
        worktree = journal.worktree
        paths = [relative_to(worktree.root, one) for one in _placed(call, context)]
        request = restore.Request(
            paths or [EVERYTHING],
            is_protected=lambda path: context.places.is_gate_path(worktree.full(path)),
        )
        plan = restore.plan_undo(journal, request)
        restore.undo(journal, plan)
    return "\n".join(report.outcome(plan, "Undone", _MAX_LINES))


def _set_aside(call: Call) -> str:
    from .._hookline.core.redaction import redact
    from ..text import listed
    from . import aside
    from .scope import relative_to
    from .store import Store
    from .worktrees import journal_of

    turn = call.meta.get("x-codex-turn-metadata")
    if isinstance(turn, dict) and turn.get("sandbox_mode") == "read-only":
        raise HooklineError("This session is read-only, so nothing was set aside.")
    context, project = _context(call), call.project
    named = _placed(call, context)
    for path in named:
        _refuse_guarded(context, path)
    paths = list(dict.fromkeys(one for path in named for one in aside.unsaved_files(path)))
    if len(paths) > _MAX_FILES:
        raise HooklineError(f"That is over {_MAX_FILES} files. Name fewer, or ask the user.")
    for path in paths:
        _refuse_guarded(context, path)
    if not paths:
        return "Nothing there differs from its commit, so nothing was set aside."
    relative = [relative_to(project.root, one) for one in paths]
    with Store() as store:
        journal = journal_of(store, project)
        # A call that is still open must not be taken to have deleted these files.
        journal.catch_up()
        entry = aside.set_aside(project, paths, redact(call.arguments.get("reason", ""))[:200])
        if journal.open_calls():
            journal.worktree.scan(relative)
    return (
        f"Set aside: {listed(relative, 20)}. Tracked files"
        " are as committed again, the others are gone, and git's index is as it was. Tell the user"
        f" that `safety-gate aside restore {entry}` brings them back."
    )


def _context(call: Call) -> PolicyContext:
    from ..analysis.state import Trace
    from ..policy.context import PolicyContext
    from ..rules import layers

    return PolicyContext(call.project, layers.load(call.project), Trace())


def _placed(call: Call, context: PolicyContext) -> list[str]:
    """The real paths of the `paths` argument, which must lie in this worktree."""
    places, paths = context.places, []
    for typed in call.arguments.get("paths", []):
        if not typed or "\0" in typed:
            raise HooklineError(f"{typed!r} is not a path.")
        path = places.real(os.path.abspath(os.path.expanduser(typed)), follow=False)
        if places.worktree_of(path) != call.project.root:
            raise HooklineError(
                f"{typed} is outside this project's worktree. Leave it to the user."
            )
        paths.append(path)
    return paths


def _refuse_guarded(context: PolicyContext, path: str) -> None:
    rules = [one.rule for one in context.listed_paths(path, changes=True)]
    parts = context.shown(path).lower().split(os.sep)
    rules += ["gate-files"] * (context.places.is_gate_path(path) or ".codex" in parts)
    rules += ["git-internals"] * (".git" in parts)
    rules += ["secret-write"] * context.is_secret(path)
    if broken := [rule for rule in rules if not context.rules.is_off(rule)]:
        raise HooklineError(
            f"Nothing was set aside: {context.shown(path)} is covered by the rule {broken[0]}."
            " Name other paths, or leave it to the user."
        )


_PATHS = {"type": "array", "items": {"type": "string"}}

TOOLS = [
    Tool(
        "undo",
        "Restore the files that the latest turn changed, or only `paths`. Use when the user asks.",
        _undo,
        parameters={"paths": _PATHS},
        destructive=True,
    ),
    Tool(
        "set_aside",
        "Like git stash -u, but works in the sandbox: keeps the uncommitted work in `paths` for"
        " the user, and leaves them as committed.",
        _set_aside,
        parameters={"paths": _PATHS, "reason": {"type": "string"}},
        required=["paths"],
    ),
]
