"""Our entries in hooks.json.

Codex keys a hook's approval by its position, and to its content, so ours are appended once
and then left alone. When one goes, an empty group holds its place for any hook after it.
"""

import json
from collections.abc import Mapping
from typing import Any

from ..entries import Entry, entries, is_ours, ours, parse
from ..integration import Integration
from . import jsontext

Group = dict[str, Any]

_USERS_KEYS = ("statusMessage", "additionalContextLimit")
_PLACEHOLDER = "Keeps the approval of the hooks below. Left by "


def register(
    text: str, integration: Integration, wanted: Mapping[str, Group], *, force: bool = False
) -> str:
    """Make our entries those of `wanted`, which has a group of one handler for each Hook.key.

    An entry that already runs what it should stays as it is, unless `force` is given.
    """
    for key in dict.fromkeys([*wanted, *(entry.key for entry in ours(text, integration))]):
        found = [entry for entry in ours(text, integration) if entry.key == key]
        group = wanted.get(key)
        keep = next((e for e in found if group and not force and _runs_the_same(e, group)), None)
        if group and not keep and (keep := next((e for e in found if _fits(text, e, group)), None)):
            text = _update(text, keep, group)
        for entry in reversed([entry for entry in found if entry != keep]):
            text = _remove(text, entry, integration)
        if group and not keep:
            text = _add(text, key.partition(":")[0], group, integration)
    return text


def customized(text: str, integration: Integration, wanted: Mapping[str, Group]) -> list[Entry]:
    """Our entries that differ from those that a fresh install would write."""
    return [
        entry
        for entry in ours(text, integration)
        if _update(text, entry, wanted[entry.key]) != text
    ]


def shifted(before: str, after: str, integration: Integration) -> list[Entry]:
    """Others' hooks that have moved, and so have lost their approval."""
    stayed = list(entries(parse(after)))
    others = (e for e in entries(parse(before)) if not is_ours(e.handler, integration))
    return [entry for entry in others if entry not in stayed]


def _runs_the_same(entry: Entry, group: Group) -> bool:
    fresh = entry._replace(handler=group["hooks"][0])
    return (entry.label, entry.flags) == (fresh.label, fresh.flags)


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
    """Drop those that no hook follows, and the event if that empties it."""
    for index, group in reversed(list(enumerate(parse(text)[event]))):
        if group.get("hooks"):
            return text
        if str(group.get("description")).startswith(_PLACEHOLDER):
            text = jsontext.remove(text, ["hooks", event, index])
    return text if parse(text)[event] else jsontext.remove(text, ["hooks", event])


def _placeholder(integration: Integration) -> Group:
    return {"description": f"{_PLACEHOLDER}{integration.name}.", "hooks": []}
