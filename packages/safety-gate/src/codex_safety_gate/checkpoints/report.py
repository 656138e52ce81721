"""An undo's plan and outcome, and a turn's diff, as text."""

from __future__ import annotations

import difflib
import stat
from collections.abc import Callable, Iterator

from .._hookline.core import known_secrets
from .._hookline.core.redaction import MASK, redact
from .._hookline.core.text import plural
from ..text import escaped
from .history import shown, without_folders
from .restore import Plan
from .scan import Worktree
from .versions import GAPS, Change, Version

_MAX_DIFF_BYTES = 1024 * 1024
_VERBS = {"added": "bring back", "deleted": "remove", "modified": "restore"}


def listing(plan: Plan, most: int) -> list[str]:
    steps = [f"  {_VERBS[s.kind]:<10}  {escaped(shown(s))}" for s in without_folders(plan.steps)]
    return _cut(steps, most) + _exceptions(plan, most)


def outcome(plan: Plan, verb: str, most: int) -> list[str]:
    return [summary(plan, verb), *listing(plan, most)]


def summary(plan: Plan, verb: str) -> str:
    count, left = len(without_folders(plan.steps)), len(plan.kept) + len(plan.failed)
    text = f"{verb}: {plural(count, 'path')} changed"
    return f"{text}, {left} left as {'it is' if left == 1 else 'they are'}." if left else f"{text}."


def _exceptions(plan: Plan, most: int) -> list[str]:
    reasons = sorted((plan.kept | plan.failed).items())
    kept = [f"  {'keep':<10}  {escaped(path)} ({reason})" for path, reason in reasons]
    return _cut(kept, most) + plan.warnings


def _cut(lines: list[str], most: int) -> list[str]:
    return lines if len(lines) <= most else [*lines[:most], f"  … and {len(lines) - most} more"]


def masking(worktree: Worktree, secret_files: list[Change]) -> Callable[[str], str]:
    """Redaction that also knows the values in these files, which may no longer be on disk."""
    versions = [version for one in secret_files for version in (one.before, one.after)]
    texts = [_text(worktree, version) or "" for version in versions]
    values = [value for text in texts for _, value in known_secrets.variables_in(text)]
    longest_first = sorted({value for value in values if len(value) >= 8}, key=len, reverse=True)

    def mask(text: str) -> str:
        for value in longest_first:
            text = text.replace(value, MASK)
        return redact(text)

    return mask


def diff(worktree: Worktree, change: Change, mask: Callable[[str], str] | None) -> Iterator[str]:
    """One path in the unified format. Without a `mask` for secrets, its content is left out."""
    name, versions = escaped(shown(change)), (change.before, change.after)
    yield f"{change.kind} {name}"
    if all(versions) and change.before.mode != change.after.mode:
        yield f"mode {stat.filemode(change.before.mode)} -> {stat.filemode(change.after.mode)}"
    if gap := change.before.gap or change.after.gap:
        yield f"(not shown: {GAPS[gap]})"
    elif change.before.content == change.after.content:
        return
    elif mask is None:
        yield "(not shown: a secret file)"
    elif None in (texts := [_text(worktree, version) for version in versions]):
        yield f"(not shown as text: {change.before.size} -> {change.after.size} bytes)"
    else:
        # Each side is masked whole, since a hunk may begin in the middle of a key.
        old, new = (mask(text or "").split("\n") for text in texts)
        old_name = f"a/{name}" if change.before else "/dev/null"
        new_name = f"b/{name}" if change.after else "/dev/null"
        hunks = difflib.unified_diff(_lines(old), _lines(new), old_name, new_name, lineterm="")
        lines = list(hunks)
        yield from lines or ["(only a masked secret or the last line break differs)"]


def _lines(parts: list[str]) -> list[str]:
    return parts if parts[-1] else parts[:-1]


def _text(worktree: Worktree, version: Version) -> str | None:
    if not version.content:
        return ""
    found = dict(worktree.contents([version.content])) if version.size <= _MAX_DIFF_BYTES else {}
    data = found.get(version.content)
    return None if data is None or b"\0" in data else data.decode(errors="replace")
