"""Values given to a name that promises a secret, in any language or config format.

`password=hunter2` and `password=args.password` have one shape, so both sides are judged:
the surer the name, the less the value has to look like a secret.
"""

from __future__ import annotations

import re

from .hints import NAMES, Hints
from .judging import is_secret, span_of
from .values import MASK, word_set

_NAME_AND_SIGN = (
    rf"(?i)(?:{'|'.join(NAMES)})[\w-]{{0,40}}+(?P<close>(?:\\?[\"'`]\]?|\*\*)?)"
    r"(?P<sign>(?:: ?&?\w{1,12})? {1,40}(?:[:?]?=|=>) {0,40}|[:?]?=(?!=) ?"
    r"| ?[:：](?!:)(?:\*\*(?= ))?[ \t]{0,40})"
    r"(?![=>])"
)
_VALUE = (
    r"[bru]?(?P<quote>\"\"\"|\\?[\"'`]|“)(?P<quoted>(?:(?!(?P=quote)|”)(?:\\.|[^\n])){0,4000}+)"
    r"|(?P<bare>(?:(?!\\[nr\"]|&\w+=|[,;]\w+=)[^\s\"'`，。]){1,4000}+)"
)


_PASSWORDS = frozenset({"password", "passwd", "passphrase", "pwd", "pass", "secret", "密码"})
_TOKENS = frozenset({"token", "credential", "credentials", "auth", "authorization"})
_SURE = frozenset({"password", "secret", "token"})
_JOINED_ENDINGS = ("password", "passwd", "secret", "token", "apikey", "secretkey", "accesskey")
_SECRET_KEY_KINDS = word_set(
    "api secret private access signing encryption master license account auth app client"
)
# Words that make a name harmless, when they come before or after the word that drew attention.
_HARMLESS_BEFORE = word_set(
    "public pub cache primary foreign sort partition idempotency object row host page next"
    " continuation max min num pad eos bos unk sep cls mask cancellation is has use"
)
_HARMLESS_AFTER = word_set(
    "id ids name file path dir url uri endpoint type kind count length len size limit field"
    " label header prefix pattern regex ref arn hash digest fingerprint env var ttl"
    " expiry expires timeout lifetime policy algorithm"
)


def redact_assignments(text: str, hints: Hints) -> str:
    if "=" not in text and ":" not in text and "：" not in text:
        return text
    kept = []
    position = judged = 0
    for at in hints.name_positions(text):
        sign = re.compile(_NAME_AND_SIGN).match(text, at) if at >= judged else None
        if sign is None:
            continue
        judged = sign.end()
        name = _name_before(text, sign.start("close"))
        kind = _kind_of(name)
        value = re.compile(_VALUE).match(text, sign.end()) if kind else None
        if value is None:
            continue
        start, end = span_of(value)
        if is_secret(name, kind, sign["sign"], value):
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
    if not words or words[-1] in _HARMLESS_AFTER:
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
        return "token" if name.isupper() and not _SURE.isdisjoint(words) else "maybe"
    return ""
