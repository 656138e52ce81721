"""The policy for reading, writing and changing the permissions of files."""

from __future__ import annotations

import os

from ..analysis.effects import FileEffect
from ..analysis.markers import UNKNOWN, is_known
from .context import Finding, PolicyContext
from .places import is_harmless_device, is_in_etc, is_placed
from .secrets import judge_read, judge_write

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
        yield from judge_read(context, effect, path)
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
    yield from judge_write(context, action, path, exists)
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
