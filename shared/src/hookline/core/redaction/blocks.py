"""Secrets that span lines: `<private>` blocks and private keys."""

from __future__ import annotations

import re

from .values import MASK, mask_group

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from .hints import Hints

_PRIVATE_TAG = r"(?i)<(/?)private(?: \w{1,20}=[^<>\n]{1,100}| ?)>"
_KEY_LABEL = r"[A-Z\d ]{0,24}PRIVATE KEY(?: BLOCK)? ?-{4,5}"
_BASE64_RUN = r"[A-Za-z\d+/]{20,}+=*"
# What lies between two lines of a key that was quoted, escaped, numbered or shown in a diff.
_LINE_BREAK = r"(?:\\[nr]|[^A-Za-z]){0,40}?"
_KEY_HEADERS = r"(?:\s{1,8}[A-Z][\w-]{1,20}: [^\n]{1,100}){0,4}"
_WHOLE_KEY = rf"(?s)-{{4,5}} ?BEGIN {_KEY_LABEL}(?P<body>(?:(?!BEGIN ).)*?)END {_KEY_LABEL}"
_KEY_WITH_NO_END = (
    rf"BEGIN {_KEY_LABEL}{_KEY_HEADERS}{_LINE_BREAK}"
    rf"(?P<secret>{_BASE64_RUN}(?:{_LINE_BREAK}{_BASE64_RUN})*+)"
)
_BASE64_LINES = rf"(?m)^(?:[A-Za-z\d+/=]++\r?\n)++(?P<end>-{{4,5}}END {_KEY_LABEL})?"
_PUTTY_KEY = rf"Private-Lines: \d+\s+(?P<secret>(?:{_BASE64_RUN}\s?\s?)++)"


def redact_blocks(text: str, hints: Hints) -> str:
    if "private" not in hints.found:
        return text
    if "<private" in hints.lowered:
        text = _redact_private_blocks(text)
    if "PRIVATE KEY" in text:
        text = re.sub(_WHOLE_KEY, _mask_key, text)
        text = re.sub(_KEY_WITH_NO_END, mask_group, text)
        text = re.sub(_BASE64_LINES, _mask_end_of_key, text)
    if "Private-Lines: " in text:
        text = re.sub(_PUTTY_KEY, mask_group, text)
    return text


def _mask_key(match: re.Match[str]) -> str:
    # Code that parses keys holds both markers too, with no key between them.
    body = match["body"]
    is_key = re.search(_BASE64_RUN, body) or re.fullmatch(r"[\w\s+/=\\]{8,}-*", body)
    return MASK if is_key else match[0]


def _mask_end_of_key(match: re.Match[str]) -> str:
    return MASK if match["end"] else match[0]


def _redact_private_blocks(text: str) -> str:
    kept, position = [], 0
    for start, end, _ in private_blocks(text):
        kept += [text[position:start], MASK]
        position = end
    return "".join([*kept, text[position:]])


def private_blocks(text: str) -> Iterator[tuple[int, int, str]]:
    """Each block's span and content. Blocks may nest, and an unclosed one runs to the end."""
    depth = start = inside = 0
    is_closed = "</private" in text.lower()
    for tag in re.finditer(_PRIVATE_TAG, text):
        if not tag[1]:
            if depth == 0 and not _is_mention(tag) and (is_closed or not _is_type_argument(tag)):
                depth, (start, inside) = 1, tag.span()
            elif depth:
                depth += 1
        elif depth:
            depth -= 1
            if depth == 0:
                yield start, tag.end(), re.sub(_PRIVATE_TAG, "\n", text[inside : tag.start()])
    if depth:
        yield start, len(text), re.sub(_PRIVATE_TAG, "\n", text[inside:])


def _is_mention(tag: re.Match[str]) -> bool:
    return tag.string[max(tag.start() - 1, 0) : tag.end() + 1] == f"`{tag[0]}`"


def _is_type_argument(tag: re.Match[str]) -> bool:
    """`PKey<Private>` must not take the rest of a source file with it."""
    before = tag.string[max(tag.start() - 1, 0) : tag.start()]
    return tag[0] == "<Private>" and before.isascii() and (before.isalnum() or before == ":")
