"""Values given to a name that promises a secret, in any language or config format.

`password=hunter2` and `password=args.password` have one shape, so both sides are judged:
the surer the name, the less the value has to look like a secret.
"""

from __future__ import annotations

import re

from .values import MASK, has_digit, is_placeholder, looks_random


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_HINTS = ("pass", "pwd", "secret", "token", "key", "credential", "auth", "密码")
_NAME_AND_SIGN = (
    rf"(?i)(?:{'|'.join(_HINTS)})[\w-]{{0,40}}+(?P<close>(?:\\?[\"'`]\]?|\*\*)?)"
    r"(?P<sign>(?:: ?&?\w{1,12})? {1,40}(?:[:?]?=|=>) {0,40}|[:?]?=(?!=) ?| ?[:：](?!:)[ \t]{0,40})"
    r"(?![=>])"
)
_VALUE = (
    r"[bru]?(?P<quote>\"\"\"|\\?[\"'`]|“)(?P<quoted>(?:(?!(?P=quote)|”)(?:\\.|[^\n])){0,4000}+)"
    r"|(?P<bare>(?:(?!\\[nr\"]|&\w+=|[,;]\w+=)[^\s\"'`，。]){1,4000}+)"
)

_PASSWORDS = frozenset({"password", "passwd", "passphrase", "pwd", "pass", "secret", "密码"})
_TOKENS = frozenset({"token", "credential", "credentials", "auth", "authorization"})
_JOINED_ENDINGS = ("password", "passwd", "secret", "token", "apikey", "secretkey", "accesskey")
_SECRET_KEY_KINDS = _words(
    "api secret private access signing encryption master license account auth app client"
)
# Words that make a name harmless, when they come before or after the word that drew attention.
_HARMLESS_BEFORE = _words(
    "public pub cache primary foreign sort partition idempotency object row host page next"
    " continuation max min num pad eos bos unk sep cls mask cancellation is has use"
)
_HARMLESS_AFTER = _words(
    "id ids name file path dir url uri endpoint type kind count length len size limit field"
    " label header prefix pattern regex ref arn hash digest fingerprint env var ttl"
)
_CODE_WORDS = _words(
    "str string bytes int bool boolean number any text optional required value val input data"
    " raw arg args await new lambda function async not self this yes no on off write read"
    " inherit hidden empty missing invalid expired include omit same-origin"
)


def redact_assignments(text: str, lowered: str) -> str:
    if not any(hint in lowered for hint in _HINTS) or not any(sign in text for sign in "=:："):
        return text
    kept = []
    position = judged = 0
    for sign in re.finditer(_NAME_AND_SIGN, text):
        if sign.start() < judged:
            continue
        name = _name_before(text, sign.start("close"))
        kind = _kind_of(name)
        value = re.compile(_VALUE).match(text, sign.end()) if kind else None
        if value is None:
            continue
        start, end = _span_of(value)
        if _is_secret(name, kind, sign["sign"], value):
            kept += [text[position:start], MASK]
            position = judged = end
        elif end - start > 200:
            judged = end - 200  # or a long value would be read again for each name inside it
    return "".join([*kept, text[position:]])


def _name_before(text: str, end: int) -> str:
    backwards = text[max(end - 80, 0) : end][::-1]
    name = re.split(r"n\\|[^\w-]", backwards, maxsplit=1)[0][::-1]
    is_api_key = backwards[len(name) :].lower().startswith(" ipa")
    return f"api_{name}" if is_api_key else name


def _kind_of(name: str) -> str:
    """How sure the name is: `password`, `token`, `maybe`, or empty if it is harmless."""
    words = [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|密码", name)]
    if not words or words[-1] in _HARMLESS_AFTER or name in ("PWD", "OLDPWD", "PASS"):
        return ""
    last, before = words[-1], words[-2] if len(words) > 1 else ""
    if before in _HARMLESS_BEFORE:
        return ""
    if last == "key":
        return "password" if before in _SECRET_KEY_KINDS else "maybe"
    if last in _TOKENS or last.endswith("token") or (last == "pass" and not name.isupper()):
        return "token"
    if last in _PASSWORDS or last.endswith(_JOINED_ENDINGS):
        return "password"
    if any(word in _PASSWORDS or word in ("token", "key", "apikey") for word in words):
        return "token" if name.isupper() and "key" not in words else "maybe"
    return ""


def _span_of(value: re.Match[str]) -> tuple[int, int]:
    if value["bare"] is None:
        return value.span("quoted")
    return value.start(), value.start() + len(value["bare"].rstrip(",;.)]}"))


def _is_secret(name: str, kind: str, sign: str, match: re.Match[str]) -> bool:
    start, end = _span_of(match)
    value = match.string[start:end]
    if is_placeholder(match["bare"] or value) or is_placeholder(value):
        return False
    if re.match(r"(?:\.{0,2}|~)/[a-z.]+(?:/|$)|https?://|(?i:bearer|basic|token) ", value):
        return False
    if match["bare"] and _is_expression(value):
        return False
    if kind == "maybe":
        return len(value) >= 16 and " " not in value and looks_random(value)
    if name.isupper() and sign == "=":
        return kind == "password" or not (value.isdigit() and len(value) < 6)
    if looks_random(value) and " " not in value:
        return True
    if match["bare"] is None:
        return _is_secret_string(kind, value)
    return _is_secret_word(kind, sign, value, match.string[end : end + 2])


def _is_expression(value: str) -> bool:
    """A call, an index, a generic type or a dotted name."""
    head = re.match(r"[&*!(\[{]*[A-Za-z_][\w]*+(?:(?:\??\.|::|->)[A-Za-z_]\w*+)*+", value)
    if head is None or looks_random(head[0]):
        return value[0] in "([{"
    rest = value[head.end() :]
    return rest[:1] in ("(", "[", "<") or (
        rest in ("", "!", "?") and bool(re.search(r"\W", head[0]))
    )


def _is_secret_string(kind: str, value: str) -> bool:
    if kind == "token":
        return len(value) >= 6 and " " not in value and (has_digit(value) or len(value) >= 12)
    is_label = re.search(r"(?i)\b(?:password|secret|key)\b", value) and (
        " " in value or value.istitle()
    )
    return not is_label and not value.startswith((" ", ")", ","))


def _is_secret_word(kind: str, sign: str, value: str, following: str) -> bool:
    """Judge a value with no quotes, which may as well be a variable, a type or prose."""
    if value.lower() in _CODE_WORDS or re.fullmatch(r"[iu]\d+|\d{1,3}|&\w*", value):
        return False
    if has_digit(value) or re.search(r"[!@#$%^*+]", value):
        return kind == "password" or len(value) >= 6
    is_name = re.search(r"_|[a-z][A-Z]|(?i:pass|pw|secret|token|key)", value)
    if is_name or following[:1] in (",", ")"):
        return False
    if sign == "=":
        return kind == "password" or len(value) >= 8
    goes_on = re.match(r";| [^\s#]", following)
    return kind == "password" and not goes_on and len(value) >= 4
