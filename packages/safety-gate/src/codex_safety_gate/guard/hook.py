"""The PreToolUse handler."""

from __future__ import annotations

import json

from .._hookline.core.deadline import DeadlineExceeded
from .._hookline.core.events import PreToolUse
from .._hookline.core.replies import Context, Deny
from ..checkpoints import hooks as checkpoints
from ..policy.context import Finding, PolicyContext
from ..rules import layers
from .workdir import folder_of

_MAX_REMEMBERED = 200
_UNSEARCHED = "safety-gate: there was time to search only part of this call's content for secrets."


def check_call(event: PreToolUse) -> Deny | Context | None:
    text = event.command if event.patch is None else event.patch
    if event.tool_name.startswith("mcp__"):
        text = json.dumps(event.tool_input, ensure_ascii=False)
    if not text:
        return None
    rules, context = layers.Rules(), None
    try:
        event.cwd = folder_of(event)
        rules = layers.load(event.project)
        finding, context = _find(event, text, rules)
    except (Exception, DeadlineExceeded) as fault:  # The guard fails closed.
        finding = _failure(event, fault, rules)
    if finding and (denial := _deny(event, text, finding)):
        return denial
    gaps = checkpoints.before_call(event, context)
    # A call that the user has allowed runs whatever the checkpoint holds.
    unsaved = None if finding or not context else _unsaved(context, gaps)
    if unsaved and (denial := _deny(event, text, unsaved)):
        checkpoints.end_call(event)
        return denial
    return checkpoints.catch_up(event)


def _deny(event: PreToolUse, text: str, finding: Finding) -> Deny | None:
    from .denials import deny

    return deny(event, text, finding)


def _unsaved(context: PolicyContext, gaps: dict[str, str] | None) -> Finding | None:
    if not context.stakes or context.rules.is_off("delete-unsaved"):
        return None
    from ..policy import unsaved

    if gaps is None:
        return unsaved.judge_unsaved(context, "no checkpoint was taken")
    return unsaved.judge_gaps(context, gaps)


def _failure(event: PreToolUse, fault: BaseException, rules: layers.Rules) -> Finding | None:
    from .._hookline.core import log

    summary = log.exception(event.integration, "PreToolUse hook", fault)
    if rules.is_off("check-failed"):
        event.warn(f"a call ran unchecked. {summary}")
        return None
    is_late = isinstance(fault, DeadlineExceeded)
    return Finding("check-failed", str(fault) if is_late else f"the check crashed ({summary})")


def _find(
    event: PreToolUse, text: str, rules: layers.Rules
) -> tuple[Finding | None, PolicyContext]:
    from ..policy.verdict import judge

    for problem in rules.problems:
        event.warn(problem)
    verdict = judge(
        text,
        is_patch=event.patch is not None,
        tool=event.tool_name if event.tool_name.startswith("mcp__") else "",
        rollout=event.transcript_path,
        cwd=event.cwd,
        project=event.project,
        rules=rules,
        session=event.session_id,
        was_written_outside=lambda path: event.session_marks.has(f"wrote {path}"),
        own_files=lambda root, paths: checkpoints.own_files(event, root, paths),
    )
    if not verdict.finding:
        verdict.context.secret_files.save()
        if verdict.context.has_unsearched:
            event.notices.append(_UNSEARCHED)
        _remember(event, verdict.context.written_outside)
    return verdict.finding or _commit_gate(event, rules), verdict.context


def _remember(event: PreToolUse, paths: set[str]) -> None:
    """The session may go on editing a file outside the project that it found new or clean."""
    try:
        for path in sorted(paths)[:_MAX_REMEMBERED]:
            event.session_marks.first(f"wrote {path}")
    except OSError:
        pass  # The files then count as anyone's work.


def _commit_gate(event: PreToolUse, rules: layers.Rules) -> Finding | None:
    if "--commit-gate" not in event.flags or rules.is_off("commit-gate"):
        return None
    from .commit_gate import denial_reason

    reason = denial_reason(event)
    return Finding("commit-gate", reason) if reason else None
