"""Tells a secret from what often stands in its place."""

from __future__ import annotations

import re

MASK = "[redacted]"
# One character of an unquoted value. A quote belongs to it, unless it looks like a string's end.
IN_WORD = r"""(?:[^\s"'`]|["'`](?![,;:.()\[\]{}]{0,6}(?:[\s"'`]|\\[nr"]|$)|/?>))"""

_SURE_REFERENCE = r"\$[{(]|\{\{|\[redacted|(?:op|vault|env|file|arn):"
# A generated password may start as these do.
_REFERENCE = (
    r"\$[A-Z_][A-Z\d_]*(?![a-z\d])|\$[a-z_][a-zA-Z_:>-]*$|\$\d$|#?\{[\w{ }]|%[sr(]"
    r"|%\w+%$|<[\w |/-]+>"
)
_FILLER = (
    r"(?i)[\W_]*$|x{3,}$|(?:your|insert|enter|replace)[-_ ][a-z_ -]+$|.*(?:\.\.\.|…|\*{3}|x{6})"
)
_EMPTY = ("none", "null", "nil", "undefined", "true", "false", "redacted", "todo", "placeholder")
_METHODS = ("base32", "base64", "sha256", "sha512", "aes256", "argon2", "ed25519", "oauth2")


def is_placeholder(value: str) -> bool:
    """Whether the value names a secret or its encoding, or marks the place for one."""
    if value.lower() in _EMPTY + _METHODS or re.match(_SURE_REFERENCE, value):
        return True
    if re.match(_REFERENCE, value):
        return not is_scrambled(value)
    return len(value) <= 40 and re.match(_FILLER, value) is not None


def is_scrambled(value: str) -> bool:
    """Whether the value mixes letters and punctuation as a password generator does.

    Code has punctuation too, but is mostly made of words.
    """
    if not 10 <= len(value) <= 128 or not re.fullmatch(r"[!-~]+", value) or MASK in value:
        return False
    marks = set(re.findall(r"[^\w.-]", value))
    has_both_cases = value not in (value.lower(), value.upper())
    in_words = sum(map(len, re.findall(r"[A-Z]?[a-z]{3,}|[A-Z]{3,}", value)))
    is_mixed = bool(marks) if has_both_cases else len(marks) >= 4 and has_digit(value)
    return is_mixed and in_words < 0.4 * len(value)


def looks_random(value: str) -> bool:
    """Whether the value reads as machine-made, unlike `user_profile_v2` or `getAccessToken`."""
    for run in re.findall(r"[A-Za-z\d]{8,}", value[:400].replace("-", "")):
        pieces = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", run)
        if len(pieces) >= 4 and len(run) < 3.5 * len(pieces):
            return True
        if len(run) >= 24 and len(re.findall(r"\d[A-Za-z]", run)) >= 3:
            return True  # In one case, the pieces are longer.
    return re.search(r"(?<![\da-f])[\da-f]{24}", value[:400]) is not None


def has_digit(value: str) -> bool:
    return any(map(str.isdigit, value))


def mask_group(match: re.Match[str], group: str = "secret") -> str:
    """The whole match, with one group of it masked."""
    text = match.string
    return text[match.start() : match.start(group)] + MASK + text[match.end(group) : match.end()]


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())
