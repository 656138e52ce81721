"""Small things done to text on its way into or out of the store."""

from __future__ import annotations

from binascii import crc32

LONGEST_MESSAGE = 200_000
_OPENING = 160


def digest(text: str) -> str:
    """Sixteen hex digits that stand for the text. hashlib is too slow to import in a hook."""
    data = text.encode(errors="replace")
    return f"{crc32(data):08x}{crc32(data[::-1]):08x}"


def fingerprint(text: str) -> str:
    """The same for texts that differ only in case and spacing."""
    return "=" + digest(" ".join(text.lower().split()))


def opening_fingerprint(text: str) -> str:
    """Also the same for a backend's copy, which may have been cut short."""
    return "^" + digest(" ".join(text[: 8 * _OPENING].lower().split())[:_OPENING])


def clean(text: str, limit: int | None = None) -> str:
    """Make text fit to store: valid Unicode with no secrets, and its middle cut if it is long."""
    from ..core.redaction import redact

    text = redact(text).encode(errors="replace").decode()
    if limit is None or len(text) <= limit:
        return text
    head = limit * 2 // 3
    return f"{text[:head]}\n[{len(text) - limit} characters cut]\n{text[head - limit :]}"


def one_line(text: str) -> str:
    """Without line breaks, terminal controls or invisible characters."""
    line = " ".join(text.split())
    return line if line.isprintable() else "".join(filter(str.isprintable, line))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def is_question(text: str) -> bool:
    """Whether it ends in a question, give or take a "Thanks"."""
    return "?" in text[-12:] or "？" in text[-12:]
