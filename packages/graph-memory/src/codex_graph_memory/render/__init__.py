"""From an answer to text for people, JSON for programs, or records for models."""

from __future__ import annotations

import json

from ..queries.graph import Listing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..queries.graph import Data

FORMATS = ("text", "json", "llm")

# File names and source lines are the project's, and must not steer a terminal.
_CONTROLS = dict.fromkeys({*range(32), *range(127, 160)} - {ord("\t"), ord("\n")}, "\ufffd")


def render(query: str, answer: Data, format: str) -> str:
    """`query` is the query's name, or "error" for the data of a TargetError."""
    if format == "json":
        # Ix answers `text` with a bare list.
        return json.dumps(_with_totals(answer["hits"] if query == "text" else answer), indent=2)
    if format == "llm":
        from . import llm

        return printable(llm.render(query, answer))
    from . import text

    return printable(text.render(query, answer))


def printable(text: str) -> str:
    return text.translate(_CONTROLS)


def joined(items: list[str], separator: str = ", ") -> str:
    left_out = total_of(items) - len(items)
    return separator.join(map(str, items)) + (f" (+{left_out} more)" if left_out else "")


def total_of(items: list[str] | list[Data]) -> int:
    return items.total if isinstance(items, Listing) else len(items)


def stale_notice(answer: Data) -> str:
    changed = f" Changed since: {joined(answer['staleFiles'])}." if answer["staleFiles"] else ""
    return f"The index is stale, and this process could not update it just now.{changed}"


def _with_totals(value: object) -> object:
    """Beside its lists that may be cut, an object gets their full lengths as `totals`."""
    if isinstance(value, list):
        return [_with_totals(item) for item in value]
    if not isinstance(value, dict):
        return value
    totals = {key: item.total for key, item in value.items() if isinstance(item, Listing)}
    converted = {key: _with_totals(item) for key, item in value.items()}
    return {**converted, "totals": totals} if totals else converted
