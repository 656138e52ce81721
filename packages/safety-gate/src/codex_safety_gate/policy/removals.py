"""The policy for deleting, emptying and moving files, and for what git discards."""

from __future__ import annotations

import os

from .. import NAME
from .._hookline.core import dirs
from .._hookline.core.project import is_within
from ..analysis.effects import (
    IGNORED,
    TRACKED_WORK,
    UNTRACKED,
    Discard,
    FileEffect,
    Overwrite,
    Selection,
    Target,
)
from ..analysis.markers import UNKNOWN, is_known, readable
from ..git import ask
from ..text import listed
from . import names
from .context import Finding, PolicyContext, Stake
from .ignored import repositories_with_work
from .repositories import children, selected

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_MAX_COMPARED = 10_000_000
_SAMPLES_OF_GIT = ("HEAD", "index", "config", "objects/pack/pack-0.pack", "refs/heads/main")


def judge_removal(context: PolicyContext, effect: FileEffect, path: str) -> Iterator[Finding]:
    if not os.path.isabs(path):
        if path.rstrip("*.") in (UNKNOWN + "/", UNKNOWN + "\\") and effect.action == "delete":
            yield Finding("empty-variable", readable(path))
        return
    variable = effect.target.widened
    folder, name = os.path.split(path)
    if variable and name == "*" and folder in context.places.temp_folders:
        yield Finding("empty-variable", f"${variable} is empty, which leaves {path}")
    for finding in _removal(context, effect, path):
        if variable and finding.rule in ("delete-outside", "delete-project"):
            yield Finding("empty-variable", f"${variable} is empty, which leaves {finding.subject}")
        else:
            yield finding


def _removal(context: PolicyContext, effect: FileEffect, path: str) -> Iterator[Finding]:
    action, selection, places = effect.action, effect.target.selection, context.places
    root = places.worktree_of(path)
    is_folder = os.path.isdir(path) and not os.path.islink(path)
    if places.is_gate_path(path):
        yield context.finding("gate-files", path)
    if action != "move":
        yield from _moved_here(context, path, selection)
    if context.is_new(path) or (selection and path in places.temp_folders):
        return
    if is_folder and action == "unlink" and not selection:
        return  # Without `-r`, `rm` leaves folders alone.
    if path.startswith("/dev/") and not context.is_free(path):
        yield context.finding("disk", path)
    elif root is None and not context.is_free(path) and not _is_taken_in(context, action, path):
        is_secret = not is_folder and context.is_secret(path)
        yield context.finding("secret-write" if is_secret else "delete-outside", path)
    elif root == path and not selection and _is_home_of_session(context, root):
        yield context.finding("delete-project", path)
    elif context.is_git_internal(path) and not _only_locks(selection):
        yield context.finding("git-internals", path)
    if is_folder:
        yield from _guarded_below(context, path, selection, action != "unlink")
    elif root and _is_users_secret(context, path) and not names.is_in_cache(path[len(root) :]):
        yield context.finding("secret-write", path)
    if root and not context.is_free(path):
        yield from _in_project(context, effect, path, root)


def judge_overwrite(context: PolicyContext, effect: Overwrite) -> Iterator[Finding]:
    """As for `rm`, unless the new content is the same or is an edit of the old."""
    if not os.path.isabs(effect.path):
        return
    path = context.places.real(effect.path, follow=bool(effect.source) and not effect.is_moved)
    source = effect.source and context.places.real(effect.source, follow=False)
    if path == source:
        return
    if not os.path.isdir(source) and not os.path.isdir(path):
        yield from _moved_here(context, path, None)
        root = context.places.worktree_of(path)
        is_vacant = not os.path.isfile(path) or path in context.moved.values()
        if root and not is_vacant and not context.is_free(path) and not _is_same(path, source):
            if source and context.is_new(source) and _was_read(context, path):
                context.stakes.append(Stake(root, path, None, True, {path}))
            else:
                yield from _in_project(context, FileEffect("unlink", Target(path)), path, root)
    if effect.is_moved and is_known(path + source):
        context.moved[path] = context.moved.pop(source, source)


def _moved_here(
    context: PolicyContext, path: str, selection: Selection | None
) -> Iterator[Finding]:
    """What the call has moved to a place is lost with that place."""
    for place, origin in list(context.moved.items()):
        root = context.places.worktree_of(origin)
        is_taken = is_within(place, path) and selected(selection, path, {place: UNTRACKED}, True)
        if root and is_taken:
            yield from _in_project(context, FileEffect("delete", Target(origin)), origin, root)


def _is_same(path: str, other: str) -> bool:
    import filecmp

    is_small = os.path.isfile(other) and os.path.getsize(path) < _MAX_COMPARED
    return is_small and filecmp.cmp(path, other, shallow=False)


def _was_read(context: PolicyContext, path: str) -> bool:
    """As in `jq . a.json > new && mv new a.json`."""
    reads = (one for one in context.trace.effects if isinstance(one, FileEffect))
    return any(
        one.action in ("read", "use", "search")
        and context.places.real(one.target.path, follow=True) == path
        for one in reads
    )


def _is_users_secret(context: PolicyContext, path: str) -> bool:
    return context.is_secret(path, by_name=True) and path not in context.own_below(path)


def _is_home_of_session(context: PolicyContext, root: str) -> bool:
    """Any other worktree can be made again, so only its uncommitted work counts."""
    return root in (context.places.project.root, context.places.project.main_root)


def _is_taken_in(context: PolicyContext, action: str, path: str) -> bool:
    """Moving a download to where it is needed loses nothing."""
    return action == "move" and os.path.dirname(path) == os.path.join(
        context.places.home, "Downloads"
    )


def _only_locks(selection: Selection | None) -> bool:
    return selection is not None and {name[-5:] for name in selection.names} == {".lock"}


def _takes_git(selection: Selection, root: str, git_dir: str, deep: bool) -> bool:
    samples = [os.path.join(git_dir, *sample.split("/")) for sample in _SAMPLES_OF_GIT]
    return os.path.lexists(git_dir) and bool(
        selected(selection, root, dict.fromkeys(samples, ""), deep)
    )


def _guarded_below(
    context: PolicyContext, folder: str, selection: Selection | None, deep: bool
) -> Iterator[Finding]:
    """What goes with a folder, whatever git says of it."""
    places = context.places
    git_dir = os.path.join(folder, ".git")
    if selection and folder in places.worktrees and _takes_git(selection, folder, git_dir, deep):
        yield context.finding("git-internals", git_dir)
    for path in places.gate_paths:
        is_there = is_within(path, folder) and os.path.lexists(path)
        # The copies in another worktree of the project govern no session of this one,
        # and the gate's cache fills again by itself.
        owner = places.worktree_of(path) if is_there else None
        is_spare = owner is not None and not _is_home_of_session(context, owner)
        is_spare = is_spare or path == places.real(dirs.cache_dir(NAME), follow=True)
        if is_there and not is_spare and selected(selection, folder, {path: "clean"}, deep):
            yield context.finding("gate-files", path)
    for kind, rule in (("denied_paths", "denied-path"), ("read_only_paths", "read-only-path")):
        if entry := context.rules.below(kind, folder, places, selection is not None):
            yield context.finding(rule, folder, entry)


def _in_project(
    context: PolicyContext, effect: FileEffect, path: str, root: str
) -> Iterator[Finding]:
    action, selection = effect.action, effect.target.selection
    relative = path[len(root) :]
    if action in ("move", "git-remove") or not os.path.lexists(path) or os.path.islink(path):
        return
    if names.is_in_cache(relative) or (os.path.isfile(path) and not os.path.getsize(path)):
        return
    repository = context.repositories.holding(path)
    if repository is None or not repository.is_readable:
        is_whole_folder = os.path.isdir(path) and (not selection or not selection.names)
        is_work = is_whole_folder and children(path) and not names.is_scratch(relative)
        if is_work and not _is_all_own(context, path):
            yield Finding("delete-uncommitted", f"{context.shown(path)}, of which git has no copy")
        return
    files = repository.unsaved(path)
    for tree in context.places.worktrees:
        if tree != path and is_within(tree, path) and (inner := context.repositories.holding(tree)):
            files |= inner.unsaved(tree)
    is_nested_clone = repository.root == path != root and not selection
    if is_nested_clone and not names.is_output(relative) and repository.may_have_unpushed_commits():
        yield Finding("delete-uncommitted", f"{context.shown(path)}, a repository of its own")
    deep = action != "unlink"
    yield from _judge_losses(
        context, "delete-uncommitted", Target(path, selection), deep, files, repository.root
    )


def _is_all_own(context: PolicyContext, folder: str) -> bool:
    own = context.own_below(folder)
    for parent, folders, files in os.walk(folder) if own else ():
        folders[:] = [one for one in folders if not names.is_in_cache(one)]
        if any(os.path.join(parent, name) not in own for name in files):
            return False
    return bool(own)


def _judge_losses(
    context: PolicyContext, rule: str, target: Target, deep: bool, files: dict[str, str], root: str
) -> list[Finding]:
    """`files` are all the unsaved ones below the target, and `root` is their repository's."""
    ignored = {
        file
        for file, state in files.items()
        if state == IGNORED and not names.is_disposable(file[len(root) :])
    }
    if ignored:
        context.stakes.append(Stake(root, target.path, target.selection, deep, ignored))
    chosen = selected(target.selection, target.path, files, deep)
    findings = list(_losses(context, rule, chosen, root, set()))
    # The checkpoints are asked whose the files are only when that decides.
    if findings and (own := context.own_below(target.path)):
        findings = list(_losses(context, rule, chosen, root, own))
    if ignored and rule == "delete-uncommitted":
        findings += repositories_with_work(context, rule, chosen, root)
    return findings


def _losses(
    context: PolicyContext, rule: str, files: dict[str, str], root: str, own: set[str]
) -> Iterator[Finding]:
    work, others = [], []
    has_lists = context.rules.entries["denied_paths"] or context.rules.entries["read_only_paths"]
    for file, state in files.items():
        relative = file[len(root) + 1 :]
        if file in own:
            pass
        elif state in TRACKED_WORK or (state == UNTRACKED and not names.is_scratch(relative)):
            work.append(file)
        elif names.is_database(relative):
            others.append(context.finding("database-drop", file))
        elif not names.is_output(relative) and context.is_secret(file, by_name=True):
            others.append(context.finding("secret-write", file))
        if context.places.is_gate_path(file):
            others.append(context.finding("gate-files", file))
        if has_lists:
            others += context.listed_paths(file, changes=True)
    if work:
        yield Finding(rule, listed(work, 3, context.shown))
    yield from others


def judge_discard(context: PolicyContext, effect: Discard) -> Iterator[Finding]:
    typed, selection = effect.target.path, effect.target.selection
    if not is_known(typed):
        if effect.states:
            yield Finding(effect.rule, f"{readable(context.shown(typed))}, whose state is unknown")
        return
    path = context.places.real(typed, follow=False)
    if context.places.is_gate_path(path) or os.path.basename(path) in (".codex", ".safety-gate"):
        yield context.finding("gate-files", path)
    if not effect.states or context.is_new(path) or context.places.is_disposable(path):
        return
    repository = context.repositories.holding(path)
    is_missing = effect.rule == "git-remove-worktree" and (
        not repository or repository.root != path
    )
    if repository is None or is_missing or not repository.is_readable:
        yield Finding(effect.rule, f"{context.shown(path)}, whose state is unknown")
        return
    files = {
        one: state for one, state in repository.unsaved(path).items() if state in effect.states
    }
    target = Target(path, selection)
    findings = _judge_losses(context, effect.rule, target, True, files, repository.root)
    revision = effect.unless_revision
    if findings and not (revision and _is_revision(repository.root, revision)):
        yield from findings


def _is_revision(root: str, name: str) -> bool:
    return ask(root, "rev-parse", "-q", "--verify", f"{name}^{{commit}}") is not None
