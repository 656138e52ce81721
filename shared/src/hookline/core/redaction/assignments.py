"""Values given to a name that promises a secret, in any language or config format.

`password=hunter2` and `password=args.password` have one shape, so both sides are judged: the surer
the name, the less the value has to look like a secret. A value that merely stands near the name, as
in `define("API_KEY", "…")` or a table's row, has to look the part.
"""

from __future__ import annotations

import re

from ..text import word_set
from .classify import (
    IN_WORD,
    MASK,
    NAMES,
    Hints,
    has_digit,
    is_placeholder,
    is_scrambled,
    kind_of,
    looks_random,
    mask_spans,
    name_before,
)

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


# What follows a value in code and prose, and is left in the text.
_CLOSING = ",;:.)]}"

# A path, an address, or a header whose scheme has been dealt with already.
_ELSEWHERE = r"(?:\.{0,2}|~)/[a-z.]+(?:/|$)|https?://|(?i:bearer|basic|token) "
_KEY_TYPE = r"[A-Z]\w{0,20}(?:Private|Public|Signing)Key"
# As in a manifest's `"jsonwebtoken": "^9.0.2"`.
_VERSION = r"[v^~>=]{0,2}\d{1,2}\.\d{1,3}\.\d{1,3}(?:-[a-z]{2,8}\.?\d{0,2})?"
_CODE_WORDS = word_set(
    "str string bytes int bool boolean number any text optional required value val input data"
    " raw arg args await new lambda function async not self this yes no on off write read"
    " inherit hidden empty missing invalid expired include omit same-origin"
)


_COLOUR = r"\x1b\[[\d;]{0,12}[mK]"
_LINKING_WORD = r"(?i:value|values|is|now|was|str|string|static|body|-b|quot|'s)\b"
_GAP = (
    r"(?: for(?: [\w.@-]{1,40}){1,4}?(?=:))?"
    rf"(?:{_COLOUR}|\\[nrt]|{_LINKING_WORD}|\s++|[\"'`\\:=,|()\[\]>?&*;是为：「“-]){{1,24}}+"
)
_NEARBY_VALUE = (
    rf"(?a)(?:密.|[\w-]{{0,40}}+)(?P<gap>{_GAP})(?P<value>[\w!@#$%^&*+/=~.-]{{6,4000}}+)(?![(\[])"
)
_HASH_OR_UUID = r"[\da-fA-F-]+"
_CONSTANT = r"[A-Z][A-Z\d]*(?:_[A-Z\d]+)+"
_FILE_PATH = r"\.{0,2}/[\w.-]+/|[a-z_.-]+/[a-z_.-]+[/.]|.*\.[a-z]{1,4}$"


def redact_assignments(text: str, hints: Hints) -> str:
    if not any(sign in text for sign in ("=", ":", "：", "<-")):
        return text
    spans, judged = [], 0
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
            spans.append(span)
            judged = span[1]
        elif value:  # A long value must not be read again for each name inside it.
            judged = max(judged, value.end() - 200)
    return mask_spans(text, spans)


def _secret_span(
    name: str, kind: str, sign: re.Match[str], value: re.Match[str] | None
) -> tuple[int, int] | None:
    """An unquoted password may hold the very characters that end a value in code."""
    text, start = sign.string, sign.end()
    if kind != "maybe" and (whole := _generated_setting(name, sign)):
        return start, start + len(whole)
    if value and _is_secret(name, kind, sign["sign"], value):
        if value["bare"] is None:
            return _span_of(value)
        rest = _word_at(text, value.end())
        return (start, value.end() + len(rest)) if rest else _span_of(value)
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
    return word[0].rstrip(_CLOSING) if word else ""


def _span_of(value: re.Match[str]) -> tuple[int, int]:
    if value["bare"] is None:
        return value.span("quoted")
    return value.start(), value.start() + len(value["bare"].rstrip(_CLOSING))


def _is_secret(name: str, kind: str, sign: str, match: re.Match[str]) -> bool:
    """`kind` is how sure the name is: `password`, `token` or `maybe`."""
    start, end = _span_of(match)
    value, is_bare = match.string[start:end], match["bare"] is not None
    is_variable = name.isupper() and sign in ("=", ": ")
    if is_placeholder(match["bare"] or value) or _is_harmless(name, sign, value):
        return False
    if is_bare and kind == "password" and _is_generated(value):
        return True
    if is_bare and _is_expression(value) and (not is_variable or _is_surely_code(value)):
        return False
    if kind == "maybe":
        return len(value) >= 16 and " " not in value and looks_random(value)
    if is_variable and (sign == "=" or not _is_code_word(value, match)):
        return kind == "password" or not (value.isdigit() and len(value) < 5)
    if looks_random(value) and " " not in value:
        return True
    if is_bare:
        return _is_secret_word(kind, sign, value, match.string[end : end + 2])
    return _is_secret_string(kind, value)


def _is_harmless(name: str, sign: str, value: str) -> bool:
    if (name == "PASS" and ":" in sign) or (name == "PWD" and re.match(r"/|\w:", value)):
        return True  # a test's result, or the shell's folder
    return is_placeholder(value) or bool(
        re.match(_ELSEWHERE, value) or re.fullmatch(f"{_KEY_TYPE}|{_VERSION}", value)
    )


def _is_generated(value: str) -> bool:
    """A generated password may hold a bracket, which makes it read as a call or an index."""
    return (
        len(value) >= 12 and looks_random(value) and not re.search(r"[a-z]{3}[._(][a-z]{3}", value)
    )


def _is_expression(value: str) -> bool:
    """A call, an index, a generic type or a dotted name."""
    head = re.match(r"[&*!(\[{]*[A-Za-z_][\w]*+(?:(?:\??\.|::|->)[A-Za-z_]\w*+)*+", value)
    if head is None or looks_random(head[0]):
        return value[0] in "([{"
    rest = value[head.end() :]
    return rest[:1] in ("(", "[", "<") or (
        rest in ("", "!", "?") and bool(re.search(r"\W", head[0]))
    )


def _is_surely_code(value: str) -> bool:
    return re.search(r"^[\w.]*[(\[<{]|(?i:env|settings|config|self|this|args)\.", value) is not None


def _is_code_word(value: str, match: re.Match[str]) -> bool:
    """After `API_KEY: ` may come YAML's value, but also a type or another constant."""
    is_followed = re.match(r" \w", match.string[match.end() : match.end() + 2])
    return (
        value.lower() in _CODE_WORDS or bool(is_followed) or bool(re.fullmatch(r"[A-Z_]+", value))
    )


def _is_secret_string(kind: str, value: str) -> bool:
    if kind == "token":
        return len(value) >= 6 and " " not in value and (has_digit(value) or len(value) >= 12)
    is_label = re.search(r"(?i)\b(?:password|secret|key)\b", value) and (
        " " in value or value.istitle()
    )
    return is_scrambled(value) or not (is_label or value.startswith((" ", ")", ",")))


def _is_secret_word(kind: str, sign: str, value: str, following: str) -> bool:
    """Judge a value with no quotes, which may as well be a variable, a type or prose."""
    if value.lower() in _CODE_WORDS or re.fullmatch(r"[iu]\d+|\d{1,3}|&\w*", value):
        return False
    if has_digit(value) or re.search(r"[!@#$%^*+]", value):
        return kind == "password" or len(value) >= 6
    if following[:1] in (",", ")"):
        return False
    if sign == "=" and kind == "password" and value[0].isupper() and not value.isupper():
        return True  # Variables do not start with a capital, and types do not follow `=`.
    if re.search(r"_|[a-z][A-Z]|(?i:pass|pw|secret|token|key)", value):
        return False
    if sign == "=":
        return kind == "password" or len(value) >= 8
    goes_on = re.match(r";| [^\s#]", following)
    return kind == "password" and not goes_on and len(value) >= 4


def redact_nearby(text: str, hints: Hints) -> str:
    spans, judged = [], 0
    for at in hints.name_positions(text):
        match = re.compile(_NEARBY_VALUE).match(text, at) if at >= judged else None
        if match is None:
            continue
        start, value = match.start("value"), match["value"].rstrip(".")
        judged = max(start, match.end() - 200)
        if _is_secret_nearby(name_before(text, match.start("gap")), match["gap"], value):
            judged = start + len(value)
            spans.append((start, judged))
    return mask_spans(text, spans)


def _is_secret_nearby(name: str, gap: str, value: str) -> bool:
    if value.islower() and not has_digit(value):
        return False  # nearly every word, and quickly told
    kind = kind_of(name)
    if not kind or is_placeholder(value) or re.match(_FILE_PATH, value):
        return False
    if re.fullmatch(_CONSTANT, value) or re.search(r"[^=]=[^=]", value):
        return False  # the next variable
    is_stated = kind != "maybe" and _is_stated(name, gap)
    if re.fullmatch(_HASH_OR_UUID, value):
        return is_stated and len(value) >= 16
    if len(value) >= 16 and looks_random(value):
        return True
    return is_stated and bool(re.fullmatch(r"(?=.*[a-z]{3})[^._]*\d[^._]*", value))


def _is_stated(name: str, gap: str) -> bool:
    """Whether the value is given to the name, and does not merely follow it in a list or prose."""
    if re.search(r"(?i)value[\"'\\]* ?[=:>]|[是为]", gap):
        return True
    if re.search(r"[=:]|\|\||\?\?", gap) and gap.endswith(('"', "'")):
        return "==" not in gap and "\n" not in gap.partition(":")[0].partition("=")[0]
    if re.fullmatch(r": [|>]-?\s+", gap):
        return True  # YAML's block of text
    return name.isupper() and "_" in name and "\n" not in gap and not re.search(r"[a-z]{2}", gap)
