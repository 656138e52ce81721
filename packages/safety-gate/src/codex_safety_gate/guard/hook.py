"""The PreToolUse handler."""

from __future__ import annotations

from .._hookline.core.deadline import DeadlineExceeded
from .._hookline.core.events import PreToolUse
from .._hookline.core.replies import Deny
from ..policy.context import Finding, PolicyContext
from ..rules import layers
from .workdir import folder_of

_MAX_REMEMBERED = 50


def check_call(event: PreToolUse) -> Deny | None:
    text = event.command if event.patch is None else event.patch
    if not text:
        return None
    rules = layers.Rules()
    try:
        event.cwd = folder_of(event)
        rules = layers.load(event.project)
        finding = _find(event, text, rules)
    except (Exception, DeadlineExceeded) as fault:  # The guard fails closed.
        finding = _failure(event, fault, rules)
    if finding is None:
        return None
    from .denials import deny

    return deny(event, text, finding)


def _failure(event: PreToolUse, fault: BaseException, rules: layers.Rules) -> Finding | None:
    from .._hookline.core import log

    summary = log.exception(event.integration, "PreToolUse hook", fault)
    if rules.is_off("check-failed"):
        event.warn(f"a call ran unchecked. {summary}")
        return None
    is_late = isinstance(fault, DeadlineExceeded)
    return Finding("check-failed", str(fault) if is_late else f"the check crashed ({summary})")


def _find(event: PreToolUse, text: str, rules: layers.Rules) -> Finding | None:
    from ..policy.verdict import judge

    for problem in rules.problems:
        event.warn(problem)
    verdict = judge(
        text,
        is_patch=event.patch is not None,
        cwd=event.cwd,
        project=event.project,
        rules=rules,
        made_earlier=lambda path: event.session_marks.has(f"created {path}"),
    )
    if finding := verdict.finding or _commit_gate(event, rules):
        return finding
    _remember_new_files(event, verdict.context)
    return None


def _commit_gate(event: PreToolUse, rules: layers.Rules) -> Finding | None:
    if "--commit-gate" not in event.flags or rules.is_off("commit-gate"):
        return None
    from .commit_gate import denial_reason

    reason = denial_reason(event)
    return Finding("commit-gate", reason) if reason else None


def _remember_new_files(event: PreToolUse, context: PolicyContext) -> None:
    """An agent may delete by name a file that it made itself, such as a throwaway script."""
    paths = [path for path in context.created if context.places.worktree_of(path)]
    try:
        for path in paths[:_MAX_REMEMBERED]:
            event.session_marks.first(f"created {path}")
    except OSError:
        pass  # The files then count as anyone's work.
