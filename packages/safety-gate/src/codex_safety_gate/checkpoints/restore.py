"""Undo and redo: working out what goes back, and writing it.

Nothing is overwritten or removed unless the store holds it, and the step is recorded before the
first file is touched. So an undo that is killed half-way can be run again, or redone.
"""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from sqlite3 import Row

from .._hookline.core.errors import HooklineError
from .._hookline.core.spelling import folded, ignores_case
from .journal import AGENT, DONE, ENDED, OUTSIDE, UNDO, Journal
from .scan import Worktree
from .scope import EVERYTHING
from .versions import GAPS, Change, Version, ancestors, is_below, outermost
from .writer import Writer

_CHANGES = """
SELECT changes.*, calls.turn, number, traits, heads, is_inexact, is_cut FROM changes
JOIN calls ON calls.id = changes.call JOIN turns ON turns.id = calls.turn
WHERE worktree = ? AND {} ORDER BY changes.id DESC"""

CHANGED_SINCE = "changed since by you or another session"


@dataclass
class Plan:
    """`steps` lead from each file's present version to its earlier one. `kept` gives reasons."""

    turns: list[int]
    steps: list[Change] = field(default_factory=list)
    kept: dict[str, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    changes: dict[int, str] = field(default_factory=dict)  # The path of each that it takes back.
    failed: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Request:
    """`to` is a turn's or a call's id. `is_protected` tells the paths that must not change."""

    paths: Sequence[str] = (EVERYTHING,)
    to: str | None = None
    force: bool = False
    is_protected: Callable[[str], bool] = lambda path: False


def plan_undo(journal: Journal, request: Request) -> Plan:
    journal.catch_up(is_late=True)
    worktree = journal.worktree
    condition = "kind = ? AND (undone_by IS NULL OR was_kept AND ?)"
    rows = worktree.store.run(_CHANGES.format(condition), worktree.id, AGENT, request.force)
    # Where `a` and `A` are one file, taking back half of a rename would only remove it.
    key = folded if ignores_case(worktree.root) else str
    wanted = [row for row in rows if any(_is_wanted(row, path, key) for path in request.paths)]
    if request.to:
        chosen = _since(worktree, wanted, request.to)
    else:
        chosen = _latest_turn([row for row in wanted if OUTSIDE not in row["traits"]])
    if not chosen:
        raise HooklineError("There is nothing to undo here. `safety-gate history` lists the turns.")
    plan = _plan(journal, chosen, request)
    plan.warnings += _warnings(journal, chosen, wanted)
    return plan


def plan_redo(journal: Journal) -> Plan:
    journal.catch_up(is_late=True)
    worktree = journal.worktree
    latest = worktree.store.value(
        "SELECT max(id) FROM turns WHERE worktree = ? AND kind = ?", worktree.id, UNDO
    )
    if latest is None:
        raise HooklineError("There is no undo to take back here.")
    rows = worktree.store.run(_CHANGES.format("turns.id = ?"), worktree.id, latest).fetchall()
    plan = _plan(journal, rows, Request())
    plan.turns = [latest]
    return plan


def undo(journal: Journal, plan: Plan) -> None:
    store = journal.store
    for turn in plan.turns:  # Whatever changes from now on is not that turn's doing.
        store.run("UPDATE calls SET state = ? WHERE turn = ?", DONE, turn)
    step = journal.add_turn(UNDO, ENDED)
    journal.add_changes(journal.add_call(step, DONE), plan.steps)
    store.commit()
    _write(journal, plan)
    # What failed, as on a full disk, is left for the next undo to try again.
    rows = [
        (step, path in plan.kept, change)
        for change, path in plan.changes.items()
        if path not in plan.failed
    ]
    store.run_many("UPDATE changes SET undone_by = ?, was_kept = ? WHERE id = ?", rows)


def redo(journal: Journal, plan: Plan) -> None:
    _write(journal, plan)
    if not plan.failed:
        (step,) = plan.turns
        store = journal.store
        store.run("UPDATE changes SET undone_by = NULL, was_kept = 0 WHERE undone_by = ?", step)
        # The record stays until it expires, since it refers to the versions that were replaced.
        store.run("UPDATE turns SET kind = 'redone' WHERE id = ?", step)


def parse_id(text: str) -> tuple[int, int | None]:
    """`12` is a turn, and `12.3` its third call."""
    turn, dot, number = text.partition(".")
    if not all(one.isdecimal() and len(one) < 12 for one in (turn, number if dot else "0")):
        raise HooklineError(f"{text!r} is no id. `safety-gate history` lists them, as 12 or 12.3.")
    return int(turn), int(number) if dot else None


def _is_wanted(row: Row, path: str, key: Callable[[str], str]) -> bool:
    """A folder around the path comes back with it, but is not otherwise touched."""
    changed, path = key(os.fsdecode(row["path"])), key(path)
    return is_below(changed, path) or (is_below(path, changed) and not row["after"])


def _latest_turn(rows: list[Row]) -> list[Row]:
    """A turn that only made a scratch file and removed it again has changed nothing."""
    by_turn: dict[int, list[Row]] = {}
    for row in rows:
        by_turn.setdefault(row["turn"], []).append(row)
    for group in by_turn.values():
        first = {row["path"]: row["before"] for row in group}
        last = {row["path"]: row["after"] for row in reversed(group)}
        if first != last:
            return group
    return []


def _since(worktree: Worktree, rows: list[Row], wanted_id: str) -> list[Row]:
    turn, number = parse_id(wanted_id)
    call = worktree.store.run(
        "SELECT calls.id, traits FROM calls JOIN turns ON turns.id = calls.turn"
        " WHERE worktree = ?1 AND kind = ?2 AND turns.id = ?3 AND (number = ?4 OR ?4 IS NULL)"
        " ORDER BY number",
        *(worktree.id, AGENT, turn, number),
    ).fetchone()
    if call is None:
        raise HooklineError(
            f"This worktree has no {wanted_id}. `safety-gate history` lists the ids."
        )
    if OUTSIDE in call["traits"] and number is not None:
        return [row for row in rows if row["call"] == call["id"]]
    return [row for row in rows if row["call"] >= call["id"] and OUTSIDE not in row["traits"]]


def _plan(journal: Journal, rows: list[Row], request: Request) -> Plan:
    """`rows` are changes, newest first."""
    worktree = journal.worktree
    by_path: dict[str, list[Row]] = {}
    for row in rows:
        by_path.setdefault(os.fsdecode(row["path"]), []).append(row)
    # The present state is saved first. The folders are looked at whole, for what is new in them.
    journal.sync(outermost(by_path), is_late=True)
    foreign = set() if request.force else _of_other_branches(worktree, rows)
    plan = Plan(sorted({row["turn"] for row in rows}))
    for path, chain in sorted(by_path.items()):
        present = worktree.version(path)
        target, reason = _walk_back(present, chain, foreign, request.force)
        if target != present and (obstacle := _obstacle(path, present, target, request)):
            target, reason = present, obstacle
        if target != present:
            plan.steps.append(Change(path, present, target))
        if reason:
            plan.kept[path] = f"only partly taken back: {reason}" if target != present else reason
        plan.changes |= {row["id"]: path for row in chain}
    _drop_impossible(worktree, plan)
    return plan


def _walk_back(
    present: Version, chain: list[Row], foreign: set[int], force: bool
) -> tuple[Version, str]:
    """The earliest version that loses nobody else's change, and why it is no earlier."""
    version = present
    for count, row in enumerate(chain):
        # The file may be back already, by the user's hand or by an undo that was cut short.
        is_back = version != row["after"] and any(version == one["before"] for one in chain[count:])
        if is_back:
            continue
        if row["id"] in foreign:
            return version, "committed on another branch or before a pull; git has it"
        if version != row["after"] and not force:
            return version, CHANGED_SINCE
        earlier = Version(row["before"])
        if all(Version(one["before"]).gap for one in chain[count:]):
            return version, f"cannot be brought back: {GAPS[earlier.gap]}"
        version = earlier
    return version, ""


def _obstacle(path: str, present: Version, target: Version, request: Request) -> str:
    if present.gap:
        return GAPS[present.gap]
    if target.gap:
        return f"cannot be brought back: {GAPS[target.gap]}"
    return (
        "only you can take this back, with `safety-gate undo`" if request.is_protected(path) else ""
    )


def _of_other_branches(worktree: Worktree, rows: list[Row]) -> set[int]:
    """The changes whose undoing would put what another commit holds in place of this one's."""
    by_heads: dict[str, list[Row]] = {}
    for row in rows:
        by_heads.setdefault(row["heads"], []).append(row)
    foreign = set()
    for heads, group in by_heads.items():
        paths = {os.fsdecode(row["path"]) for row in group}
        for repository, inside in worktree.repositories.grouped(paths).items():
            start = json.loads(heads).get(repository.prefix, "") if repository else ""
            if not repository or not (left := repository.commits_left(start)):
                continue
            now = repository.committed(repository.head, inside)
            earlier = [repository.committed(commit, inside) for commit in dict.fromkeys(left)]
            members = set(inside)
            for row in group:
                path, before = os.fsdecode(row["path"]), Version(row["before"])
                if path not in members or before.is_folder:
                    continue
                ids = worktree.ids_of(before) if before else {None}
                if now.get(path) not in ids and any(tree.get(path) in ids for tree in earlier):
                    foreign.add(row["id"])
    return foreign


def _drop_impossible(worktree: Worktree, plan: Plan) -> None:
    """Leave out the steps that have no bytes to write, or that other files stand in the way of."""
    needed = [step.after.content for step in plan.steps if step.after.content]
    available = {content for content, _ in worktree.contents(needed)}
    steps = {step.path: step for step in plan.steps}

    def keep(path: str, reason: str) -> None:
        del steps[path]
        if reason:
            plan.kept[path] = reason

    def planned(path: str) -> Version:
        return steps[path].after if path in steps else worktree.version(path)

    for step in reversed(plan.steps):  # What is in a folder comes before the folder.
        if step.after.content and step.after.content not in available:
            keep(step.path, "cannot be brought back: git no longer has it")
        elif step.before.is_folder and not step.after.is_folder:
            entries = os.listdir(worktree.full(step.path)) if _can_list(worktree, step.path) else []
            if any(f"{step.path}/{one}" not in steps for one in entries):
                keep(step.path, "a folder with other files is there now" if step.after else "")
    for step in list(steps.values()):
        if step.after and any(planned(folder).is_file for folder in ancestors(step.path)):
            keep(step.path, "a file or link stands where its folder was")
    # A folder whose files all stay away, as after a change of branch, need not come back empty.
    wanted = {
        folder for step in steps.values() if step.after.is_file for folder in ancestors(step.path)
    }
    around = {folder for path in plan.kept for folder in ancestors(path)}
    for folder in sorted(around - wanted, reverse=True):
        is_new = folder in steps and not steps[folder].before
        if is_new and not any(is_below(path, folder) for path in steps if path != folder):
            keep(folder, "")
    plan.steps = list(steps.values())


def _can_list(worktree: Worktree, folder: str) -> bool:
    return os.access(worktree.full(folder), os.R_OK | os.X_OK)


def _warnings(journal: Journal, chosen: list[Row], wanted: list[Row]) -> list[str]:
    warnings = []
    turns = {row["turn"] for row in chosen}
    is_open = any(call["turn"] in turns for call in journal.open_calls())
    if is_open or any(row["is_inexact"] for row in chosen):
        warnings.append(
            "The turn had no clear end, so this may include your own later edits."
            " `safety-gate redo` brings them back."
        )
    if any(row["is_cut"] for row in chosen):
        warnings.append("The turn's earliest calls are past the store's limits, and stay.")
    heads = journal.worktree.repositories.heads()
    started = json.loads(chosen[-1]["heads"])
    if any(heads.get(prefix) not in (head, "") for prefix, head in started.items()):
        warnings.append(
            "Commits were made or checked out during or after the turn. Undo restores files, not"
            " refs: commits, branches and the index stay as they are."
        )
    taken = {row["call"] for row in chosen}
    outside = [
        r
        for r in wanted
        if r["turn"] in turns and r["call"] not in taken and OUTSIDE in r["traits"]
    ]
    for turn, number in sorted({(row["turn"], row["number"]) for row in outside})[-3:]:
        warnings.append(
            f"What changed between the calls stays. See `safety-gate diff {turn}.{number}`."
        )
    return warnings


def _write(journal: Journal, plan: Plan) -> None:
    worktree = journal.worktree
    paths = [step.path for step in plan.steps]
    plan.failed = Writer(worktree).apply(plan.steps)
    plan.steps = [step for step in plan.steps if step.path not in plan.failed]
    worktree.scan(outermost(paths))
    worktree.set_owners(dict.fromkeys(paths, ""))
