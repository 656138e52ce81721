"""Subcommands that push, or that delete branches and history."""

from __future__ import annotations

import os

from ...call import Call, Options
from ...effects import DeleteBranches, Push
from ...interpreter import run_text
from ...registry import run_program
from .place import current_branch, top

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


def _push(call: Call) -> None:
    options = Options(call.args, "-o --push-option --repo --receive-pack --exec")
    if options.has("-n --dry-run"):
        return
    if options.has("--mirror") or (options.has("--prune") and "*" in "".join(options.operands)):
        call.operate("mirror-push")
    manner = "lease" if options.has("--force-with-lease") else "plain"
    manner = "force" if options.has("-f --force") else manner
    manner = "delete" if options.has("-d --delete") else manner
    shell, refspecs = call.shell, options.operands[1:]
    current = current_branch(shell)
    if options.has("--all --branches") or shell.value("git push.default") == "matching":
        refspecs = refspecs or ["*"]
    elif not refspecs and options.has("--tags"):
        refspecs = ["refs/tags/*"]
    if not refspecs:
        shell.trace.effects.append(Push(shell.cwd, manner, None, current))
    for refspec in refspecs[2:] if refspecs[:1] == ["tag"] else refspecs:
        source, colon, destination = refspec.lstrip("+").partition(":")
        how = "force" if refspec[:1] == "+" else "delete" if destination and not source else manner
        branch = (destination or source or "*" * len(colon)).removeprefix("refs/")
        branch = current if branch in ("HEAD", "@") else branch.removeprefix("heads/")
        shell.trace.effects.append(Push(shell.cwd, how, branch, current))


def _subtree(call: Call) -> None:
    operands = Options(call.args, "-P --prefix").operands
    if operands[:1] == ["push"]:
        _push(Call(call.shell, call.name, operands[1:], None))


def _branch(call: Call) -> str | None:
    options = Options(call.args, "-u --format --sort --contains --points-at")
    trace, names = call.shell.trace, options.operands
    is_forced = options.has("-D") or (options.has("-d --delete") and options.has("-f --force"))
    if is_forced and not options.has("-r --remotes"):
        _delete(call, names)
    elif options.has("-m -M -C --move") and names:
        if options.has("-M -C -f --force") and names[-1] != current_branch(call.shell):
            trace.effects.append(DeleteBranches(call.shell.cwd, names[-1:], is_overwrite=True))
        if len(names) == 1 and not options.has("-C"):
            trace.branches[top(call.shell)] = names[0]
    elif options.has("-f --force") and names:
        move_branch(call, names[0], "".join(names[1:2]))
    elif options.has("--show-current"):
        return current_branch(call.shell) + "\n"
    elif options.has("--merged"):
        return ""  # Whatever is done to these loses no commit.
    elif not options.found:
        trace.new_branches.update(names[:1])
    return None


def move_branch(call: Call, name: str, start: str) -> None:
    """Point a branch elsewhere. For the current one that is a reset, which is allowed."""
    shell = call.shell
    if name not in shell.trace.new_branches and name != current_branch(shell):
        kept = start or current_branch(shell)
        shell.trace.effects.append(DeleteBranches(shell.cwd, [name], is_overwrite=True, kept=kept))


def _delete(call: Call, names: list[str]) -> None:
    trace = call.shell.trace
    if older := [name for name in names if name not in trace.new_branches]:
        trace.effects.append(DeleteBranches(call.shell.cwd, older))


def _update_ref(call: Call) -> None:
    options = Options(call.args, "-m")
    ref = "".join(options.operands[:1])
    if options.has("-d") and ref == "refs/stash":
        call.operate("git-drop-stash")
    elif options.has("-d") and ref == "HEAD":
        call.operate("git-rewrite-history")
    elif options.has("-d") and ref.startswith("refs/heads/"):
        _delete(call, [ref.removeprefix("refs/heads/")])


def _expire(call: Call) -> None:
    options = Options(call.args)
    if options.has("-n --dry-run"):
        return
    settings = [call.shell.value(f"git gc.{name}expire") for name in ("prune", "reflog")]
    prunes_now = bool({"now", "all"} & {options.value("--prune"), *settings})
    expires_reflog = call.name == "git reflog" and call.args[:1] in (["expire"], ["delete"])
    if expires_reflog or call.name == "git prune" or prunes_now:
        call.operate("git-expire-history")


def rewrite(call: Call) -> None:
    if not Options(call.args).has("--analyze --dry-run --help -h --version"):
        call.operate("git-rewrite-history")


def _rebase(call: Call) -> None:
    for text in Options(call.args, "-x --exec").values("-x --exec"):
        run_text(call.shell.fork(), text)


def _bisect(call: Call) -> None:
    if call.args[:1] == ["run"]:
        run_program(call.shell, call.args[1:], None)


def _clone(call: Call) -> None:
    operands = Options(call.args, "-b -o -c --branch --depth --filter --origin").operands
    if operands:
        name = operands[1:] or [os.path.basename(operands[0].rstrip("/")).removesuffix(".git")]
        call.shell.trace.folders.add(call.shell.path(name[0]))
        call.shell.touch("mkdir", name[0])


SUBCOMMANDS: dict[str, Callable[[Call], str | None]] = {
    **dict.fromkeys(["reflog", "gc", "prune"], _expire),
    **dict.fromkeys(["filter-branch", "filter-repo"], rewrite),
    "push": _push,
    "subtree": _subtree,
    "branch": _branch,
    "update-ref": _update_ref,
    "rebase": _rebase,
    "bisect": _bisect,
    "clone": _clone,
}
