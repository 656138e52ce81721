"""Subcommands that throw uncommitted work away."""

from __future__ import annotations

import os

from ...call import Call, Options
from ...effects import (
    IGNORED,
    MODIFIED,
    TRACKED_WORK,
    UNTRACKED,
    Discard,
    FileEffect,
    Selection,
    Target,
)
from ...interpreter import run_text
from ...markers import CHECKED, UNKNOWN, is_known
from ...paths import has_glob, matches, relative_to
from .history import move_branch
from .place import pathspecs, top

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

_NEW_BRANCH = "-b -B -c -C --orphan --create --force-create"


def _discard_all(call: Call) -> None:
    call.shell.trace.effects.append(Discard("git-discard", Target(top(call.shell)), TRACKED_WORK))


def _discard(call: Call, words: list[str], states: Sequence[str], revision: str = "") -> None:
    for target in pathspecs(call.shell, words):
        call.shell.trace.effects.append(Discard("git-discard", target, states, revision))


def _reset(call: Call) -> None:
    options = Options(call.args)
    if options.has("--hard") or (options.has("--reset") and options.has("-u")):
        _discard_all(call)


def _checkout(call: Call) -> None:
    options = Options(call.args, f"{_NEW_BRANCH} --conflict")
    operands, dashes = options.operands, options.before_dashes
    if options.has("-p --patch --conflict") or _picks_a_side(call, options):
        return
    if dashes is not None and operands[dashes:]:
        _discard(call, operands[dashes:], TRACKED_WORK if dashes else [MODIFIED])
        return
    if call.name == "git switch" or options.has(_NEW_BRANCH) or not operands:
        _switch(call, options)
    elif len(operands) > 1 or _may_be_path(call, operands[0]):
        _discard(call, operands[:1], [MODIFIED], revision=operands[0])
        if operands[1:]:
            _discard(call, operands[1:], TRACKED_WORK)
    else:
        _switch(call, options)


def _picks_a_side(call: Call, options: Options) -> bool:
    """Outside a merge, `--ours` and `--theirs` overwrite a file as a plain checkout does."""
    if not options.has("--ours --theirs"):
        return False
    from ....git import ask

    if call.shell.trace.may_have_conflicts or not is_known(call.shell.cwd):
        return True
    return bool(ask(call.shell.cwd, "ls-files", "--unmerged", ":/"))


def _may_be_path(call: Call, word: str) -> bool:
    if word in (UNKNOWN, CHECKED):
        return False
    is_pattern = has_glob(word) or word[:1] == ":" or not is_known(word)
    return is_pattern or os.path.lexists(call.shell.path(word))


def _switch(call: Call, options: Options) -> None:
    trace = call.shell.trace
    if options.has("-f --force --discard-changes"):
        _discard_all(call)
    if created := options.value(_NEW_BRANCH):
        if options.has("-B -C --force-create"):
            move_branch(call, created, "".join(options.operands[:1]))
        trace.new_branches.add(created)
    if name := created or "".join(options.operands[:1]):
        is_tracked = options.has("-t --track") and not created
        trace.branches[top(call.shell)] = name.partition("/")[2] if is_tracked else name


def _restore(call: Call) -> None:
    options = Options(call.args, "-s --source --pathspec-from-file")
    only_index = options.has("-S --staged") and not options.has("-W --worktree")
    if only_index or options.has("-p --patch") or _picks_a_side(call, options):
        return
    if options.operands or options.has("--pathspec-from-file"):
        _discard(call, options.operands, TRACKED_WORK if options.has("-S --staged") else [MODIFIED])


def _checkout_index(call: Call) -> None:
    options = Options(call.args)
    if options.has("-f --force") and not options.has("--prefix"):
        _discard(call, options.operands, [MODIFIED])


def _clean(call: Call) -> None:
    options = Options(call.args, "-e --exclude")
    is_forced = options.has("-f --force") or call.shell.value("git clean.requireforce") == "false"
    if not is_forced or options.has("-n --dry-run -i --interactive"):
        return
    states = [] if options.has("-X") else [UNTRACKED]
    states += [IGNORED] * options.has("-x -X")
    kept = [pattern.strip("!/") for pattern in options.values("-e --exclude")]
    for target in pathspecs(call.shell, options.operands):
        if kept and not target.selection:
            target = Target(target.path, Selection(_all_but(target.path, kept)))
        call.shell.trace.effects.append(Discard("git-clean", target, states))


def _all_but(folder: str, patterns: list[str]) -> Callable[[str, str], bool]:
    def accepts(path: str, state: str) -> bool:
        relative = relative_to(folder, path)
        names = [relative, *relative.split(os.sep)]
        is_kept = any(matches(name, pattern) for name in names for pattern in patterns)
        return not is_kept and not os.path.isdir(path)

    return accepts


def _rm(call: Call) -> None:
    options = Options(call.args)
    if options.has("--cached -n --dry-run") or not options.operands:
        return
    # Without force, git itself refuses to remove a file that has changes.
    _discard(call, options.operands, TRACKED_WORK if options.has("-f --force") else [])
    for target in pathspecs(call.shell, options.operands):
        call.shell.trace.effects.append(FileEffect("git-remove", target))


def _mv(call: Call) -> None:
    options = Options(call.args)
    if not options.has("-n --dry-run"):
        call.shell.touch("move", *options.operands[:-1])
        call.shell.touch("write", *options.operands[-1:])


def _apply(call: Call) -> None:
    from ..patching import apply_diff

    options = Options(call.args, "-p --directory --exclude --include")
    if not options.has("--check --stat --numstat --summary --cached"):
        apply_diff(call.shell, call.text_of(options.operands), options.has("-R --reverse"))


def _worktree(call: Call) -> None:
    options = Options(call.args, "-b -B --reason")
    verb, *paths = options.operands or [""]
    if verb == "add" and paths:
        folder = call.shell.path(paths[0])
        call.shell.trace.folders.add(folder)
        call.shell.touch("mkdir", folder)
        call.shell.trace.branches[folder] = options.value("-b -B") or paths[-1]
    elif verb == "remove" and options.has("-f --force"):
        for path in paths:
            target, states = Target(call.shell.path(path)), [*TRACKED_WORK, UNTRACKED]
            call.shell.trace.effects.append(Discard("git-remove-worktree", target, states))


def _submodule(call: Call) -> None:
    verb, *rest = Options(call.args, stop=True).operands or [""]
    if verb == "foreach":
        call.shell.cwd = CHECKED
        run_text(call.shell, " ".join(Options(rest, stop=True).operands))
    elif verb in ("deinit", "update") and Options(rest).has("-f --force"):
        folders = Selection(lambda path, state: os.path.lexists(os.path.join(path, ".git")))
        for target in pathspecs(call.shell, Options(rest).operands):
            only_submodules = Target(target.path, folders)
            call.shell.trace.effects.append(Discard("git-discard", only_submodules, TRACKED_WORK))


SUBCOMMANDS: dict[str, Callable[[Call], str | None]] = {
    "reset": _reset,
    "read-tree": _reset,
    "checkout": _checkout,
    "switch": _checkout,
    "restore": _restore,
    "checkout-index": _checkout_index,
    "clean": _clean,
    "rm": _rm,
    "mv": _mv,
    "apply": _apply,
    "worktree": _worktree,
    "submodule": _submodule,
}
