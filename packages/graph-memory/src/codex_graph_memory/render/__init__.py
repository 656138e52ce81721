"""Answers as text for people and as records for models, and what both formats share."""

from __future__ import annotations

from ..queries.graph import Listing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..queries.graph import Data


def joined(items: list[str], separator: str = ", ") -> str:
    left_out = total_of(items) - len(items)
    return separator.join(map(str, items)) + (f" (+{left_out} more)" if left_out else "")


def total_of(items: list[str] | list[Data]) -> int:
    return items.total if isinstance(items, Listing) else len(items)


def stale_notice(answer: Data) -> str:
    changed = f" Changed since: {joined(answer['staleFiles'])}." if answer["staleFiles"] else ""
    return f"The index is stale, and this process could not update it just now.{changed}"


def unread_notice(answer: Data) -> str:
    if not answer["unread"]:
        return ""
    counts = ", ".join(f"{count:,} {label}" for label, count in answer["unread"].items())
    return f"Source files that are not read ({counts}): {joined(answer['unreadFiles'])}."
