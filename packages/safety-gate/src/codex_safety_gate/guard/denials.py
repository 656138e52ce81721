"""The log of denials, and the allowances that let one denied call through."""

from __future__ import annotations

import json
import os
import re
import time

from .._hookline.core import dirs, files, known_secrets
from .._hookline.core.events import PreToolUse
from .._hookline.core.redaction import MASK, redact
from .._hookline.core.replies import Deny
from ..policy.setting import Finding
from ..rules.stored import NAME
from . import allowances, wording

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

FORMAT = 1

_CONTENT = r"""\b(echo|printf|sed|perl|python3?|node)\s(?:'[^']*'|"[^"]*"|[^>|;&])*|(<<<).*"""
_LOG_BYTES = 512 * 1024
_KEPT_CHARACTERS = 2000


def log_path() -> str:
    return os.path.join(dirs.data_dir(NAME), "denials.jsonl")


def read_log() -> list[dict[str, Any]]:
    """Oldest first. A hook that is registered twice has logged each call twice."""
    entries = files.read_json_lines(log_path())
    unique = {(e.get("key"), e.get("call") or index): e for index, e in enumerate(entries)}
    return list(unique.values())


def deny(event: PreToolUse, text: str, finding: Finding) -> Deny | None:
    """The denial, unless the user has allowed this very call."""
    if allowances.use(event, text):
        return None
    key = files.fingerprint(allowances.call_of(event, text))
    known_secrets.learn_from(event)
    finding.subject = redact(finding.subject)
    code = allowances.code_of(key)
    try:
        _log(event, text, finding, key)
    except OSError as error:
        event.warn(f"cannot log denials in {log_path()}: {error.strerror}.")
    explanation = wording.explain(finding, event.project.root)
    reason = [
        f"safety-gate denied this call (rule {finding.rule}).",
        *explanation,
        "Do not work around the rule. If the user wants it, they can run"
        f" `safety-gate allow-once {code}` (then repeat this exact call)"
        f" or `safety-gate allow {finding.rule} --here`",
    ]
    notice = [
        f"safety-gate ({finding.rule}): {explanation[0]}",
        f"To let this one call through: safety-gate allow-once {code}",
        wording.lasting_exception(finding.rule),
    ]
    return Deny("\n".join(reason), notice="\n".join(notice))


def _log(event: PreToolUse, text: str, finding: Finding, key: str) -> None:
    if event.patch is not None:
        # A patch to a secret file is made of that secret, so only its headers are kept.
        text = "\n".join(line for line in text.splitlines() if line.startswith("*** "))
    elif finding.rule in ("secret-write", "secret-unignored"):
        text = _without_values(text[: 10 * _KEPT_CHARACTERS])
    entry = {
        "version": FORMAT,
        "time": int(time.time()),
        "code": allowances.code_of(key),
        "key": key,
        "session": event.session_id,
        "call": event.tool_use_id,
        "rule": finding.rule,
        "subject": finding.subject,
        "project": event.project.root,
        "cwd": event.cwd,
        "command": redact(text[: 10 * _KEPT_CHARACTERS])[:_KEPT_CHARACTERS],
    }
    files.append_line(log_path(), json.dumps(entry), _LOG_BYTES)


def _without_values(command: str) -> str:
    """Whatever is on its way into a secret file is secret, whatever it is called."""
    first_line, more, _ = command.partition("\n")
    return re.sub(_CONTENT, rf"\1\2 {MASK} ", first_line) + " …" * bool(more)
