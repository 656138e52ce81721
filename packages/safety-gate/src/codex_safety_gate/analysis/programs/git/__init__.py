"""Git: its own options, and which handler each subcommand has."""

from __future__ import annotations

import os

from ....wordlists import word_set
from ...call import Call, Options
from ...interpreter import run_text
from ...markers import is_known
from . import history, queries, saving, worktree

_GLOBAL_VALUED = "-C -c --git-dir --work-tree --namespace --config-env"
_SUBCOMMANDS = {
    **worktree.SUBCOMMANDS,
    **history.SUBCOMMANDS,
    **queries.SUBCOMMANDS,
    **saving.SUBCOMMANDS,
}

# Anything else may be an alias, which costs a question to git.
_HARMLESS = word_set("""
    fetch pull merge cherry-pick revert am init config remote tag describe shortlog help version
    check-ignore check-attr merge-base rev-list ls-remote ls-tree for-each-ref show-ref fsck
    format-patch bundle count-objects notes lfs sparse-checkout range-diff name-rev
    diff-tree diff-index update-index hash-object repack maintenance cherry var rerere
""")
_MERGING = ("merge", "pull", "rebase", "cherry-pick", "revert", "am")
_DECISIVE = ("--hard", "--force", "--delete", "--mirror", "--dry-run", "--discard-changes")


def _git(call: Call) -> str | None:
    options = Options(call.args, _GLOBAL_VALUED, stop=True)
    if not options.operands or options.has("--help --version"):
        return None
    name, *args = options.operands
    call.shell.trace.may_have_conflicts |= name in _MERGING
    if args[:1] in (["--help"], ["-h"]) or args[-1:] == ["--help"] or name in _HARMLESS:
        return None
    shell = call.shell.fork()
    for folder in options.values("-C"):
        shell.cwd = shell.path(folder or ".")
    git_dir = options.value("--git-dir") or shell.value("GIT_DIR")
    if tree := options.value("--work-tree") or shell.value("GIT_WORK_TREE"):
        shell.cwd = shell.path(tree)
    elif git_dir and name in history.SUBCOMMANDS:
        shell.cwd = os.path.dirname(shell.path(git_dir))
    for setting in options.values("-c"):
        key, _, value = setting.partition("=")
        shell.variables[f"git {key.lower()}"] = [value]
    inner = Call(shell, f"git {name}", _unabbreviated(args), call.stdin)
    if name not in _SUBCOMMANDS:
        return _alias(inner, name)
    output = _SUBCOMMANDS[name](inner)
    call.is_blind = inner.is_blind
    return output


def _unabbreviated(args: list[str]) -> list[str]:
    """Git takes any unambiguous start of a long option for the whole of it."""
    return [
        next((name for name in _DECISIVE if name.startswith(arg)), arg)
        if arg.startswith("--") and len(arg) > 3
        else arg
        for arg in args
    ]


def _alias(call: Call, name: str) -> str | None:
    from ....git import ask

    shell, key = call.shell, f"git alias.{name}"
    if not is_known(shell.cwd + name):
        return None
    if key not in shell.variables:
        shell.variables[key] = [(ask(shell.cwd, "config", "--get", key[4:]) or "").strip()]
    text, shell.variables[key] = shell.variables[key][0], [""]
    shell.arguments = call.args
    if not text:
        return None
    return run_text(shell, f'{text[1:] if text[0] == "!" else "git " + text} "$@"', call.stdin)


HANDLERS = {"git": _git, "git-filter-repo": history.rewrite, "bfg": history.rewrite}
