"""Our entries in hooks.json, config.toml and AGENTS.md. Every other byte stays as it is.

Codex keys a hook's approval by its position and its content, so ours are appended once and then
left alone. When one goes, an empty group holds its place for any hook after it.
"""

import json
import re
from collections.abc import Mapping
from typing import Any

from ..entries import Entry, is_ours, list_entries, ours, owner, parse
from ..integration import Integration
from . import jsontext, tomltext

Group = dict[str, Any]
Table = Mapping[str, Any]

_USERS_KEYS = ("statusMessage", "additionalContextLimit")
_PLACEHOLDER = "Keeps the approval of the hooks below. Left by "
_ALWAYS_OURS = ("command", "args")


def set_hooks(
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


def customized_hooks(
    text: str, integration: Integration, wanted: Mapping[str, Group]
) -> list[Entry]:
    """Our entries that differ, in more than the title, from those of a fresh install."""
    return [
        entry
        for entry in ours(text, integration)
        if _update(text, entry, wanted[entry.key]) != text
    ]


def moved_hooks(before: str, after: str, integration: Integration) -> dict[str, str]:
    """The old and new positions of others' hooks that have moved. Those in a group of ours do."""
    old, new = (
        [e.position for e in list_entries(parse(text)) if not is_ours(e.handler, integration)]
        for text in (before, after)
    )
    return {was: now for was, now in zip(old, new, strict=True) if was != now}


def removed_hooks(before: str, after: str, integration: Integration) -> set[str]:
    """The positions at which we no longer have a hook."""
    old, new = ({entry.position for entry in ours(text, integration)} for text in (before, after))
    return old - new


def _runs_the_same(entry: Entry, group: Group) -> bool:
    fresh = entry._replace(handler=group["hooks"][0])
    return (entry.label, entry.flags) == (fresh.label, fresh.flags)


def _fits(text: str, entry: Entry, group: Group) -> bool:
    """The matcher of a group that holds a user's hook too is not ours to change."""
    return entry.matcher == group.get("matcher") or _is_alone(text, entry)


def _is_alone(text: str, entry: Entry) -> bool:
    return len(parse(text)[entry.event][entry.group_index]["hooks"]) == 1


def _update(text: str, entry: Entry, group: Group) -> str:
    """A title counts in Codex's approval, so an entry gains one only if it changes anyway."""
    handler = group["hooks"][0] | {k: v for k, v in entry.handler.items() if k in _USERS_KEYS}
    address: jsontext.Address = ["hooks", entry.event, entry.group_index]
    if entry.matcher != group.get("matcher"):
        return jsontext.replace(text, address, group | {"hooks": [handler]})
    if _untitled(entry.handler) != _untitled(handler):
        return jsontext.replace(text, [*address, "hooks", entry.handler_index], handler)
    return text


def _untitled(handler: Table) -> Table:
    return {key: value for key, value in handler.items() if key != "statusMessage"}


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


def find_server(text: str, integration: Integration) -> Any:
    return tomltext.get(text, ("mcp_servers", integration.name))


def is_our_server(entry: object, integration: Integration, written: Table | None) -> bool:
    """`written` is what the last install wrote, which an extension may have pointed elsewhere."""
    if not isinstance(entry, dict) or not isinstance(entry.get("args", []), list):
        return False
    if written and all(entry.get(key) == written.get(key) for key in _ALWAYS_OURS):
        return True
    words = [str(word) for word in (entry.get("command"), *entry.get("args", []))]
    return owner(words, "serve") == integration.command


def set_server(
    text: str, integration: Integration, wanted: Table | None, written: Table | None
) -> str:
    """Set our entry, or remove it with None. Another's entry is replaced, but never removed."""
    current = find_server(text, integration)
    if is_our_server(current, integration, written):
        wanted = wanted and _merged_server(current, wanted, written or {})
    elif wanted is None:
        return text
    return tomltext.put(text, ("mcp_servers", integration.name), wanted)


def _merged_server(current: Table, wanted: Table, written: Table) -> Table:
    """What the user has added or changed since the last install stays."""
    users = {k: v for k, v in current.items() if k not in _ALWAYS_OURS and v != written.get(k)}
    merged = {**wanted, **users}
    if isinstance(users.get("env_vars"), list):
        ours = wanted.get("env_vars", [])
        dropped = [name for name in written.get("env_vars", []) if name not in ours]
        kept = [name for name in users["env_vars"] if name not in dropped]
        merged["env_vars"] = kept + [name for name in ours if name not in kept]
    return merged


def guidance_markers(name: str) -> tuple[str, str]:
    return f"<!-- hookline:{name} begin -->", f"<!-- hookline:{name} end -->"


def set_guidance(text: str, name: str, guidance: str | None) -> str:
    """Set the block in place, or at the end; None removes it. Odd markers raise ValueError."""
    newline = "\r\n" if "\r" in text else "\n"
    begin, end = guidance_markers(name)
    block = newline.join([begin, *(guidance or "").strip().splitlines(), end, ""])
    span = _find_guidance(text, name)
    if span is None:
        if guidance is None:
            return text
        lead = text if not text or text.endswith("\n") else text + newline
        return lead + (newline if text else "") + block
    before, after = text[: span[0]], text[span[1] :]
    if guidance is not None:
        return before + block + after
    if not before:
        return after.removeprefix(newline)
    # The blank line before the block is ours, unless it now parts two of the user's paragraphs.
    if before.endswith(newline * 2) and (not after or after.startswith(newline)):
        before = before.removesuffix(newline)
    return before + after


def _find_guidance(text: str, name: str) -> tuple[int, int] | None:
    begins, ends = (
        list(re.finditer(rf"^[ \t]*{re.escape(marker)}[ \t]*(\r?\n|\Z)", text, re.MULTILINE))
        for marker in guidance_markers(name)
    )
    if not begins and not ends:
        return None
    if len(begins) != 1 or len(ends) != 1 or ends[0].start() < begins[0].start():
        line = text.count("\n", 0, (begins or ends)[-1].start()) + 1
        pair = " and ".join(guidance_markers(name))
        raise ValueError(f"its markers are incomplete at line {line}: it needs one each of {pair}")
    return begins[0].start(), ends[0].end()
