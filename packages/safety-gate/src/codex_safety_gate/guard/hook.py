"""The PreToolUse handler."""

from __future__ import annotations

from .._hookline.core.events import PreToolUse
from .._hookline.core.replies import Deny
from ..policy.setting import Finding, Setting
from ..policy.verdict import judge
from ..rules import layers

_MAX_REMEMBERED = 50


def check_call(event: PreToolUse) -> Deny | None:
    text = event.command if event.patch is None else event.patch
    if not text:
        return None
    rules = layers.load(event.project)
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
        from .denials import deny

        return deny(event, text, finding)
    _remember_new_files(event, verdict.setting)
    return None


def _commit_gate(event: PreToolUse, rules: layers.Rules) -> Finding | None:
    if "--commit-gate" not in event.flags or rules.is_off("commit-gate"):
        return None
    from ..knowledge.commit_gate import objection

    reason = objection(event)
    return Finding("commit-gate", reason) if reason else None


def _remember_new_files(event: PreToolUse, setting: Setting) -> None:
    """An agent may delete by name a file that it made itself, such as a throwaway script."""
    paths = [path for path in setting.created if setting.places.worktree_of(path)]
    try:
        for path in paths[:_MAX_REMEMBERED]:
            event.session_marks.first(f"created {path}")
    except OSError:
        pass  # The files then count as anyone's work.
