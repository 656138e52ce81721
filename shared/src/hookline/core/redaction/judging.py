"""Whether the value in an assignment is a secret, or else code, a type or prose."""

from __future__ import annotations

import re

from .values import has_digit, is_placeholder, is_scrambled, looks_random, word_set

# What follows a value in code and prose, and is left in the text.
CLOSING = ",;:.)]}"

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


def span_of(value: re.Match[str]) -> tuple[int, int]:
    if value["bare"] is None:
        return value.span("quoted")
    return value.start(), value.start() + len(value["bare"].rstrip(CLOSING))


def is_secret(name: str, kind: str, sign: str, match: re.Match[str]) -> bool:
    """`kind` is how sure the name is: `password`, `token` or `maybe`."""
    start, end = span_of(match)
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
