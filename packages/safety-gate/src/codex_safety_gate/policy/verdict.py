"""From a call to its verdict."""

from __future__ import annotations

import json
import os
import time
from itertools import chain

from .._hookline.core import deadline
from .._hookline.core.project import Project
from .._hookline.core.shell import ShellLimitError
from .._hookline.core.spelling import real_path
from ..analysis import effects
from ..analysis.interpreter import trace_command, trace_patch
from ..analysis.markers import is_known, readable
from ..analysis.paths import matches
from ..analysis.state import Trace
from ..rules.layers import Rules
from . import names
from .context import Finding, PolicyContext

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator

    from .context import OwnFiles

_MAX_OTHER_READINGS = 8
_READING_SECONDS = 3


class Verdict:
    """`finding` is the first broken rule that is in force. `waived` are those switched off."""

    def __init__(self, context: PolicyContext) -> None:
        self.context = context
        self.finding: Finding | None = None
        self.waived: list[Finding] = []


def judge(
    text: str,
    *,
    is_patch: bool = False,
    tool: str = "",
    rollout: str | None = None,
    cwd: str,
    project: Project,
    rules: Rules,
    own_files: OwnFiles | None = None,
    session: str = "",
    was_written_outside: Callable[[str], bool] = lambda path: False,
) -> Verdict:
    """Judge a shell command, a patch, or the JSON arguments of an MCP `tool`. Nothing is run."""
    trace = Trace([entry.value.split()[0] for entry in rules.entries["denied_commands"]])
    verdict = Verdict(PolicyContext(project, rules, trace, own_files))
    verdict.context.rollout, verdict.context.was_written_outside = rollout, was_written_outside
    call = tool + text
    # Neither a NUL nor half a character can reach a program, and neither can be in a path.
    text = text.replace("\0", "").encode(errors="replace").decode()
    folder = os.path.abspath(cwd)
    findings = (_findings(one, text, is_patch, tool, folder) for one in _readings(verdict.context))
    for finding in chain.from_iterable(findings):
        finding.subject = readable(finding.subject[:300])
        from . import exceptions

        if rules.is_off(finding.rule, finding.entry):
            verdict.waived.append(finding)
        elif not exceptions.covers(
            project, session, finding, exceptions.key(project, cwd, call, finding)
        ):
            verdict.finding = finding
            break
    return verdict


def _readings(first: PolicyContext) -> Iterator[PolicyContext]:
    """Each must be judged before the next is asked for. `first` ends with the effects of all."""
    yield first
    trace = first.trace
    for count, branch in enumerate(trace.alternatives.that_matter(trace.effects)):
        if count == _MAX_OTHER_READINGS or time.monotonic() - first.started > _READING_SECONDS:
            trace.notes.append("Only some of the values that its branches set were checked.")
            return
        yield (other := first.for_reading(branch))
        trace.effects += other.trace.effects
        trace.notes += other.trace.notes


def _findings(
    context: PolicyContext, text: str, is_patch: bool, tool: str, cwd: str
) -> Iterator[Finding]:
    trace = context.trace
    try:
        if tool:
            yield from _trace_tool(context, tool, text, cwd)
        else:
            (trace_patch if is_patch else trace_command)(trace, text, cwd)
        for effect in trace.effects:
            deadline.check()
            for finding in _judge_effect(context, effect):
                finding.origin = effect.origin and readable(context.shown(effect.origin))
                if not finding.path and isinstance(effect, effects.FileEffect | effects.Discard):
                    finding.path = context.places.real(effect.target.path, follow=False)
                yield finding
        if trace.contents or trace.added or trace.published or _edits(trace):
            from .leaks import judge_contents

            yield from judge_contents(context, text)
    except ShellLimitError as limit:
        trace.notes.append("It was not read to its end.")
        yield Finding("too-large", str(limit))
    except RecursionError:
        trace.notes.append("It was not read to its end.")
        yield Finding("too-large", "the command is nested too deeply")


def _edits(trace: Trace) -> bool:
    return any(
        isinstance(e, effects.FileEffect) and e.action in ("edit", "write") for e in trace.effects
    )


def _trace_tool(context: PolicyContext, tool: str, text: str, cwd: str) -> Iterator[Finding]:
    from ..analysis.mcp import split_name, trace_mcp

    # First, since a denied call that the user then allows gets its checkpoint from the trace.
    trace_mcp(context.trace, tool, json.loads(text), cwd)
    # Codex writes a hyphen in either name as an underscore.
    name = "/".join(split_name(tool)).replace("-", "_")
    for entry in context.rules.entries["denied_tools"]:
        server, _, tools = "/".join(split_name(entry.value)).replace("-", "_").partition("/")
        if matches(name, f"{server}/{tools.strip('/') or '*'}"):
            yield Finding("denied-tool", name, entry)


def _judge_effect(context: PolicyContext, effect: effects.Effect) -> Iterable[Finding]:
    # Each part of the policy is imported when a call first has its kind of effect.
    match effect:
        case effects.Run():
            return _judge_run(context, effect)
        case effects.Operation():
            return () if _is_on_scratch(context, effect) else [Finding(effect.rule, effect.subject)]
        case effects.FileEffect():
            from .files import judge_file

            return judge_file(context, effect)
        case effects.Reveal():
            from .secrets import judge_reveal

            return judge_reveal(context, effect)
        case effects.Commit():
            from .leaks import judge_commit

            findings = list(judge_commit(context, effect))
            _follow_saves(context, effect)
            return findings
        case effects.Discard() if effect.origin and not is_known(effect.target.path):
            pass  # What a script computes is mostly a revision, or a clone of its own.
        case effects.Discard():
            from .removals import judge_discard

            return judge_discard(context, effect)
        case effects.Overwrite():
            from .removals import judge_overwrite

            return judge_overwrite(context, effect)
        case effects.Overreach():
            from .ignored import judge_overreach

            return judge_overreach(context, effect)
        case effects.Push():
            from . import branches, leaks

            return chain(branches.judge_push(context, effect), leaks.judge_push(context, effect))
        case effects.DeleteBranches():
            from .branches import judge_branch_deletion

            return judge_branch_deletion(context, effect)
        case effects.Save() | effects.Unstash():
            _follow_saves(context, effect)
    return ()


def _is_on_scratch(context: PolicyContext, operation: effects.Operation) -> bool:
    """Whether all of it happens inside a database file that nobody keeps."""
    if not (file := operation.database_file):
        return False
    # A script that sets up a database starts by dropping what may be there.
    is_new = operation.origin and os.path.isabs(file) and not os.path.exists(file)
    if is_new or file == os.devnull:
        return True
    path = context.places.real(file, follow=True)
    root = context.places.worktree_of(path)
    is_output = root is not None and names.is_output(path[len(root) :])
    return context.is_free(path) or context.is_new(path) or is_output


def _follow_saves(context: PolicyContext, effect: effects.Save | effects.Unstash) -> None:
    typed = effect.path if isinstance(effect, effects.Save) else effect.folder
    path = context.places.real(typed, follow=True)
    if os.path.isabs(typed) and (repository := context.repositories.holding(path)):
        if isinstance(effect, effects.Save):
            repository.save(effects.Save(path, effect.states, effect.result))
        else:
            repository.unstash()


def _judge_run(context: PolicyContext, run: effects.Run) -> Iterator[Finding]:
    rules = context.rules
    if rules.entries["denied_commands"]:
        from ..rules.commands import denying

        if entry := denying(rules.entries["denied_commands"], run.argv):
            yield Finding("denied-command", " ".join(run.argv[:12]), entry)
    if run.argv[0] not in ("echo", "printf"):
        for word in run.argv[1:]:
            if "checkpoints" in word or "checkpoints" in run.cwd:
                path = _path_in(word, run.cwd)
                if context.is_in_store(path):
                    yield context.finding("gate-store", path)
    # A program that we know nothing of is taken to open whatever it is given.
    if run.is_opaque and rules.entries["denied_paths"]:
        for word in run.argv[1:]:
            deadline.check()
            path = _path_in(word, run.cwd)
            entry = rules.covering("denied_paths", path, context.places)
            if entry and os.path.lexists(path):
                yield context.finding("denied-path", path, entry)


def _path_in(argument: str, cwd: str) -> str:
    """The real path that an argument would name, also as `--option=PATH` or `file:PATH`."""
    value = argument.rpartition("=")[2].removeprefix("file:").replace("\0", "")
    return real_path(os.path.join(cwd, os.path.expanduser(value)))
