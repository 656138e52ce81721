"""Editing one entry of a TOML file, statement by statement.

tomlkit gives a table the comments that follow it, and deletes them with it. So the text is cut
into statements here, tomlkit writes single ones, and tomli checks the result.
Codex reads TOML 1.1, which the standard library's tomllib does not before Python 3.15.
"""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import tomli
import tomlkit

Address = tuple[str, ...]  # such as ("mcp_servers", "safety-gate")


class _Statement(NamedTuple):
    text: str
    path: tuple[str, ...] = ()  # empty for a comment or a blank line
    is_header: bool = False


def get(text: str, address: Address) -> Any:
    return _parent(tomli.loads(text), address).get(address[-1])


def put(text: str, address: Address, table: Mapping[str, Any] | None) -> str:
    """Set the table at an address, or remove it with None."""
    current = get(text, address)
    if current == table:
        return text
    statements = list(_statements(text))
    newline = "\r\n" if "\r\n" in text else "\n"
    if any(_is_inline_parent(s, address) for s in statements):
        edited = "".join(_put_inline(s, address, table) for s in statements)
    elif table is None:
        edited = _without(statements, address)
    elif any(s.path == address and s.is_header for s in statements):
        edited = "".join(_updated(statements, address, current, table, newline))
    else:
        edited = _appended(_without(statements, address), address, table, newline)
    _verify(text, edited, address, table)
    return edited


def _parent(document: dict[str, Any], address: Address) -> dict[str, Any]:
    """The table that holds an address. It is added to the document if it is missing."""
    for depth, key in enumerate(address[:-1], 1):
        document = document.setdefault(key, {})
        if not isinstance(document, dict):
            raise ValueError(f"{'.'.join(address[:depth])} is not a table")
    return document


def _statements(text: str) -> Iterator[_Statement]:
    header: tuple[str, ...] = ()
    pending = ""
    lines = text.split("\n")
    for number, line in enumerate(lines, 1):
        pending += line if number == len(lines) else f"{line}\n"
        try:
            parsed = tomli.loads(pending)
        except tomli.TOMLDecodeError:
            continue  # A value that goes on in the next line.
        if not parsed:
            yield _Statement(pending)
        elif pending.lstrip().startswith("["):
            header = _only_path(parsed)
            yield _Statement(pending, header, is_header=True)
        else:
            yield _Statement(pending, header + _key_of(pending))
        pending = ""


def _key_of(assignment: str) -> tuple[str, ...]:
    """A quoted key may hold an equals sign, so try each one."""
    for position in (index for index, letter in enumerate(assignment) if letter == "="):
        try:
            return _only_path(tomli.loads(f"{assignment[:position]}= 0"))
        except tomli.TOMLDecodeError:
            continue
    return ()


def _only_path(value: object) -> tuple[str, ...]:
    if not isinstance(value, dict) or not value:
        return ()
    key, inner = next(iter(value.items()))
    return (key, *_only_path(inner))


def _without(statements: list[_Statement], address: Address) -> str:
    kept: list[str] = []
    for statement in statements:
        if statement.path[: len(address)] != address:
            kept.append(statement.text)
        elif statement.is_header and kept and kept[-1].isspace():
            kept.pop()
    return "".join(kept)


def _updated(
    statements: list[_Statement],
    address: Address,
    current: Mapping[str, Any],
    table: Mapping[str, Any],
    newline: str,
) -> Iterator[str]:
    changed = [key for key in {**current, **table} if current.get(key) != table.get(key)]
    plain = {s.path[-1] for s in statements if s.path[:-1] == address and not s.is_header}
    for statement in statements:
        is_inside = statement.path[: len(address)] == address != statement.path
        key = statement.path[len(address)] if is_inside else None
        if statement.path == address:
            added = {k: table[k] for k in changed if k in table and k not in plain}
            yield _ended(statement.text, newline) + _assignments(added, newline)
        elif key not in changed:
            yield statement.text
        elif key in plain and key in table:
            document = tomlkit.parse(statement.text)  # This keeps a comment on the line.
            document[key] = _value(table[key])
            yield document.as_string()


def _appended(text: str, address: Address, table: Mapping[str, Any], newline: str) -> str:
    header = f"[{tomlkit.key(list(address)).as_string()}]{newline}"
    lead = _ended(text, newline) + newline if text else ""
    return lead + header + _assignments(table, newline)


def _is_inline_parent(statement: _Statement, address: Address) -> bool:
    path = statement.path
    return not statement.is_header and 0 < len(path) < len(address) and address[: len(path)] == path


def _put_inline(statement: _Statement, address: Address, table: Mapping[str, Any] | None) -> str:
    """TOML lets no later header add to a table that is written inline."""
    if not _is_inline_parent(statement, address):
        return statement.text
    key, values = _key_of(statement.text), tomli.loads(statement.text)
    parent = _parent(values, key + address[len(statement.path) :])
    if table is None:
        del parent[address[-1]]
    else:
        parent[address[-1]] = table
    document = tomlkit.parse(statement.text)
    _parent(document, key)[key[-1]] = _value(_parent(values, key)[key[-1]])
    return document.as_string()


def _assignments(table: Mapping[str, Any], newline: str) -> str:
    return "".join(
        f"{tomlkit.key(key).as_string()} = {_value(value).as_string()}{newline}"
        for key, value in table.items()
    )


def _value(value: Any) -> Any:
    """A tomlkit item that fits on one line."""
    if isinstance(value, Mapping):
        inline = tomlkit.inline_table()
        inline.update({key: _value(inner) for key, inner in value.items()})
        return inline
    if isinstance(value, list):
        array = tomlkit.array()
        array.extend(_value(inner) for inner in value)
        return array
    return tomlkit.item(value)


def _ended(text: str, newline: str) -> str:
    return text if text.endswith("\n") else text + newline


def _verify(before: str, after: str, address: Address, table: Mapping[str, Any] | None) -> None:
    if get(after, address) != table or _rest(before, address) != _rest(after, address):
        raise ValueError(f"{'.'.join(address)} cannot be changed without disturbing the rest")


def _rest(text: str, address: Address) -> dict[str, Any]:
    document = tomli.loads(text, parse_float=str)  # As floats, two NaNs would differ.
    _parent(document, address).pop(address[-1], None)
    return document
