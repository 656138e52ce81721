"""Small pieces of the sentences that every integration writes."""

from __future__ import annotations


def one_line(text: str, limit: int | None = None) -> str:
    """Without line breaks, terminal controls or invisible characters, and at most `limit` long.

    Redact first: a cut can part a secret from what gives it away.
    """
    line = " ".join(text.split())
    if not line.isprintable():
        line = "".join(filter(str.isprintable, line))
    return line if limit is None or len(line) <= limit else line[: limit - 1] + "…"


def plural(count: int, noun: str, nouns: str = "") -> str:
    """`1 file`, `2,000 files`. Give `nouns` where adding an s is wrong."""
    return f"{count:,} {noun if count == 1 else nouns or noun + 's'}"
