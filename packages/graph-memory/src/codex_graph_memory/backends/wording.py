"""The pieces from which both backends write their notes."""

from __future__ import annotations

from .._hookline.core.replies import Context, clip

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

_LONGEST_ITEM = 200


class Note:
    """A few lines for the model. They are said if one of `keys` is new to its thread."""

    __slots__ = ("keys", "text")

    def __init__(self, keys: Sequence[str], lines: Iterable[str]) -> None:
        self.keys = keys
        self.text = paragraph(lines)


def paragraph(lines: Iterable[str]) -> str:
    """Without the empty lines. A line break in a file's name cannot start a line of its own."""
    return "\n".join(map(_printable, filter(None, lines)))


def listed(label: str, items: Sequence[str], total: int | None = None) -> str:
    """One line that marks a cut, or nothing for no items."""
    if not items:
        return ""
    hidden = (total or len(items)) - len(items)
    shown = ", ".join(item[:_LONGEST_ITEM] for item in items)
    return f"{label}: {shown} (+{hidden:,} more)" if hidden > 0 else f"{label}: {shown}"


def as_context(texts: Sequence[str], most_bytes: int) -> Context | None:
    if not texts:
        return None
    return Context("[graph-memory] " + clip("\n".join(texts), most_bytes + len(texts)))


def _printable(line: str) -> str:
    return line if line.isprintable() else "".join(c if c.isprintable() else "?" for c in line)
