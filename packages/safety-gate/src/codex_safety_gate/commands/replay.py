"""`replay`: judges the calls of past sessions, and runs none."""

import json
import os
import re
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

import click

from .._hookline.core import deadline, dirs, files, known_secrets
from .._hookline.core.project import Project, find_project, is_within
from .._hookline.core.redaction import redact
from .._hookline.core.rollout import FileChange, McpCall, Record, Rollout, ShellCall
from .._hookline.core.terminal import echo_json
from ..guard.denials import shown_call
from ..policy.context import Finding
from ..policy.verdict import judge
from ..rules import layers
from ..rules.catalog import RULES

_UNITS = {"m": 60, "h": 3600, "d": 86400, "w": 7 * 86400}
_SECONDS = 10  # For each call, as in the hook.
_EXAMPLES = 3


@dataclass
class _Tally:
    sessions: set[str] = field(default_factory=set)
    calls: int = 0
    denials: list[dict[str, str]] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)


@click.command()
@click.option("--since", default="30d", show_default=True, help="Such as 12h, 2w or 2026-01-31.")
@click.option("--here", is_flag=True, help="Only the sessions of this project.")
@click.option("--json", "as_json", is_flag=True, help="Print every denial, as JSON.")
def replay(since: str, here: bool, as_json: bool) -> None:
    """Show which calls of your past Codex sessions would be denied. None is run.

    They are judged by today's rules, and against the files and branches as they are today.
    """
    start, tally = _moment(since), _Tally()
    roots = find_project().worktrees() if here else None
    for path in _rollouts(start):
        try:
            if path.suffix != ".jsonl":
                raise OSError("it is compressed")
            rollout = Rollout(path)
            folder = os.path.realpath(rollout.thread.cwd or "/")
            if roots is None or any(is_within(folder, root) for root in roots):
                _Session(rollout, find_project(folder)).replay(files.timestamp(start), tally)
        except OSError as error:
            tally.unread.append(f"{path}: {error.strerror or error}")
    report = _report(tally, start)
    if as_json:
        echo_json(report)
    else:
        click.echo(_text(report))


def _moment(since: str) -> float:
    if match := re.fullmatch(r"(\d{1,6}) *([mhdw])", since.strip().lower()):
        return max(0, time.time() - int(match[1]) * _UNITS[match[2]])
    try:
        return datetime.fromisoformat(since.strip()).astimezone(UTC).timestamp()
    except ValueError:
        message = "give a span such as 30d, 12h or 2w, or a date such as 2026-01-31"
        raise click.BadParameter(message, param_hint="--since") from None


def _rollouts(start: float) -> Iterator[Path]:
    for folder in ("sessions", "archived_sessions"):
        for path in sorted(Path(dirs.codex_home(), folder).rglob("rollout-*")):
            if path.is_file() and path.stat().st_mtime >= start:
                yield path


class _Session:
    def __init__(self, rollout: Rollout, project: Project) -> None:
        self._rollout = rollout
        self._project = project
        self._rules = layers.load(project)
        # Today these exist and may be uncommitted, which they were not before the session.
        self._patched: set[str] = set()
        self._findings: dict[tuple[str, str, str], Finding | None] = {}

    def replay(self, since: str, tally: _Tally) -> None:
        thread, denied = self._rollout.thread, []
        for record in self._rollout.read():
            tool, text = self._call(record)
            if not text or record.time[:19] < since[:19]:
                continue
            tally.calls += 1
            tally.sessions.add(thread.session_id)
            call = tool, text, getattr(record, "cwd", "") or thread.cwd or self._project.root
            if call not in self._findings:
                self._findings[call] = self._judge(*call)
            if finding := self._findings[call]:
                denied.append((record.time, call, finding))
        if denied:
            known_secrets.learn(self._project, self._rollout.path)
        for when, (tool, text, cwd), finding in denied:
            denial = {"rule": finding.rule, "time": when, "session": thread.session_id, "cwd": cwd}
            denial |= {
                "tool": tool,
                "command": shown_call(text, finding.rule, tool == "apply_patch"),
            }
            tally.denials.append(
                denial | {"subject": redact(finding.subject), "origin": finding.origin}
            )

    def _call(self, record: Record) -> tuple[str, str]:
        """The tool and its input, as the hook would have had them."""
        if isinstance(record, ShellCall) and not record.by_user:
            return "Bash", record.command
        if isinstance(record, McpCall):
            name = f"mcp__{record.server}__{record.tool}".replace("-", "_")
            return name, json.dumps(record.arguments if isinstance(record.arguments, dict) else {})
        if not isinstance(record, FileChange):
            return "", ""
        lines = ["*** Begin Patch"]
        for change in record.changes:
            lines.append(f"*** {change.kind.capitalize()} File: {change.path}")
            lines += [f"*** Move to: {change.moved_to}"] * bool(change.moved_to)
            if change.kind == "add":
                lines += [f"+{line}" for line in change.diff.splitlines()]
            elif change.kind == "update":
                lines += ["@@" if one[:2] == "@@" else one for one in change.diff.splitlines()]
            paths = (
                os.path.join(self._rollout.thread.cwd, p)
                for p in (change.path, change.moved_to)
                if p
            )
            self._patched.update(map(os.path.realpath, paths))
        return "apply_patch", "\n".join([*lines, "*** End Patch"])

    def _judge(self, tool: str, text: str, cwd: str) -> Finding | None:
        ask = partial(
            judge,
            text,
            is_patch=tool == "apply_patch",
            tool=tool if tool.startswith("mcp__") else "",
            cwd=cwd,
            project=self._project,
            rules=self._rules,
            own_files=lambda root, paths: self._patched,
            was_written_outside=self._patched.__contains__,
        )
        try:
            return deadline.run(ask, _SECONDS).finding
        except (Exception, deadline.DeadlineExceeded) as fault:  # The hook would deny it too.
            return Finding("check-failed", str(fault))


def _report(tally: _Tally, start: float) -> dict[str, Any]:
    by_rule: dict[str, list[dict[str, str]]] = {}
    for denial in sorted(tally.denials, key=lambda one: one["time"], reverse=True):
        by_rule.setdefault(denial.pop("rule"), []).append(denial)
    ranked = sorted(by_rule.items(), key=lambda pair: -len(pair[1]))
    return {
        "since": files.timestamp(start),
        "sessions": len(tally.sessions),
        "calls": tally.calls,
        "denied": len(tally.denials),
        "rules": [{"rule": rule, "count": len(calls), "calls": calls} for rule, calls in ranked],
        "unread": tally.unread,
    }


def _text(report: dict[str, Any]) -> str:
    day, calls, denied = report["since"][:10], report["calls"], report["denied"]
    if not calls:
        lines = [f"{dirs.codex_home()} has no tool calls since {day}."]
    else:
        lines = [
            f"Since {day}, {denied:,} of {calls:,} calls would be denied ({denied / calls:.1%}). "
            f"Sessions: {report['sessions']:,}."
        ]
    for group in report["rules"]:
        lines += ["", f"{group['rule']} ({group['count']}): {RULES[group['rule']].harm}"]
        distinct = {call["command"]: call for call in reversed(group["calls"])}
        for call in list(distinct.values())[: -_EXAMPLES - 1 : -1]:
            command = " ".join(call["command"].split())
            tool = f"{call['tool']} " * call["tool"].startswith("mcp__")
            lines.append(f"  {call['time'][:10]}  {call['cwd']}")
            lines.append(f"    {tool}{command[:160]}{'…' * (len(command) > 160)}")
            if call["origin"] or call["subject"] not in command:
                lines.append(
                    f"    -> {call['subject']}" + f" (in {call['origin']})" * bool(call["origin"])
                )
        if len(distinct) > _EXAMPLES:
            lines.append(f"  and {len(distinct) - _EXAMPLES} more; --json lists all")
    if calls:
        lines += ["", "Nothing was run. Files and branches were taken as they are today."]
    return "\n".join([*lines, *(f"Not read: {line}" for line in report["unread"])])
