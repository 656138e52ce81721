"""`undo`, `redo`, `history`, `diff` and `aside`."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any

import click

from .. import NAME
from .._hookline.core import files, known_secrets
from .._hookline.core.errors import HooklineError
from .._hookline.core.project import find_project, is_within
from .._hookline.core.spelling import real_path
from .._hookline.core.terminal import echo_json
from .._hookline.core.text import in_codex
from ..checkpoints import aside as asides
from ..checkpoints import history as histories
from ..checkpoints import report, restore
from ..checkpoints.journal import Journal
from ..checkpoints.scope import EVERYTHING, relative_to
from ..checkpoints.store import Store
from ..checkpoints.worktrees import journal_around
from ..policy import names
from ..text import escaped, listed
from .caller import refuse_agents

_MAX_LINES = 200
_USERS_ONLY = "open the checkpoints, except through the `undo` tool"
_yes = click.option("-y", "--yes", is_flag=True, help="Do not ask.")
_json = click.option("--json", "as_json", is_flag=True, help="Print it as JSON.")


@click.command()
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@click.option("--to", metavar="ID", help="Go back to before this turn or call of `history`.")
@click.option("--force", is_flag=True, help="Also restore files that have changed since.")
@click.option("--dry-run", is_flag=True, help="Only list the changes.")
@_yes
def undo(paths: tuple[str, ...], to: str | None, force: bool, dry_run: bool, yes: bool) -> None:
    """Take back the latest turn that changed files. Again goes a turn further back."""

    def plan(journal: Journal) -> restore.Plan:
        inside = [_inside(journal.worktree.root, path) for path in paths]
        return restore.plan_undo(journal, restore.Request(inside or [EVERYTHING], to, force))

    if _carry_out("undo", plan, restore.undo, dry_run=dry_run, yes=yes):
        is_typed_in_codex = "CODEX_THREAD_ID" in os.environ
        redo = in_codex(NAME, "redo --yes") if is_typed_in_codex else "safety-gate redo"
        click.echo(f"`{redo}` takes this back.")


@click.command()
@_yes
def redo(yes: bool) -> None:
    """Take the latest undo back."""
    _carry_out("redo", restore.plan_redo, restore.redo, dry_run=False, yes=yes)


@click.command()
@click.option("-n", "--limit", type=click.IntRange(1), default=20, help="How many turns (20).")
@_json
def history(limit: int, as_json: bool) -> None:
    """List the turns and calls that changed files in this worktree, newest first."""
    with _journal() as journal:
        turns = histories.turns(journal, find_project(journal.worktree.root), limit)
    if as_json:
        echo_json(turns)
    else:
        lines = [line for turn in turns for line in _turn_lines(turn)]
        click.echo("\n".join(lines) or "No turn has changed files in this worktree.")


@click.command()
@click.argument("entry", required=False, metavar="[ID]")
def diff(entry: str | None) -> None:
    """Show what a turn or call of `history` changed, by default the latest turn."""
    home = real_path(os.path.expanduser("~"))
    lines: list[str] = []
    with _journal() as journal:
        worktree = journal.worktree
        known_secrets.learn(find_project(worktree.root))
        changes = histories.changes_of(journal, *(restore.parse_id(entry) if entry else (0, None)))
        secret = [one for one in changes if names.may_be_secret(worktree.full(one.path), home)]
        hidden = {version.content for one in secret for version in (one.before, one.after)} - {""}
        mask = report.masking(worktree, secret)
        for change in histories.without_folders(changes):
            is_hidden = change in secret or hidden & {change.before.content, change.after.content}
            lines += report.diff(worktree, change, None if is_hidden else mask)
    click.echo("\n".join(lines) or "It left every file as it was.")


@click.group(invoke_without_command=True)
@click.pass_context
def aside(context: click.Context) -> None:
    """List, restore or drop the work that the model has set aside."""
    if context.invoked_subcommand is None:
        context.invoke(list_aside)


@aside.command("list")
@_json
def list_aside(as_json: bool = False) -> None:
    """List what is set aside, in every project."""
    refuse_agents(_USERS_ONLY)
    entries = [
        {
            "id": one["id"],
            "time": files.timestamp(one["time"]),
            "project": one["root"],
            "reason": one["reason"],
            "files": list(one["left"]),
        }
        for one in asides.entries()
    ]
    lines = [
        f"{one['id']}  {_local(one['time'])}  {one['project']}  {escaped(one['reason'])}\n"
        f"    {listed(one['files'], 8)}"
        for one in entries
    ]
    if as_json:
        echo_json(entries)
    else:
        click.echo("\n".join(lines) or "Nothing is set aside.")


@aside.command("restore")
@click.argument("entry_id", metavar="ID")
def restore_aside(entry_id: str) -> None:
    """Put the files back. One that has changed since is left, and stays set aside."""
    refuse_agents(_USERS_ONLY)
    entry, project = asides.find(entry_id), find_project()
    is_moved_here = project.key == entry["key"] and entry["root"] not in project.worktrees()
    root = project.root if is_moved_here else entry["root"]
    if not os.path.isdir(root):
        raise HooklineError(f"{root} is gone. The files are in {asides.copy_of(entry, '')}.")
    if kept := asides.restore(entry, root):
        raise HooklineError(
            f"Restored all but {listed(kept, 20)}, which changed since."
            f" Their copies stay in {asides.copy_of(entry, '')}."
        )
    click.echo(f"Restored {listed(list(entry['left']), 20)} in {root}.")


@aside.command("drop")
@click.argument("entry_id", metavar="ID")
@_yes
def drop_aside(entry_id: str, yes: bool) -> None:
    """Delete what was set aside, for good."""
    refuse_agents(_USERS_ONLY)
    entry = asides.find(entry_id)
    if yes or _confirm(f"Delete the only copy of {listed(list(entry['left']))}?"):
        asides.drop(entry)
        click.echo(f"Dropped {entry_id}.")


@contextmanager
def _journal() -> Iterator[Journal]:
    refuse_agents(_USERS_ONLY)
    with Store() as store:
        yield journal_around(store, find_project())


def _carry_out(
    name: str,
    make_plan: Callable[[Journal], restore.Plan],
    apply: Callable[[Journal, restore.Plan], None],
    *,
    dry_run: bool,
    yes: bool,
) -> bool:
    shown = None
    if dry_run or not yes:
        # The store is not held while the user thinks, or every session would wait for it.
        with _journal() as journal:
            shown = make_plan(journal)
            click.echo(_heading(name, journal, shown))
        click.echo("\n".join(report.listing(shown, sys.maxsize if dry_run else _MAX_LINES)))
        if dry_run or not _confirm(f"{name.capitalize()} this?"):
            return False
    with _journal() as journal:
        plan = make_plan(journal)
        if shown and _steps(plan) != _steps(shown):
            raise HooklineError("Files changed in the meantime, so nothing was done. Run it again.")
        heading = _heading(name, journal, plan)
        apply(journal, plan)
    lines = [heading, *report.listing(plan, _MAX_LINES)] if plan.failed or not shown else []
    click.echo("\n".join([*lines, report.summary(plan, f"{name.capitalize()}ne")]))
    if plan.failed:
        raise HooklineError(f"Some files could not be written. Fix that, and run `{name}` again.")
    return bool(plan.steps)


def _steps(plan: restore.Plan) -> list[tuple[str, str, str]]:
    return [(step.path, step.before, step.after) for step in plan.steps]


def _heading(name: str, journal: Journal, plan: restore.Plan) -> str:
    if name == "redo":
        return "Taking back the latest undo:"
    turns = histories.described(journal, find_project(journal.worktree.root), plan.turns)
    return "\n".join(f"Turn {_title(turn)}" for turn in reversed(turns))


def _confirm(question: str) -> bool:
    """Codex's `!` commands have no input, and a script may have none either."""
    try:
        return click.confirm(question)
    except click.Abort:
        if sys.stdin.isatty():
            raise
        click.echo()
        raise HooklineError(
            "Nothing was done. To go ahead without a question, add --yes."
        ) from None


def _inside(root: str, typed: str) -> str:
    folder, name = os.path.split(os.path.abspath(typed))
    path = os.path.join(real_path(folder), name)
    if not is_within(path, root):
        raise HooklineError(f"{typed} is not in {root}.")
    return relative_to(root, path)


def _title(turn: dict[str, Any]) -> str:
    return f"{turn['id']}  {_local(turn['time'])}  {turn['prompt'][:100]}".rstrip()


def _turn_lines(turn: dict[str, Any]) -> Iterator[str]:
    yield _title(turn) + "  (undone)" * turn["undone"]
    for call in turn["calls"]:
        command = "(changed between calls)" if call["outside_calls"] else call["command"][:100]
        yield f"  {call['id']}  {command}"
        for kind in ("deleted", "modified", "added"):
            if paths := [one["path"] for one in call["files"] if one["change"] == kind]:
                yield f"      {kind} {listed(paths, 6)}"
    if gaps := turn["not_saved"]:
        yield f"  not saved: {listed([f'{path} ({why})' for path, why in gaps.items()])}"


def _local(time: str) -> str:
    return datetime.fromisoformat(time).astimezone().strftime("%Y-%m-%d %H:%M")
