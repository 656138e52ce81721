"""What fixed an error the last time that a command failed with it."""

from __future__ import annotations

import os
import re
import time

from ...core.rollout import Rollout, ShellCall
from ..model import ASSISTANT, NOTE, TOOL
from ..search import search
from ..store import rowids
from ..store.failures import failures_with
from ..store.sessions import records_in
from ..text import clean
from ..text.errors import error_lines, has_failed, only_reads, plain
from ..text.formatting import excerpt
from .selection import Memory

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ...core.events import PostToolUse
    from ..model import Record
    from ..store import Store

_CANDIDATES = 15
_STEPS = 3
_TAIL = 2 * 1024 * 1024
# Codex writes the call's exit code to the rollout at about the time that it runs the hook.
_WAITS = (0, 0.03, 0.1)
_CURE = (
    r"(?i)\b(?:fix|solved|resolved|cause|because|needs?|needed|requires?|missing|work(?:s|around)"
    r"|pass|must|had to|have to|instead|first|run|ran|set|start|install|add|export)"
)
_GIVING_UP = (
    r"(?i)\b(?:(?:could ?n[o']t|cannot|can't|unable to|did ?n[o']t|have ?n[o']t) (?:\w+ )?"
    r"(?:fix|find|solve|resolve|tell|figure)|still (?:fail|broken)|(?:do ?n[o']t know|not sure) wh)"
)


def known_fix(store: Store, event: PostToolUse) -> Memory | None:
    """Each error is looked up once in a thread, until a compaction."""
    errors = [e for e in error_lines(str(event.tool_response)) if not event.marks.has(f"fix {e}")]
    fixes = (_fix_for(store, event.project.id, error) for error in errors)
    fix = next(filter(None, fixes), None)
    if not fix or not has_failed(event.command or "", _exit_code(event)):
        return None
    for error in errors:
        event.marks.first(f"fix {error}")
    weights = dict.fromkeys(("fix", "cause", "because"), 1.0)
    return Memory([(each, _shown(each, weights)) for each in fix], 1)


def _fix_for(store: Store, project: str, error: str) -> list[Record]:
    hits = search(store, project, clean(error), _CANDIDATES)
    quoting = [hit for hit in hits if _quotes(hit, error)]
    if notes := [hit for hit in quoting if hit.role == NOTE]:
        return [max(notes, key=lambda note: note.moment)]
    failures = failures_with(store, project, error)
    failures += [
        (hit.session, hit.moment, _next_success(store, hit))
        for hit in sorted(quoting, key=lambda hit: -hit.moment)
        if hit.role != TOOL or hit.details.get("failed", True)
    ]
    fixes = (_what_followed(store, project, *failure) for failure in failures)
    return next(filter(None, fixes), [])


def _quotes(record: Record, error: str) -> bool:
    """People leave out the start of the line, such as the program or the exception's module."""
    words = error.split()
    return " ".join(words[min(len(words) // 3, max(len(words) - 4, 0)) :]) in plain(record.text)


def _next_success(store: Store, failure: Record) -> float | None:
    command = failure.details.get("input")
    calls = records_in(store, failure.project, failure.session, rowids.TOOLS, failure.moment)
    same = (call for call in calls if command and call.details.get("input") == command)
    return next((call.moment for call in same if not call.details.get("failed")), None)


def _what_followed(
    store: Store, project: str, session: str, failed: float, fixed: float | None
) -> list[Record]:
    """The last steps before the command passed, and the answer that tells of them."""
    messages = records_in(store, project, session, rowids.MESSAGES, fixed or failed)
    finals = (m for m in messages if m.role == ASSISTANT and m.details.get("final") is not False)
    answer = next(finals, None)
    if fixed is None:
        is_cure = (
            answer and re.search(_CURE, answer.text) and not re.search(_GIVING_UP, answer.text)
        )
        return [answer] if answer and is_cure else []
    steps = [
        call
        for call in records_in(store, project, session, rowids.TOOLS, failed, fixed)
        if failed < call.moment < fixed
        and not call.details.get("failed")
        and not only_reads(call.text)
    ]
    return [*steps[-_STEPS:], *([answer] if answer else [])]


def _shown(record: Record, weights: dict[str, float]) -> str:
    if record.role == TOOL:
        return excerpt(str(record.details.get("input", record.text)), {}, 300)
    return excerpt(record.text, weights, 700)


def _exit_code(event: PostToolUse) -> int | None:
    """The hook is not told it."""
    if not (path := event.transcript_path) or not os.path.exists(path):
        return None
    for wait in _WAITS:
        time.sleep(wait)
        for item in Rollout(path).read(max(os.path.getsize(path) - _TAIL, 0)):
            if isinstance(item, ShellCall) and item.id == event.tool_use_id:
                return item.exit_code
    return None
