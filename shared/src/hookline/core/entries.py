"""Reading hooks.json: its entries, which of them are ours, and which await approval."""

import hashlib
import json
import os
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import tomli

from . import dirs
from .integration import HOOK_TOOL, Integration, hook_key
from .receipt import Receipt

WINDOWS_CALL = ["cmd", "/d", "/c", "call"]

_EVENTS = {
    *("SessionStart", "UserPromptSubmit", "PreToolUse", "PermissionRequest", "PostToolUse"),
    *("PreCompact", "PostCompact", "Stop", "SubagentStart", "SubagentStop", "Interrupt"),
    *("SessionEnd", "PreModelRequest", "PostModelRequest"),
}
_HANDLER_TYPES = ("command", "mcp_tool", "prompt", "agent")
# What Codex hashes of a handler besides its type, its timeout and `onFailure`.
_HASHED_KEYS = ("command", "server", "tool", "input", "statusMessage", "additionalContextLimit")


class Entry(NamedTuple):
    event: str
    group_index: int
    handler_index: int
    matcher: object
    handler: dict[str, Any]

    @property
    def label(self) -> str:
        handler = self.handler
        return str(handler.get("command") or f"{handler.get('server')}/{handler.get('tool')}")

    @property
    def program(self) -> str:
        """What a command entry of ours starts."""
        return _unwrapped(_split(self.label))[0]

    @property
    def flags(self) -> list[str]:
        """Those of an entry of ours."""
        if self.handler["type"] == "command":
            return _unwrapped(_split(self.label))[2:]
        template = self.handler.get("input")
        return str(template.get("flags", "")).split() if isinstance(template, dict) else []

    @property
    def key(self) -> str:
        """The key of the Hook that an entry of ours was made from."""
        return hook_key(self.event, self.flags)

    @property
    def position(self) -> str:
        """What follows the file's path in the key under which Codex keeps an approval."""
        return f":{_snake_case(self.event)}:{self.group_index}:{self.handler_index}"


def parse(text: str) -> dict[str, Any]:
    """The `hooks` object of a file that Codex would load. Any other raises ValueError."""
    document = json.loads(text or "{}", object_pairs_hook=_without_duplicates)
    if not isinstance(document, dict) or not isinstance(document.get("hooks", {}), dict):
        raise ValueError('it must be an object whose "hooks" is an object')
    if unknown := sorted(document.keys() - {"hooks", "description"}):
        raise ValueError(f'its top-level key "{unknown[0]}" makes Codex ignore the whole file')
    hooks: dict[str, Any] = document.get("hooks", {})
    for event in hooks.keys() & _EVENTS:
        _check_groups(event, hooks[event])
    return hooks


def list_entries(hooks: Mapping[str, Any]) -> Iterator[Entry]:
    for event in (event for event in hooks if event in _EVENTS):
        for i, group in enumerate(hooks[event]):
            for j, handler in enumerate(group.get("hooks", [])):
                yield Entry(event, i, j, group.get("matcher"), handler)


def is_ours(handler: Mapping[str, Any], integration: Integration) -> bool:
    if handler.get("type") == "mcp_tool":
        return (handler.get("server"), handler.get("tool")) == (integration.name, HOOK_TOOL)
    return hook_owner(str(handler.get("command"))) == integration.command


def ours(text: str, integration: Integration) -> list[Entry]:
    return [entry for entry in list_entries(parse(text)) if is_ours(entry.handler, integration)]


def hook_owner(command: str) -> str | None:
    """The program of a command of the form `PROGRAM hook`, however we or a user spelled it."""
    return owner(_split(command), "hook")


def owner(words: Sequence[str], subcommand: str) -> str | None:
    words = _unwrapped(words)
    if words[1:2] != [subcommand] or not all(word.startswith("--") for word in words[2:]):
        return None
    return re.sub(r"\.(cmd|exe)$", "", words[0].replace("\\", "/").rpartition("/")[2])


def is_portable(command: str) -> bool:
    return 'exec "$d/bin/$0"' in command


def upgrade_notices(integration: Integration, project_root: str) -> Iterator[str]:
    """Tell of the hooks that a session here lacks, which Codex skips in silence."""
    for folder in (dirs.codex_home(), os.path.join(project_root, ".codex")):
        try:
            waiting = _unapproved(integration, os.path.join(folder, "hooks.json"))
        except (OSError, ValueError):
            continue  # `status` names a file that cannot be read.
        if waiting:
            yield f"Codex skips these hooks until you approve them in /hooks: {', '.join(waiting)}."
        record = Receipt(integration.name).records.get(os.path.realpath(folder), {})
        if unregistered(integration, record):
            scope = f" --repo {shlex.quote(record['repo'])}" if record["repo"] else ""
            command = f"{integration.command} install --hooks{scope}"
            yield f"this version has new hooks; `{command}` adds them."


def unregistered(integration: Integration, record: Mapping[str, Any]) -> list[str]:
    """The hooks that the package has gained since the install that left this record."""
    known = [*record.get("events", ()), *record.get("omitted", ())]
    return [key for key in integration.hooks if key not in known] if known else []


def _unapproved(integration: Integration, path: str) -> list[str]:
    with open(path, encoding="utf-8") as file:
        found = ours(file.read(), integration)
    with open(os.path.join(dirs.codex_home(), "config.toml"), encoding="utf-8-sig") as file:
        config = tomli.loads(file.read())
    match config:
        case {"hooks": {"state": dict(states)}}:
            waiting = [entry.key for entry in found if not _is_decided(entry, path, states)]
            # With none approved, Codex runs us under its bypass flag, or hashes in another way.
            return waiting if len(waiting) < len(found) else []
    return []


def _is_decided(entry: Entry, path: str, states: Mapping[str, Any]) -> bool:
    """Whether the user has approved the entry as it stands, or has switched it off."""
    found = (states[key] for key in approval_keys(states, path, entry.position))
    return any(
        state.get("enabled") is False or state.get("trusted_hash") in [*_trust_hashes(entry)]
        for state in found
        if isinstance(state, dict)
    )


def approval_keys(
    states: Mapping[str, Any], hooks_file: str | os.PathLike[str], position: str
) -> list[str]:
    """A hook's keys in `hooks.state`. Codex spells the path as given, so there can be several."""
    return [
        key
        for key in states
        if key.endswith(position)
        and os.path.realpath(key.removesuffix(position)) == os.path.realpath(hooks_file)
    ]


def _trust_hashes(entry: Entry) -> Iterator[str]:
    """Codex's hash of an entry, without `onFailure` and with it: only newer versions count it."""
    handler = {"type": entry.handler["type"], "timeout": entry.handler.get("timeout", 600)}
    handler |= {key: entry.handler[key] for key in _HASHED_KEYS if key in entry.handler}
    if handler["type"] == "command":
        handler["async"] = entry.handler.get("async", False)
    for form in (handler, handler | {"onFailure": entry.handler.get("onFailure")}):
        identity: dict[str, object] = {"event_name": _snake_case(entry.event), "hooks": [form]}
        if entry.matcher is not None:
            identity["matcher"] = entry.matcher
        text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
        yield f"sha256:{hashlib.sha256(text.encode()).hexdigest()}"


def _snake_case(event: str) -> str:
    return re.sub(r"(?<!^)(?=[A-Z])", "_", event).lower()


def _split(command: str) -> list[str]:
    try:
        return shlex.split(command.replace("\\", "/"))
    except ValueError:
        return []


def _unwrapped(words: Sequence[str]) -> list[str]:
    words = list(words)
    if words[:4] == WINDOWS_CALL:
        return [re.sub("`(.)", r"\1", word) for word in words[4:]]
    return words[3:] if words[:2] == ["sh", "-c"] and is_portable("".join(words[2:3])) else words


def _check_groups(event: str, groups: object) -> None:
    if not isinstance(groups, list) or not all(isinstance(group, dict) for group in groups):
        raise ValueError(f'"{event}" must be a list of objects')
    for handlers in (group.get("hooks", []) for group in groups):
        if not isinstance(handlers, list) or not all(isinstance(h, dict) for h in handlers):
            raise ValueError(f'"hooks" under "{event}" must be a list of objects')
        for kind in (handler.get("type") for handler in handlers):
            if kind not in _HANDLER_TYPES:
                cause = f'a hook under "{event}" has the type {json.dumps(kind)}'
                raise ValueError(f"{cause}, which makes Codex ignore the whole file")


def _without_duplicates(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    keys = [key for key, _ in pairs]
    if repeated := [key for key in keys if keys.count(key) > 1]:
        raise ValueError(f'the key "{repeated[0]}" stands twice in one object')
    return dict(pairs)
