"""A denial: its wording, its log, and the allowance that lets one denied call through."""

from __future__ import annotations

import json
import os
import re
import time

from .. import NAME
from .._hookline.core import dirs, files, known_secrets
from .._hookline.core.events import PreToolUse
from .._hookline.core.redaction import MASK, redact
from .._hookline.core.replies import Deny
from .._hookline.core.text import in_codex
from ..analysis.markers import is_known
from ..policy import exceptions
from ..policy.context import Finding
from ..rules.catalog import RULES, SET_ASIDE, SET_ASIDE_BY_HAND
from ..rules.layers import BUILT_IN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


FORMAT = 1

_CONTENT = r"""\b(echo|printf|sed|perl|python3?|node)\s(?:'[^']*'|"[^"]*"|[^>|;&])*|(<<<).*"""
_LOG_BYTES = 512 * 1024
_KEPT_CHARACTERS = 2000
_ALLOWANCE_SECONDS = 3600


def deny(event: PreToolUse, text: str, finding: Finding) -> Deny | None:
    """The denial, unless the user has allowed this very call."""
    call = (event.tool_name if event.tool_name.startswith("mcp__") else "") + text
    call_key = exceptions.key(event.project, event.cwd, call, finding)
    if exceptions.covers(event.project, event.session_id, finding, call_key):
        return None
    if _use_allowance(event, text):
        return None
    key = files.fingerprint(_call_of(event, text))
    known_secrets.learn_from(event)
    finding.subject = redact(finding.subject)
    code = code_of(key)
    try:
        _log(event, text, finding, key, call_key)
    except OSError as error:
        event.warn(f"cannot log denials in {log_path()}: {error.strerror}.")
    # Codex shows the reason to the user too, so one text serves both.
    reason = [
        f"safety-gate denied this call (rule {finding.rule}).",
        *explain(finding, event.project.root, _can_follow_advice(event, finding)),
        "Do not work around the rule. The user can allow this exact call once, by typing:",
        in_codex(NAME, f"allow-once {code}"),
        f"For a lasting exception: `allow {code}`, or `allow {finding.rule} --here`.",
    ]
    return Deny("\n".join(reason))


def _can_follow_advice(event: PreToolUse, finding: Finding) -> bool:
    """An install with `--hooks` alone gives the model none of our tools."""
    if SET_ASIDE not in RULES[finding.rule].advice:
        return True
    from .._hookline.core.registered import has_server

    return has_server(NAME, event)


def explain(finding: Finding, project_root: str, has_tools: bool = True) -> list[str]:
    """The harm, the reason that a rules file gives, and the safe way."""
    rule, entry = RULES[finding.rule], finding.entry
    if finding.rule == "commit-gate":
        return [finding.subject]
    lines = [f"This would {rule.harm}: {finding.subject}"]
    if finding.origin:
        lines[0] += f" (in {finding.origin})"
    if entry and entry.source != BUILT_IN:
        reason = f" {entry.reason}" if entry.reason else ""
        lines.append(f"`{entry.value}` is listed in {entry.source}.{reason}")
        if entry.decision:
            lines.append(_decision(project_root, entry.decision))
    example = f" For example: {rule.safe}" if rule.safe else ""
    advice = rule.advice if has_tools else rule.advice.replace(SET_ASIDE, SET_ASIDE_BY_HAND)
    lines.append(finding.hint or f"{advice}.{example}")
    return lines


def _decision(project_root: str, decision_id: str) -> str:
    from ..knowledge.base import quote

    words = quote(project_root, decision_id)
    return f"Decision {decision_id}: {words}" if words else f"It cites decision {decision_id}."


def _call_of(event: PreToolUse, text: str) -> str:
    """The same for the same call in the same place. Its fingerprint is the denial's key."""
    return repr((event.project.root, event.cwd, event.tool_name, text))


def code_of(key: str) -> str:
    return key[:8]


def _folder() -> str:
    return os.path.join(dirs.data_dir(NAME), "allowances")


def grant(key: str) -> None:
    folder = dirs.make_private(_folder())
    for name in os.listdir(folder):
        if not _is_fresh(os.path.join(folder, name)):
            files.remove(os.path.join(folder, name))
    files.write_json(os.path.join(folder, key), {"version": FORMAT})


def _use_allowance(event: PreToolUse, text: str) -> bool:
    """Take the allowance for a call, or find that this same call has taken it already.

    Codex fires a hook once for each place where it is registered, and fires again, under
    another id, for a patch that it finds in a shell command.
    """
    patch = text.partition("*** Begin Patch")[2].partition("*** End Patch")[0]
    if event.patch is not None and _is_fresh(_receipt(event, patch)):
        return True
    call = _call_of(event, text)
    taken = _receipt(event, call + (event.tool_use_id or os.urandom(8).hex()))
    try:
        os.rename(files.keyed_path(_folder(), call), taken)
    except OSError:
        pass
    if not _is_fresh(taken):
        return False
    if patch and event.patch is None:
        files.write_json(_receipt(event, patch), {"version": FORMAT})
    return True


def _receipt(event: PreToolUse, what: str) -> str:
    name = files.fingerprint(f"{event.session_id} {event.turn_id} {what}")
    return os.path.join(_folder(), f"used-{name}")


def _is_fresh(path: str) -> bool:
    try:
        return time.time() - os.path.getmtime(path) < _ALLOWANCE_SECONDS
    except OSError:
        return False


def log_path() -> str:
    return os.path.join(dirs.data_dir(NAME), "denials.jsonl")


def read_log() -> list[dict[str, Any]]:
    """Oldest first. A hook that is registered twice has logged each call twice."""
    entries = files.read_json_lines(log_path())
    unique = {(e.get("key"), e.get("call") or index): e for index, e in enumerate(entries)}
    return list(unique.values())


def shown_call(text: str, rule: str, is_patch: bool) -> str:
    """A denied call, fit to be stored and shown."""
    if is_patch:
        # A patch to a secret file is made of that secret, so only its headers are kept.
        text = "\n".join(line for line in text.splitlines() if line.startswith("*** "))
    elif rule in ("secret-write", "secret-unignored"):
        text = _without_values(text[: 10 * _KEPT_CHARACTERS])
    return redact(text[: 10 * _KEPT_CHARACTERS])[:_KEPT_CHARACTERS]


def _log(event: PreToolUse, text: str, finding: Finding, key: str, call_key: str) -> None:
    entry = {
        "version": FORMAT,
        "time": int(time.time()),
        "code": code_of(key),
        "key": key,
        "session": event.session_id,
        "call": event.tool_use_id,
        "rule": finding.rule,
        "subject": finding.subject,
        "project": event.project.root,
        "cwd": event.cwd,
        "project_key": event.project.key,
        "call_key": call_key,
        "path": exceptions.portable(event.project, finding.path) if is_known(finding.path) else "",
        "command": shown_call(text, finding.rule, event.patch is not None),
    }
    files.append_line(log_path(), json.dumps(entry), _LOG_BYTES)


def _without_values(command: str) -> str:
    """Whatever is on its way into a secret file is secret, whatever it is called."""
    first_line, more, _ = command.partition("\n")
    return re.sub(_CONTENT, rf"\1\2 {MASK} ", first_line) + " …" * bool(more)
