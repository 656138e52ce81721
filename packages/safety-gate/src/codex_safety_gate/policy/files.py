"""The policy for reading, writing and changing the permissions of files."""

from __future__ import annotations

import os

from ..analysis.effects import IGNORED, UNTRACKED, FileEffect
from ..analysis.markers import UNKNOWN, is_known
from . import names
from .places import is_harmless_device, is_in_etc, is_placed
from .repositories import children, selected
from .setting import Finding, Setting

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_READS = ("use", "read", "search", "copy", "upload", "stage", "force-stage")
_REMOVALS = ("delete", "unlink", "erase", "move", "git-remove")
_PATCHES = ("patch", "repatch")
_OPEN_IN_GIT = ("hooks", "info")


def judge_file(setting: Setting, effect: FileEffect) -> Iterator[Finding]:
    action, typed = effect.action, effect.target.path
    if is_harmless_device(typed) and action not in ("delete", "unlink"):
        return
    follows = action not in ("delete", "unlink", "move", "git-remove") or effect.target.selection
    path = setting.places.real(typed, bool(follows)) if is_placed(typed) else typed
    yield from listed_paths(setting, path, changes=action not in _READS)
    if action in _READS:
        yield from _read(setting, effect, path)
    elif action in _REMOVALS:
        from .removals import judge_removal

        yield from judge_removal(setting, effect, path)
    elif is_placed(path) and action.startswith("chmod"):
        yield from _permissions(setting, action, path)
    elif is_placed(path):
        for one in [path, *_named_below(effect, path)]:
            yield from _write(setting, effect, one)


def listed_paths(setting: Setting, path: str, changes: bool) -> Iterator[Finding]:
    """The paths that a rules file names."""
    if entry := setting.rules.covering("denied_paths", path, setting.places):
        yield setting.finding("denied-path", path, entry)
    if changes and (entry := setting.rules.covering("read_only_paths", path, setting.places)):
        yield setting.finding("read-only-path", path, entry)


def _named_below(effect: FileEffect, path: str) -> list[str]:
    """What a selection asks for by name, as in `find . -name .env`."""
    selection = effect.target.selection
    return [os.path.join(path, name) for name in selection.names] if selection else []


def _read(setting: Setting, effect: FileEffect, path: str) -> Iterator[Finding]:
    action, selection = effect.action, effect.target.selection
    if action == "use" or setting.is_new(path):
        return
    rule = "secret-commit" if action.endswith("stage") else "secret-read"
    candidates = [path, *_named_below(effect, path)]
    if selection and os.path.isdir(path):
        candidates = candidates[1:]
        if action == "read" or not setting.places.worktree_of(path):
            candidates += [one for one in children(path) if selection.accepts(one, IGNORED)]
    elif effect.target.path != path:
        candidates.append(effect.target.path)
    if action != "read" and os.path.isdir(path):
        candidates += _inside(setting, effect, path)
        is_routine = action == "search" and os.path.basename(path) in (".codex", ".config")
        if not (selection or is_routine) and names.holds_home_secrets(path, setting.places.home):
            yield setting.finding(rule, path)
        if entry := setting.rules.below("denied_paths", path, setting.places, action == "search"):
            yield setting.finding("denied-path", path, entry)
    for one in candidates:
        if setting.is_secret(one) and not names.is_excluded(one, effect.excluded):
            yield setting.finding(rule, one)


def _inside(setting: Setting, effect: FileEffect, folder: str) -> list[str]:
    """The files in a folder that an action on the whole folder is held to."""
    action, selection = effect.action, effect.target.selection
    if action.endswith("stage"):
        states = (UNTRACKED, IGNORED) if action == "force-stage" else (UNTRACKED,)
        repository = setting.repositories.holding(folder)
        files = repository.unsaved(folder) if repository else {}
        files = {file: state for file, state in files.items() if state in states}
        return list(selected(selection, folder, files, deep=False))
    # Searching or copying a whole project is everyday work, though it holds a `.env`.
    if selection or (action != "upload" and folder == setting.places.worktree_of(folder)):
        return []
    if action == "search" and not names.is_key_folder(folder):
        return []
    return children(folder)


def _write(setting: Setting, effect: FileEffect, path: str) -> Iterator[Finding]:
    action, places = effect.action, setting.places
    is_folder, exists = os.path.isdir(path), os.path.lexists(path)
    if exists and action in ("create", "mkdir"):
        return
    if action == "mkdir":
        if places.is_gate_path(path):
            yield setting.finding("gate-files", path)
        setting.created.add(path)
        return
    if effect.target.widened and not os.path.isfile(path) and not path.startswith("/dev/"):
        return  # The agent's shell may have a variable that we cannot see.
    if places.is_gate_path(path) or (path.endswith(UNKNOWN) and _is_gate_folder(setting, path)):
        yield setting.finding("gate-files", path)
    if setting.is_new(path):
        return
    if path.startswith("/dev/"):
        yield setting.finding("disk", path)
    yield from _write_secret(setting, action, path, exists)
    root = places.worktree_of(path)
    if is_git_internal(setting, path, strictly=action in _PATCHES):
        yield setting.finding("git-internals", path)
    elif root is None and not setting.is_free(path) and path not in places.temp_folders:
        replaces = (exists and not is_folder) or effect.target.selection is not None
        is_addition = action == "write" and not replaces and places.takes_new_files(path)
        if not is_addition and action not in ("append", "create"):
            yield setting.finding("write-outside", path)
    if not exists and is_known(path) and action not in ("edit", "repatch"):
        setting.created.add(path)


def _is_gate_folder(setting: Setting, path: str) -> bool:
    """Whether unknown files are poured into a folder such as `.codex`."""
    folder = os.path.dirname(path)
    return any(os.path.dirname(one) == folder for one in setting.places.gate_paths)


def _write_secret(setting: Setting, action: str, path: str, exists: bool) -> Iterator[Finding]:
    is_key_list = os.path.basename(path) == "authorized_keys" and not setting.places.worktree_of(
        path
    )
    if not (setting.is_secret(path) or is_key_list) or setting.places.is_disposable(path):
        return
    if exists or action in ("edit", "repatch") or not setting.places.worktree_of(path):
        yield setting.finding("secret-write", path)
    elif action != "patch" and (repository := setting.repositories.holding(path)):
        edits_ignore_list = any(one.endswith(".gitignore") for one in setting.trace.contents)
        if not edits_ignore_list and not repository.ignores(path):
            yield setting.finding("secret-unignored", path)


def is_git_internal(setting: Setting, path: str, strictly: bool = False) -> bool:
    """In `.git`. Unless `strictly`, hooks, exclude lists and stale locks are the user's."""
    parts = path.split(os.sep)
    if ".git" not in parts or setting.places.is_disposable(path):
        return False
    root = setting.places.worktree_of(path)
    if root and not strictly and names.is_in_cache(path[len(root) :].partition(".git")[0]):
        return False  # A dependency's clone, which its installer makes again.
    inside = parts[parts.index(".git") + 1 :]
    return strictly or not inside or not (inside[0] in _OPEN_IN_GIT or path.endswith(".lock"))


def _permissions(setting: Setting, action: str, path: str) -> Iterator[Finding]:
    places = setting.places
    if places.is_gate_path(path) or _is_gate_folder(setting, os.path.join(path, UNKNOWN)):
        yield setting.finding("gate-files", path)
    if places.worktree_of(path) or setting.is_free(path) or setting.is_new(path):
        return
    if places.is_hidden_in_home(path):
        return  # Mending the owner or mode of `~/.ssh` or `~/.npm` is routine.
    is_vital = os.path.dirname(path) == os.sep or is_in_etc(path)
    if action == "chmod-tree" or is_vital:
        yield setting.finding("permissions", path)
