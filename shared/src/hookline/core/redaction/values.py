"""Tells a secret from what often stands in its place."""

from __future__ import annotations

import re

MASK = "[redacted]"

_REFERENCE = (
    r"\$[{(]|\$[A-Z_][A-Z\d_]*(?![a-z\d])|\$[a-z_][a-zA-Z_:>-]*$|\$\d$|#?\{[\w{ }]|%[sr(]"
    r"|%\w+%$|<[\w |/-]+>|\[redacted|(?:op|vault|env|file|arn):"
)
_FILLER = (
    r"(?i)[\W_]*$|x{3,}$|(?:your|insert|enter|replace)[-_ ][a-z_ -]+$|.*(?:\.\.\.|…|\*{3}|x{6})"
)
_EMPTY = ("none", "null", "nil", "undefined", "true", "false", "redacted", "todo", "placeholder")
_METHODS = ("base32", "base64", "sha256", "sha512", "aes256", "argon2", "ed25519", "oauth2")


def is_placeholder(value: str) -> bool:
    """Whether the value names a secret or its encoding, or marks the place for one."""
    if value.lower() in _EMPTY + _METHODS or re.match(_REFERENCE, value):
        return True
    return len(value) <= 40 and re.match(_FILLER, value) is not None


def looks_random(value: str) -> bool:
    """Whether the value reads as machine-made, unlike `user_profile_v2` or `getAccessToken`."""
    for run in re.findall(r"[A-Za-z\d]{8,}", value[:400].replace("-", "")):
        pieces = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", run)
        if len(pieces) >= 4 and len(run) < 3.5 * len(pieces):
            return True
    return re.search(r"(?<![\da-f])[\da-f]{24}", value[:400]) is not None


def has_digit(value: str) -> bool:
    return any(map(str.isdigit, value))


def mask_group(match: re.Match[str], group: str = "secret") -> str:
    """The whole match, with one group of it masked."""
    text = match.string
    return text[match.start() : match.start(group)] + MASK + text[match.end(group) : match.end()]


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())
