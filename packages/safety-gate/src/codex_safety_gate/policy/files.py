"""The policy for reading, writing and changing the permissions of files."""

from __future__ import annotations

import os

from ..analysis.effects import IGNORED, UNTRACKED, FileEffect
from ..analysis.markers import UNKNOWN, is_known
from . import names
from .context import Finding, PolicyContext
from .places import is_harmless_device, is_in_etc, is_placed
from .repositories import children, selected

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_READS = ("use", "read", "search", "copy", "upload", "stage", "force-stage")
_REMOVALS = ("delete", "unlink", "erase", "move", "git-remove")
_PATCHES = ("patch", "repatch")


def judge_file(context: PolicyContext, effect: FileEffect) -> Iterator[Finding]:
    action, typed = effect.action, effect.target.path
    if is_harmless_device(typed) and action not in ("delete", "unlink"):
        return
    follows = action not in ("delete", "unlink", "move", "git-remove") or effect.target.selection
    path = context.places.real(typed, bool(follows)) if is_placed(typed) else typed
    yield from context.listed_paths(path, changes=action not in _READS)
    if action in _READS:
        if context.is_in_store(path, or_around=action in ("search", "copy", "upload")):
            yield context.finding("gate-store", path)
        yield from _read(context, effect, path)
    elif action in _REMOVALS:
        from .removals import judge_removal

        yield from judge_removal(context, effect, path)
    elif is_placed(path) and action.startswith("chmod"):
        yield from _permissions(context, action, path)
    elif is_placed(path):
        for one in [path, *_named_below(effect, path)]:
            yield from _write(context, effect, one)


def _named_below(effect: FileEffect, path: str) -> list[str]:
    """What a selection asks for by name, as in `find . -name .env`."""
    selection = effect.target.selection
    return [os.path.join(path, name) for name in selection.names] if selection else []


def _read(context: PolicyContext, effect: FileEffect, path: str) -> Iterator[Finding]:
    action, selection = effect.action, effect.target.selection
    if action == "use" or context.is_new(path):
        return
    rule = "secret-commit" if action.endswith("stage") else "secret-read"
    candidates = [path, *_named_below(effect, path)]
    if selection and os.path.isdir(path):
        candidates = candidates[1:]
        if action == "read" or not context.places.worktree_of(path):
            candidates += [one for one in children(path) if selection.accepts(one, IGNORED)]
    elif effect.target.path != path:
        candidates.append(effect.target.path)
    if action != "read" and os.path.isdir(path):
        candidates += _inside(context, effect, path)
        is_routine = action == "search" and os.path.basename(path) in (".codex", ".config")
        if not (selection or is_routine) and names.holds_home_secrets(path, context.places.home):
            yield context.finding(rule, path)
        if entry := context.rules.below("denied_paths", path, context.places, action == "search"):
            yield context.finding("denied-path", path, entry)
    for one in candidates:
        if context.is_secret(one) and not names.is_excluded(one, effect.excluded):
            yield context.finding(rule, one)


def _inside(context: PolicyContext, effect: FileEffect, folder: str) -> list[str]:
    """The files in a folder that an action on the whole folder is held to."""
    action, selection = effect.action, effect.target.selection
    if action.endswith("stage"):
        states = (UNTRACKED, IGNORED) if action == "force-stage" else (UNTRACKED,)
        repository = context.repositories.holding(folder)
        files = repository.unsaved(folder) if repository else {}
        files = {file: state for file, state in files.items() if state in states}
        return list(selected(selection, folder, files, deep=False))
    # Searching or copying a whole project is everyday work, though it holds a `.env`.
    if selection or (action != "upload" and folder == context.places.worktree_of(folder)):
        return []
    if action == "search" and not names.is_key_folder(folder):
        return []
    return children(folder)


def _write(context: PolicyContext, effect: FileEffect, path: str) -> Iterator[Finding]:
    action, places = effect.action, context.places
    is_folder, exists = os.path.isdir(path), os.path.lexists(path)
    if exists and action in ("create", "mkdir"):
        return
    if action == "mkdir":
        if places.is_gate_path(path):
            yield context.finding("gate-files", path)
        context.created.add(path)
        return
    if effect.target.widened and not os.path.isfile(path) and not path.startswith("/dev/"):
        return  # The agent's shell may have a variable that we cannot see.
    if places.is_gate_path(path) or (path.endswith(UNKNOWN) and _is_gate_folder(context, path)):
        yield context.finding("gate-files", path)
    if context.is_new(path):
        return
    if path.startswith("/dev/"):
        yield context.finding("disk", path)
    yield from _write_secret(context, action, path, exists)
    root = places.worktree_of(path)
    if context.is_git_internal(path, strictly=action in _PATCHES):
        yield context.finding("git-internals", path)
    elif root is None and not context.is_free(path) and path not in places.temp_folders:
        replaces = (exists and not is_folder) or effect.target.selection is not None
        is_addition = action == "write" and not replaces and places.takes_new_files(path)
        if not is_addition and action not in ("append", "create"):
            yield context.finding("write-outside", path)
    if not exists and is_known(path) and action not in ("edit", "repatch"):
        context.created.add(path)


def _is_gate_folder(context: PolicyContext, path: str) -> bool:
    """Whether unknown files are poured into a folder such as `.codex`."""
    folder = os.path.dirname(path)
    return any(os.path.dirname(one) == folder for one in context.places.gate_paths)


def _write_secret(
    context: PolicyContext, action: str, path: str, exists: bool
) -> Iterator[Finding]:
    is_key_list = os.path.basename(path) == "authorized_keys" and not context.places.worktree_of(
        path
    )
    if not (context.is_secret(path) or is_key_list) or context.places.is_disposable(path):
        return
    if exists or action in ("edit", "repatch") or not context.places.worktree_of(path):
        yield context.finding("secret-write", path)
    elif action != "patch" and (repository := context.repositories.holding(path)):
        edits_ignore_list = any(one.endswith(".gitignore") for one in context.trace.contents)
        if not edits_ignore_list and not repository.ignores(path):
            yield context.finding("secret-unignored", path)


def _permissions(context: PolicyContext, action: str, path: str) -> Iterator[Finding]:
    places = context.places
    if places.is_gate_path(path) or _is_gate_folder(context, os.path.join(path, UNKNOWN)):
        yield context.finding("gate-files", path)
    if places.worktree_of(path) or context.is_free(path) or context.is_new(path):
        return
    if places.is_hidden_in_home(path):
        return  # Fixing the owner or mode of `~/.ssh` or `~/.npm` is routine.
    is_vital = os.path.dirname(path) == os.sep or is_in_etc(path)
    if action == "chmod-tree" or is_vital:
        yield context.finding("permissions", path)
