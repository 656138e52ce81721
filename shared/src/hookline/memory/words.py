"""Cuts text into the words that are indexed and searched for. SQLite then stems them."""

from __future__ import annotations

import re
from binascii import crc32

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .records import Record


def indexed_words(record: Record) -> str:
    return " ".join(re.findall(r"[^\W_]+", record.text.lower()))


def fingerprint(text: str) -> str:
    """The same for texts that differ only in case and spacing."""
    plain = " ".join(text.lower().split()).encode()
    return f"#{crc32(plain):08x}{crc32(plain[::-1]):08x}"
