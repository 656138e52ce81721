"""Editing valid JSON as text, so that all we do not touch keeps its layout."""

import json
import re
from collections.abc import Sequence
from typing import NamedTuple

Address = Sequence[str | int]

_GAP = re.compile(r"[ \t\r\n,:]*")
_DECODER = json.JSONDecoder()


class _Item(NamedTuple):
    key: str | int
    start: int
    value_start: int
    end: int


def append(text: str, address: Address, value: object, key: str | None = None) -> str:
    """Add to the end of the array, or with `key` the object, at an address."""
    container = _find(text, address)
    label = "" if key is None else f"{json.dumps(key)}: "
    if items := _items(text, container.value_start):
        last = items[-1]
        gap = _gap_before(text, last.start)
        added = f",{gap}{label}{_render(text, value, gap)}"
        return text[: last.end] + added + text[last.end :]
    outer = _newline(text) + _indent_at(text, container.start)
    gap = outer + _indent_unit(text)
    added = f"{gap}{label}{_render(text, value, gap)}{outer}"
    return text[: container.value_start + 1] + added + text[container.end - 1 :]


def replace(text: str, address: Address, value: object) -> str:
    item = _find(text, address)
    rendered = _render(text, value, _gap_before(text, item.start))
    return text[: item.value_start] + rendered + text[item.end :]


def remove(text: str, address: Address) -> str:
    container = _find(text, address[:-1])
    items = _items(text, container.value_start)
    index = [item.key for item in items].index(address[-1])
    if index > 0:
        start, end = items[index - 1].end, items[index].end
    elif len(items) > 1:
        start, end = items[0].start, items[1].start
    else:
        start, end = container.value_start + 1, container.end - 1
    return text[:start] + text[end:]


def _find(text: str, address: Address) -> _Item:
    start = _skip_gap(text, 0)
    found = _Item("", start, start, len(text.rstrip()))
    for key in address:
        found = next(item for item in _items(text, found.value_start) if item.key == key)
    return found


def _items(text: str, opening: int) -> list[_Item]:
    items: list[_Item] = []
    start = _skip_gap(text, opening + 1)
    while text[start] not in "]}":
        key, value_start = len(items), start
        if text[opening] == "{":
            key, key_end = _DECODER.raw_decode(text, start)
            value_start = _skip_gap(text, key_end)
        _, end = _DECODER.raw_decode(text, value_start)
        items.append(_Item(key, start, value_start, end))
        start = _skip_gap(text, end)
    return items


def _render(text: str, value: object, gap: str) -> str:
    """On several lines if the value starts a line, as its neighbours then do."""
    if "\n" not in gap:
        return json.dumps(value, ensure_ascii=False)
    rendered = json.dumps(value, ensure_ascii=False, indent=_indent_unit(text))
    return rendered.replace("\n", _newline(text) + gap.rpartition("\n")[2])


def _skip_gap(text: str, position: int) -> int:
    gap = _GAP.match(text, position)
    return gap.end() if gap else position


def _gap_before(text: str, position: int) -> str:
    return text[len(text[:position].rstrip()) : position]


def _indent_at(text: str, position: int) -> str:
    line = text[:position].rpartition("\n")[2]
    return line.removesuffix(line.lstrip())


def _indent_unit(text: str) -> str:
    first = re.search(r"\n([ \t]+)\S", text)
    return first[1] if first else "  "


def _newline(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"
