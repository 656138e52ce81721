"""Values given to a name that promises a secret, in any language or config format.

`password=hunter2` and `password=args.password` have one shape, so both sides are judged:
the surer the name, the less the value has to look like a secret.
"""

from __future__ import annotations

import re

from .hints import NAMES, Hints
from .judging import CLOSING, is_secret, span_of
from .names import kind_of, name_before
from .values import IN_WORD, MASK, is_placeholder, is_scrambled

_NAME_AND_SIGN = (
    rf"(?i)(?:{'|'.join(NAMES)})[\w-]{{0,40}}+(?P<close>(?:\\?[\"'`]\]?|\*\*)?)"
    r"(?P<sign>(?:: ?&?\w{1,12})?[ \t\xa0]{1,40}(?:=>|:{0,2}=|[?.+]=|<-)[ \t\xa0]{0,40}|"
    r"[:?.+]?= ?| {0,20}[:：](?!:)(?:\*\*(?= ))?[ \t]{0,40})"
)
_VALUE = (
    r"[bru$@]?(?P<quote>\"\"\"|\\?[\"'`]|“)(?P<quoted>(?:(?!(?P=quote)|”)(?:\\.|[^\n])){0,4000}+)"
    r"|(?![=>])(?P<bare>(?:(?!\\[nr\"]|[&,;]\w+=)[^\s\"'`，。]|(?<=\w\w)'(?=\w)){1,4000}+)"
)
# What follows `&`, `,` or `;` is the next setting of a list only if its name reads as one.
_NEXT_SETTING = r"[&,;](?:[A-Z]?[a-z]{2}[a-z_][A-Za-z_]{0,40}|[A-Z_]{3,40}|[a-z]{1,2}(?==\d+\b))="
_WORD = rf"(?:(?!\\[nr\"]|{_NEXT_SETTING}|[，。]){IN_WORD}){{0,200}}+"
_REMAINDER = rf"{re.escape(MASK)}(?P<rest>(?:\\[nr\"]|[\"'`]|{_NEXT_SETTING})\S{{0,128}}+)"
_PLAIN_SETTINGS = rf"(?:{_NEXT_SETTING}(?:[A-Z]?[a-z\d_./:-]*+|[A-Z]++|\[redacted\]))+;?"
_LOOK_BEHIND = 300


def redact_assignments(text: str, hints: Hints) -> str:
    if not any(sign in text for sign in ("=", ":", "：", "<-")):
        return text
    kept = []
    position = judged = 0
    for at in hints.name_positions(text):
        sign = re.compile(_NAME_AND_SIGN).match(text, at) if at >= judged else None
        if sign is None:
            continue
        judged = sign.end()
        name = name_before(text, sign.start("close"))
        kind = kind_of(name)
        if not kind:
            continue
        value = re.compile(_VALUE).match(text, sign.end())
        if span := _secret_span(name, kind, sign, value):
            kept += [text[position : span[0]], MASK]
            position = judged = span[1]
        elif value:  # A long value must not be read again for each name inside it.
            judged = max(judged, value.end() - 200)
    return "".join([*kept, text[position:]])


def _secret_span(
    name: str, kind: str, sign: re.Match[str], value: re.Match[str] | None
) -> tuple[int, int] | None:
    """An unquoted password may hold the very characters that end a value in code."""
    text, start = sign.string, sign.end()
    if kind != "maybe" and (whole := _generated_setting(name, sign)):
        return start, start + len(whole)
    if value and is_secret(name, kind, sign["sign"], value):
        if value["bare"] is None:
            return span_of(value)
        rest = _word_at(text, value.end())
        return (start, value.end() + len(rest)) if rest else span_of(value)
    if kind == "maybe" or (value and value["bare"] is None):
        return None
    word = _word_at(text, start)
    if kind == "password" and not _is_in_string(_line_before(text, start)):
        whole = re.split(r"\s", text[start : start + 200], maxsplit=1)[0]
        word = word if is_scrambled(word) else whole
    return (start, start + len(word)) if is_scrambled(word) and not is_placeholder(word) else None


def _generated_setting(name: str, sign: re.Match[str]) -> str:
    """In a `.env`, INI or YAML file, a line holds one setting and its value ends at a space."""
    text, name_start = sign.string, sign.start("close") - len(name)
    before = text[max(name_start - 80, 0) : name_start].rpartition("\n")[2]
    if sign["close"] or not re.fullmatch(r"[\s+-]*(?:export )?[\w.]*", before):
        return ""
    word = re.split(r"\s", text[sign.end() : sign.end() + 200], maxsplit=1)[0]
    is_quoted = re.fullmatch(r"[bru$@]?([\"'`]).*\1[,;)]*", word)
    return word if is_scrambled(word) and not (is_quoted or is_placeholder(word)) else ""


def redact_remainders(text: str) -> str:
    """Mask what is left of a password that holds `\\n`, `""` or `;name=`.

    These end a value only inside a string or a list of settings.
    """
    return re.sub(_REMAINDER, _mask_remainder, text) if MASK in text else text


def _mask_remainder(match: re.Match[str]) -> str:
    rest, line = match["rest"], _line_before(match.string, match.start())
    if rest[0] in "&,;":
        is_listed = re.search(r"(?:\?|=\S*[&,;] ?)[\w .-]+=$", line) or re.fullmatch(
            _PLAIN_SETTINGS, rest
        )
        return match[0] if is_listed or _is_in_string(line) else MASK
    return match[0] if _is_in_string(line) or not re.search(r"\w", rest[2:]) else MASK


def _line_before(text: str, position: int) -> str:
    return text[max(position - _LOOK_BEHIND, 0) : position].rpartition("\n")[2]


def _is_in_string(line: str) -> bool:
    """Whether the end of a line may lie inside a string, whose start may be out of sight."""
    line_alone = re.sub(r"(?<=\w)'(?=\w)", "", line)  # without apostrophes
    is_open = any(line_alone.count(quote) % 2 for quote in "\"'`")
    return is_open or "\\n" in line or len(line) == _LOOK_BEHIND


def _word_at(text: str, start: int) -> str:
    word = re.compile(_WORD).match(text, start)
    return word[0].rstrip(CLOSING) if word else ""
