"""The prompt's one building block: a heading line, then redacted text."""

from __future__ import annotations

from .._hookline.core.redaction import redact

MARK = "@@@ "


def block(label: str, text: str) -> str:
    """Frame text that is already redacted. No line of it can pass for a heading."""
    body = f"\n{text}".replace(f"\n{MARK}", f"\n {MARK}")
    return f"{MARK}{' '.join(label.split())}{body}\n"


def shorten(text: str, limit: int) -> str:
    """At most `limit` characters of redacted text: its head and tail, with the cut marked."""
    if len(text) <= limit:
        return text
    kept = max(limit - len(_cut_mark(len(text))), 0)
    head = kept - kept // 2
    return text[:head] + _cut_mark(len(text) - kept) + text[len(text) - kept // 2 :]


def opening(text: str, limit: int) -> str:
    """The redacted start of raw text, at a small part of the cost of redacting all of it.

    Whole lines are redacted before the cut, and a private block with no end counts as one.
    """
    end = text.find("\n", limit + 200)
    start = redact(text if end < 0 else text[:end])[:limit]
    return start + _cut_mark(len(text) - len(start)).rstrip("\n")


def _cut_mark(count: int) -> str:
    return f"\n[{count} characters omitted]\n"
