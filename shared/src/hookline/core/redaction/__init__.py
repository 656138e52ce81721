"""Takes secrets out of text before it is stored, logged or sent.

This runs in hooks. A pattern is therefore compiled only once a plain substring test says
that it could match, and each one either consumes what it scans or scans a bounded distance,
which keeps the time linear whatever the text.
"""

from __future__ import annotations

from .classify import MASK, Hints
from .digests import mask_known
from .keys import issued_keys, redact_keys

__all__ = ["MASK", "issued_keys", "mask_known", "redact"]


def redact(text: str) -> str:
    """Return `text` with each secret replaced by `[redacted]` and all else as it was.

    That includes the values that `known_secrets.learn` has met, in this process or another.
    Redact first and shorten afterwards: half a key is no longer recognised as one.
    """
    text = mask_known(text)
    hints = Hints(text)
    if not hints.found:
        return redact_keys(text)

    # Most prompts need none of these.
    from . import assignments, contexts, structures

    text = structures.redact_blocks(text, hints)
    text = structures.redact_structures(text, hints)
    text = redact_keys(text)
    text = contexts.redact_contexts(text, hints)
    text = assignments.redact_assignments(text, hints)
    text = assignments.redact_nearby(text, hints)
    return assignments.redact_remainders(text)
