"""Records as agentmemory's observations, and back.

Without an LLM key, release 0.9.29 keeps 400 characters of an observation, keeps no text at all
of a `stop`, and drops what starts like a recent one. The shapes here get round all three.
"""

from __future__ import annotations

import hashlib
import json
import os
import re
from collections.abc import Iterable
from typing import Any

from ._hookline.memory.model import ASSISTANT, TOOL, USER, Record
from ._hookline.memory.replica.outbox import Item
from ._hookline.memory.text import digest
from .replica import INTENT

ANSWER_TOOL = "assistant_message"
SUBAGENT_TOOL = "subagent_message"

_RISKY_OVERLAP = 0.5
_UNSPACED = r"[\u3040-\u9fff\uac00-\ud7af]"
_KEPT = 400
_SHORT_INPUT = 140
_LAST_LINES = 180
# The server's own redaction would take the closing quote of such a string along, and then
# keep nothing of the observation.
_FATAL_ENDING = re.compile(r"[\w/.+-]{20}['\"]?\Z")
_SECRET_WORD = re.compile(r"(?i)(?:key|secret|token|password|credential|auth)\s*[=:]")


def key(item: Item) -> str:
    """Different for each observation, and the same when one is sent again."""
    return digest(f"{item.kind} {item.record.project} {item.record.id}")


def describe(item: Item) -> tuple[str, dict[str, object]]:
    """The hook type and the data. The key comes first, where the repeat filter looks."""
    record, start = item.record, {"id": key(item)}
    if record.role == USER:
        return "prompt_submit", {**start, "prompt": _guarded(record.text)}
    if record.role != TOOL:
        name = SUBAGENT_TOOL if record.details.get("subagent") else ANSWER_TOOL
        output = _guarded(record.text)
        return "post_tool_use", {"tool_name": name, "tool_input": start, "tool_output": output}
    call: dict[str, object] = {
        "tool_name": str(record.details.get("tool", TOOL)),
        "tool_input": start | _input(record),
    }
    if item.kind == INTENT:
        return "pre_tool_use", call
    hook_type = "post_tool_failure" if record.details.get("failed") else "post_tool_use"
    return hook_type, {**call, "tool_output": _guarded(_output(record, item.session.root))}


def note_content(item: Item, similar: Iterable[dict[str, Any]]) -> str:
    """The note's text, made to differ enough from the notes that a search for it has found.

    The server replaces an earlier note when the two share over 70% of their words. Notes about
    two services often do, so such a note gets a line of words that no other has.
    """
    text = item.record.text
    ours = _words(text)
    others = (
        _words(str(each.get("narrative"))) for each in similar if each["sessionId"] == "memory"
    )
    if all(len(ours & theirs) <= _RISKY_OVERLAP * len(ours | theirs) for theirs in others):
        return text
    filler = hashlib.shake_128(key(item).encode()).digest(3 * (len(ours) // 2 + 1))
    return f"{text}\n\n[hookline {filler.hex(' ', 3)}]"


def _words(text: str) -> set[str]:
    """As the server counts them. It cuts scripts without spaces into words and pairs."""
    words = {word for word in text.lower().split() if len(word) > 2}
    runs = [word for word in text.lower().split() if re.search(_UNSPACED, word)]
    return words | {run[i : i + size] for run in runs for i in range(len(run)) for size in (1, 2)}


def is_routine(record: Record) -> bool:
    """Anything but a prompt, an answer, an edit or a failure."""
    if record.role == TOOL:
        return not record.details.get("failed") and record.details.get("tool") != "apply_patch"
    return record.role == ASSISTANT and record.details.get("final") is False


def is_copy(observation: dict[str, Any], item: Item) -> bool:
    if observation.get("timestamp") != item.record.time:
        return False
    if item.kind == INTENT:
        return observation.get("title") == "pre_tool_use"
    text = str(observation.get("narrative") or "").removesuffix("…").strip()
    is_the_prompt = item.record.role == USER and _is_opening(text, item.record.text.strip())
    return is_the_prompt or key(item) in json.dumps(observation)


def text_of(observation: dict[str, Any]) -> str:
    """What an observation says, without the key that we put in front."""
    facts = observation.get("facts")
    parts = [observation.get("narrative"), *(facts if isinstance(facts, list) else [])]
    text = "\n".join(dict.fromkeys(part for part in parts if isinstance(part, str) and part))
    text = re.sub(r'\A\{"id":"[0-9a-f]{16}"\} \| |\n\n\[hookline( [0-9a-f]{6})+\]\Z', "", text)
    return re.sub(r'\A\{"id":"[0-9a-f]{16}",', "{", text).strip()


def role_of(observation: dict[str, Any]) -> str:
    if observation.get("type") == "conversation":
        return USER
    return ASSISTANT if observation.get("title") in (ANSWER_TOOL, SUBAGENT_TOOL) else TOOL


def _is_opening(kept: str, text: str) -> bool:
    return kept == text or (len(kept) > _KEPT // 4 and text.startswith(kept))


def _input(record: Record) -> dict[str, str]:
    """Short, so that the result still fits. The server lists files from `file_path` alone."""
    given, files = str(record.details.get("input", "")), record.details.get("files")
    if isinstance(files, list) and files:
        return {"file_path": _guarded(str(files[0]))}
    name = "command" if record.details.get("tool") == "Bash" else "arguments"
    return {name: _guarded(given if len(given) <= _SHORT_INPUT else f"{given[:_SHORT_INPUT]}…")}


def _output(record: Record, root: str) -> str:
    """The useful part first, and then all the rest for a server that keeps it."""
    given, output = str(record.details.get("input", "")), record.output
    failed, code = record.details.get("failed"), record.details.get("exit_code")
    parts = [output]
    if isinstance(files := record.details.get("files"), list):
        if root:  # The list of files comes first, and full paths would crowd out the change.
            given = given.replace(f" {root}{os.sep}", " ", len(files))
        parts = [output, given] if failed else [given, output]
    elif len(given) > _SHORT_INPUT:
        parts.append(f"Input: {given}")
    if code is not None and len(output) > _KEPT - _SHORT_INPUT:
        parts.insert(0, f"Ends: …{output.rstrip()[-_LAST_LINES:]}")  # Verdicts come last.
    if failed and code is not None:
        parts.insert(0, f"Exit code {code}")
    return "\n".join(filter(None, parts))


def _guarded(text: str) -> str:
    is_fatal = _FATAL_ENDING.search(text[-21:]) and _SECRET_WORD.search(text)
    return f"{text}\n" if is_fatal else text
