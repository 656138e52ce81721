"""Small things done to text on its way into or out of the store."""

from __future__ import annotations

from binascii import crc32

from ...core import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from ..model import Record

LONGEST_MESSAGE = 200_000
_OPENING = 160
_MARGIN = 32_000


def text_hash(text: str) -> str:
    return files.fingerprint(text)[:16]


def digest(text: str) -> str:
    """The checksum that version 1 of the formats prescribes for record ids and backends' tags.

    Other releases, on this machine and on teammates', must arrive at the same value. Anything
    else takes `text_hash`.
    """
    data = text.encode(errors="replace")
    return f"{crc32(data):08x}{crc32(data[::-1]):08x}"


def fingerprint(text: str) -> str:
    """The same for texts that differ only in case and spacing."""
    return "=" + text_hash(" ".join(text.lower().split()))


def opening_fingerprint(text: str, hashed: Callable[[str], str] = text_hash) -> str:
    """Also the same for a backend's copy, which may have been cut short."""
    return "^" + hashed(" ".join(text[: 8 * _OPENING].lower().split())[:_OPENING])


def clean(text: str, limit: int | None = None) -> str:
    """Make text fit to store: valid Unicode with no secrets, and its middle cut if it is long."""
    from ...core.redaction import redact

    if limit is not None and len(text) > limit + 2 * _MARGIN:
        return _clean_ends(text, limit)
    text = redact(text).encode(errors="replace").decode()
    if limit is None or len(text) <= limit:
        return text
    head = limit * 2 // 3
    return f"{text[:head]}\n[{len(text) - limit} characters cut]\n{text[head - limit :]}"


def _clean_ends(text: str, limit: int) -> str:
    """Redact only what will be kept, and a margin that holds the rest of any secret in it."""
    from ...core.redaction.structures import private_blocks

    head = limit * 2 // 3
    start = len(text) - (limit - head) - _MARGIN
    # A private block can be longer than any margin.
    hidden = (end for begin, end, _ in private_blocks(text) if begin < start < end)
    resume = next(hidden, None)
    # Half a secret at the outer edge of a margin is not recognised, so that edge is dropped.
    ending = clean(text[start:])[_MARGIN // 2 :] if resume is None else clean(text[resume:])
    opening = clean(text[: head + _MARGIN])[: -_MARGIN // 2]
    return f"{opening[:head]}\n[{len(text) - limit} characters cut]\n{ending[head - limit :]}"


def with_known_secrets_masked(record: Record) -> Record:
    """A value may have become known as a secret since the record was stored."""
    from ...core.redaction import mask_known

    record.text = mask_known(record.text)
    if isinstance(given := record.details.get("input"), str):
        record.details["input"] = mask_known(given)
    return record


def both_ends(text: str, length: int) -> str:
    """So many characters of each end, since a long prompt or output often has its point last."""
    return text if len(text) <= 2 * length else f"{text[:length]}\n{text[-length:]}"


def is_question(text: str) -> bool:
    """Whether it ends in a question, give or take a "Thanks"."""
    return "?" in text[-12:] or "？" in text[-12:]
