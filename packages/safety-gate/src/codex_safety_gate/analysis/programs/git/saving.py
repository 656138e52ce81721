"""Subcommands that put uncommitted work in a safe place, or take it out again."""

from __future__ import annotations

from ...call import Call, Options
from ...effects import (
    MODIFIED,
    STAGED,
    TRACKED_WORK,
    UNTRACKED,
    Discard,
    FileEffect,
    Save,
    Target,
    Unstash,
)
from .place import pathspecs, top

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


def _add(call: Call) -> None:
    options = Options(call.args)
    if options.has("-n --dry-run") or not (options.operands or options.has("-A --all -u --update")):
        return
    effects = call.shell.trace.effects
    only_tracked = options.has("-u --update -p --patch")
    for target in pathspecs(call.shell, options.operands or [":/"]):
        if not only_tracked:
            action = "force-stage" if options.has("-f --force") else "stage"
            effects.append(FileEffect(action, target))
        if not target.selection and not options.has("-p --patch -N --intent-to-add"):
            effects.append(Save(target.path, [MODIFIED] + [UNTRACKED] * (not only_tracked), STAGED))


def _commit(call: Call) -> None:
    valued = "-m -F -C -c -t --message --file --author --date --fixup --squash --trailer"
    options = Options(call.args, valued)
    if options.has("--dry-run"):
        return
    call.shell.touch("read", *options.values("-F --file"))
    states = TRACKED_WORK if options.has("-a --all") or options.operands else [STAGED]
    for word in options.operands or [top(call.shell)]:
        call.shell.trace.effects.append(Save(call.shell.path(word), states))


def _stash(call: Call) -> None:
    options = Options(call.args, "-m --message")
    trace = call.shell.trace
    verb = options.operands[0] if options.operands and options.before_dashes != 0 else "push"
    # Applying a stash and then dropping it is what `pop` does.
    if verb == "clear" or (verb == "drop" and not trace.stash_is_applied):
        call.operate("git-drop-stash")
    elif verb in ("pop", "apply"):
        trace.effects.append(Unstash(call.shell.cwd))
    elif verb in ("push", "save") and not options.has("-p --patch -S --staged"):
        states = [MODIFIED] + [STAGED] * (not options.has("-k --keep-index"))
        states += [UNTRACKED] * options.has("-u --include-untracked -a --all")
        paths = [word for word in options.operands if word != verb] if verb == "push" else []
        # This loses no work, but stashing a rules file by name would take its rules away.
        for path in paths:
            trace.effects.append(Discard("git-discard", Target(call.shell.path(path)), []))
        trace.effects += [Save(call.shell.path(p), states) for p in paths or [top(call.shell)]]
    trace.stash_is_applied = verb == "apply"


SUBCOMMANDS: dict[str, Callable[[Call], str | None]] = {
    "add": _add,
    "stage": _add,
    "commit": _commit,
    "stash": _stash,
}
