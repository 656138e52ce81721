"""Our entries in hooks.json.

Codex keys a hook's approval by its position, so ours are appended once and then replaced in
place. When one goes, an empty group holds its place for any Hookline hook after it.
"""

import json
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from ..integration import Integration
from ..mcp.methods import HOOK_TOOL
from . import commands, jsontext

Group = dict[str, Any]

_EVENTS = {
    *("SessionStart", "UserPromptSubmit", "PreToolUse", "PermissionRequest", "PostToolUse"),
    *("PreCompact", "PostCompact", "Stop", "SubagentStart", "SubagentStop", "Interrupt"),
    *("SessionEnd", "PreModelRequest", "PostModelRequest"),
}
_HANDLER_TYPES = ("command", "mcp_tool", "prompt", "agent")
_USERS_KEYS = ("statusMessage", "additionalContextLimit")
_PLACEHOLDER = "Keeps the approval of the hooks below. Left by "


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


def entries(hooks: Mapping[str, Any]) -> Iterator[Entry]:
    for event in (event for event in hooks if event in _EVENTS):
        for i, group in enumerate(hooks[event]):
            for j, handler in enumerate(group.get("hooks", [])):
                yield Entry(event, i, j, group.get("matcher"), handler)


def is_ours(handler: Mapping[str, Any], integration: Integration) -> bool:
    if handler.get("type") == "mcp_tool":
        return (handler.get("server"), handler.get("tool")) == (integration.name, HOOK_TOOL)
    return commands.hook_owner(str(handler.get("command"))) == integration.command


def ours(text: str, integration: Integration) -> list[Entry]:
    return [entry for entry in entries(parse(text)) if is_ours(entry.handler, integration)]


def register(text: str, integration: Integration, wanted: Mapping[str, Group]) -> str:
    """Make our entries those of `wanted`, which has a group of one handler for each event."""
    for event in dict.fromkeys([*wanted, *(entry.event for entry in ours(text, integration))]):
        found = [entry for entry in ours(text, integration) if entry.event == event]
        keep = next((e for e in found if event in wanted and _fits(text, e, wanted[event])), None)
        if keep:
            text = _update(text, keep, wanted[event])
        for entry in reversed([entry for entry in found if entry != keep]):
            text = _remove(text, entry, integration)
        if event in wanted and not keep:
            text = _add(text, event, wanted[event], integration)
    return text


def shifted(before: str, after: str, integration: Integration) -> list[Entry]:
    """Others' hooks that have moved, and so have lost their approval."""
    stayed = list(entries(parse(after)))
    others = (e for e in entries(parse(before)) if not is_ours(e.handler, integration))
    return [entry for entry in others if entry not in stayed]


def _fits(text: str, entry: Entry, group: Group) -> bool:
    """The matcher of a group that holds a user's hook too is not ours to change."""
    return entry.matcher == group.get("matcher") or _is_alone(text, entry)


def _is_alone(text: str, entry: Entry) -> bool:
    return len(parse(text)[entry.event][entry.group_index]["hooks"]) == 1


def _update(text: str, entry: Entry, group: Group) -> str:
    handler = group["hooks"][0] | {k: v for k, v in entry.handler.items() if k in _USERS_KEYS}
    address: jsontext.Address = ["hooks", entry.event, entry.group_index]
    if entry.matcher != group.get("matcher"):
        return jsontext.replace(text, address, group | {"hooks": [handler]})
    if entry.handler != handler:
        return jsontext.replace(text, [*address, "hooks", entry.handler_index], handler)
    return text


def _add(text: str, event: str, group: Group, integration: Integration) -> str:
    text = text or "{}\n"
    if "hooks" not in json.loads(text):
        text = jsontext.append(text, [], {}, key="hooks")
    if event not in parse(text):
        text = jsontext.append(text, ["hooks"], [], key=event)
    groups = parse(text)[event]
    if _placeholder(integration) in groups:
        index = groups.index(_placeholder(integration))
        return jsontext.replace(text, ["hooks", event, index], group)
    return jsontext.append(text, ["hooks", event], group)


def _remove(text: str, entry: Entry, integration: Integration) -> str:
    address: jsontext.Address = ["hooks", entry.event, entry.group_index]
    if _is_alone(text, entry):
        text = jsontext.replace(text, address, _placeholder(integration))
    else:
        text = jsontext.remove(text, [*address, "hooks", entry.handler_index])
    return _drop_placeholders(text, entry.event)


def _drop_placeholders(text: str, event: str) -> str:
    """Drop those that no Hookline hook follows, and the event if that empties it."""
    for index, group in reversed(list(enumerate(parse(text)[event]))):
        if any(map(_is_hooklines, group.get("hooks", []))):
            return text
        if not group.get("hooks") and str(group.get("description")).startswith(_PLACEHOLDER):
            text = jsontext.remove(text, ["hooks", event, index])
    return text if parse(text)[event] else jsontext.remove(text, ["hooks", event])


def _placeholder(integration: Integration) -> Group:
    return {"description": f"{_PLACEHOLDER}{integration.name}.", "hooks": []}


def _is_hooklines(handler: Mapping[str, Any]) -> bool:
    if handler.get("type") == "mcp_tool":
        return handler.get("tool") == HOOK_TOOL
    return "commandWindows" in handler and bool(commands.hook_owner(str(handler.get("command"))))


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
