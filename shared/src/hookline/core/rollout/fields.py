"""Forgiving access to a line's JSON: a field of the wrong type counts as absent."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def tables(value: object) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def string(value: object) -> str:
    if not isinstance(value, str):
        return ""
    # JSON can spell a lone surrogate, which SQLite and every later encode() would refuse.
    return value if value.isascii() else value.encode("utf-8", "replace").decode()


def integer(value: object) -> int | None:
    return value if isinstance(value, int) else None


def passthrough(item: dict[str, Any]) -> dict[str, Any]:
    """Codex's own notes on an item sent to the model: its turn, and the kind of each part."""
    return table(item.get("internal_chat_message_metadata_passthrough"))


def text_of(content: object) -> str:
    """The text of a string, or of a list of content parts. Images have none."""
    if isinstance(content, str):
        return string(content)
    texts = (string(part.get("text")) for part in tables(content))
    return "\n".join(text for text in texts if text)
