"""The policy for reading, writing and changing the permissions of files."""

from __future__ import annotations

import os

from ..analysis.effects import READS, REMOVALS, FileEffect, Overwrite
from ..analysis.markers import UNKNOWN, is_known
from .context import Finding, PolicyContext
from .places import is_harmless_device, is_system_folder, is_top_level
from .repositories import children
from .secrets import judge_read, judge_write

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_PATCHES = ("patch", "repatch")


def judge_file(context: PolicyContext, effect: FileEffect) -> Iterator[Finding]:
    action, typed = effect.action, effect.target.path
    if is_harmless_device(typed) and action not in ("delete", "unlink"):
        return
    # A path is not absolute when its start is unknown, and with it where the path lies.
    follows = action not in REMOVALS or effect.target.selection
    path = context.places.real(typed, bool(follows)) if os.path.isabs(typed) else typed
    yield from context.listed_paths(path, changes=action not in READS)
    if action in READS:
        if context.is_in_store(path, or_around=action in ("search", "copy", "upload")):
            yield context.finding("gate-store", path)
        yield from judge_read(context, effect, path)
    elif action in REMOVALS or action == "erase":
        from .removals import judge_removal

        yield from judge_removal(context, effect, path)
    elif os.path.isabs(path) and action.startswith("chmod"):
        yield from _permissions(context, action, path)
    elif os.path.isabs(path):
        for one in [path, *_named_below(effect, path)]:
            yield from _write(context, effect, one)


def _named_below(effect: FileEffect, path: str) -> list[str]:
    """What a selection asks for by name, as in `find . -name .env`."""
    selection = effect.target.selection
    return [os.path.join(path, name) for name in selection.names] if selection else []


def _write(context: PolicyContext, effect: FileEffect, path: str) -> Iterator[Finding]:
    action, places = effect.action, context.places
    exists = os.path.lexists(path)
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
        is_addition = action in ("append", "create")
        if not is_addition and not _may_write_outside(context, effect, path):
            yield context.finding("write-outside", path)
    if not exists and is_known(path) and action not in ("edit", "repatch"):
        context.created.add(path)


def _may_write_outside(context: PolicyContext, effect: FileEffect, path: str) -> bool:
    """Nothing is lost with a new file, nor with an edit that another repository can take back."""
    places, (folder, name) = context.places, os.path.split(path)
    if places.is_system_or_start_up(path) or effect.target.selection:
        return False
    if os.path.isdir(path) or name == UNKNOWN or not is_known(folder):
        # Files of unknown names, as from an archive, may replace those that are there.
        is_empty = is_known(folder) and not children(folder if name == UNKNOWN else path, 1)
        return is_empty or places.takes_new_files(path)
    if effect.action == "repatch" and _is_taken_away(context, effect.target.path):
        return False
    if not os.path.lexists(path):
        is_allowed = effect.action != "repatch"
    elif _has_backup(context, effect):
        return True
    else:
        repository = context.repositories.holding(path)
        is_clean = repository and repository.is_readable and not repository.unsaved(path)
        is_allowed = bool(repository and is_clean and repository.tracks(path))
    if is_allowed:
        context.written_outside.add(path)
    return is_allowed or context.was_written_outside(path)


def _has_backup(context: PolicyContext, change: FileEffect) -> bool:
    """Whether the call has first copied the file to a new name beside it, as in `cp a a.bak`."""
    path, effects = change.target.path, context.trace.effects
    is_copied = any(
        isinstance(one, FileEffect) and (one.action, one.target.path) == ("copy", path)
        for one in effects[: effects.index(change)]
    )
    return is_copied and any(new.startswith(path) for new in context.written_outside)


def _is_taken_away(context: PolicyContext, path: str) -> bool:
    """Whether a patch deletes or moves the file, which is more than an edit."""
    overwrites = (one for one in context.trace.effects if isinstance(one, Overwrite))
    return any(path == (one.source or one.path) for one in overwrites)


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
    is_vital = is_top_level(path) or is_system_folder(path)
    if action == "chmod-tree" or is_vital:
        yield context.finding("permissions", path)
