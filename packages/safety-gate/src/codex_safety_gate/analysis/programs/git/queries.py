"""Subcommands that only print: some show a file's content, some list paths for others."""

from __future__ import annotations

import os

from ...call import Call, Options
from ...effects import IGNORED, TRACKED_WORK, UNTRACKED, Selection, Target
from ...markers import CHANGES, COMMITTED
from .place import current_branch, pathspecs, top

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

_VALUED = "-S -G -n -L -e -A -B -C --grep --author --since --until --format --diff-filter"
_NO_CONTENT = "--stat --name-only --name-status --numstat --shortstat --quiet -s --no-patch --check"


def _listing(call: Call, words: list[str], states: Sequence[str]) -> str:
    def narrow(target: Target) -> Target:
        within = target.selection

        def accepts(path: str, state: str) -> bool:
            return state in states and (within is None or within.accepts(path, state))

        return Target(target.path, Selection(accepts, within.names if within else ()))

    return call.shell.trace.listing([narrow(t) for t in pathspecs(call.shell, words)]) + "\n"


def _ls_files(call: Call) -> str:
    options = Options(call.args, "-x --exclude")
    states = [*TRACKED_WORK] if options.has("-m --modified") else [*TRACKED_WORK, "clean"]
    if options.has("-o --others"):
        states = [IGNORED] if options.has("-i --ignored") else [UNTRACKED]
        states += [IGNORED] * (not options.has("--exclude-standard"))
        states += TRACKED_WORK * options.has("-m --modified -c --cached")
    elif options.has("-d --deleted -i --ignored"):
        states = []
    return _listing(call, options.operands, states)


def _status(call: Call) -> str | None:
    if Options(call.args).has("-s --short --porcelain"):
        return _listing(call, [], [*TRACKED_WORK, UNTRACKED])
    return None


def _show(call: Call) -> str | None:
    """`diff`, `show`, `log`, `blame`, `grep` and `cat-file`."""
    options = Options(call.args, _VALUED)
    operands = options.operands
    if call.name == "git diff" and options.has("--name-only"):
        dashes = options.before_dashes
        return _listing(call, [] if dashes is None else operands[dashes:], TRACKED_WORK)
    if options.has(_NO_CONTENT) or (call.name == "git log" and not options.has("-p -u --patch")):
        return None
    if call.name == "git grep":
        if options.has("-l -L -c -q"):
            return None
        operands = operands[not options.has("-e") :]
    paths = [word.partition(":")[2] or word for word in operands if word[:2] not in (":!", ":(")]
    call.shell.touch("read", *[path for path in paths if "*" not in os.path.dirname(path)])
    if call.name == "git diff":
        return None if any(".." in word for word in operands) else CHANGES
    return COMMITTED if any(":" in word for word in operands) else None


def _rev_parse(call: Call) -> str | None:
    if "--show-toplevel" in call.args:
        return top(call.shell) + "\n"
    if call.args in (["--git-dir"], ["--absolute-git-dir"], ["--git-common-dir"]):
        return os.path.join(top(call.shell), ".git") + "\n"
    if set(call.args) in ({"--abbrev-ref", "HEAD"}, {"--short", "HEAD"}):
        is_name = "--abbrev-ref" in call.args or call.name == "git symbolic-ref"
        return current_branch(call.shell) + "\n" if is_name else None
    return None


SUBCOMMANDS: dict[str, Callable[[Call], str | None]] = {
    **dict.fromkeys(["diff", "show", "log", "blame", "grep", "cat-file"], _show),
    **dict.fromkeys(["rev-parse", "symbolic-ref"], _rev_parse),
    "ls-files": _ls_files,
    "status": _status,
    "archive": lambda call: COMMITTED,
}
