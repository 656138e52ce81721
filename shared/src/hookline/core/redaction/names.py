"""How surely a name, such as `DB_PASSWORD` or `pageToken`, promises a secret."""

from __future__ import annotations

import re

from .hints import TRANSLATIONS
from .values import word_set

_PASSWORDS = word_set("password passwd passphrase passcode pwd pw psk pass secret").union(
    TRANSLATIONS
)
_TOKENS = frozenset({"token", "credential", "credentials", "creds", "auth", "authorization"})
_SHORT = frozenset({"pass", "pw"})
_SURE = frozenset({"password", "secret", "token"})
_LESS_SURE = word_set(
    "keys tokens secrets passwords storepass keypass requirepass masterauth"
    " salt pepper hmac jwt pat sas cookie"
)
_JOINED_ENDINGS = (
    *("password", "passwd", "secret", "token", "apikey", "secretkey", "accesskey", "privkey"),
    *TRANSLATIONS,
)
_NOT_ASCII = "|".join(word for word in TRANSLATIONS if not word.isascii())
_WORD = rf"(?i:{_NOT_ASCII})|[A-Z]?[a-z]+|[A-Z]+(?![a-z])"
_SECRET_KEY_KINDS = word_set(
    "api secret private access signing encryption master license account auth app client unseal"
    " recovery"
)
# Words that make a name harmless, when they come before or after the word that drew attention.
_HARMLESS_BEFORE = word_set(
    "public pub cache primary foreign sort partition idempotency object row host page next"
    " continuation max min num pad eos bos unk sep cls mask cancellation is has use"
    " commit"
)
_PUBLIC = word_set("public publishable pub sha commit revision version checksum uuid")
_HARMLESS_AFTER = word_set(
    "id ids name file path dir url uri endpoint type kind count length len size limit field"
    " label header prefix pattern regex ref arn hash digest fingerprint env var ttl"
    " expiry expires timeout lifetime policy algorithm"
)


def name_before(text: str, end: int) -> str:
    backwards = text[max(end - 80, 0) : end][::-1]
    name = re.split(r"n\\|m[\d;]{0,12}\[\x1b|[^\w-]", backwards, maxsplit=1)[0][::-1]
    if name == "secret" and re.match(r":\d{12}:", backwards[len(name) :]):
        return ""  # inside an ARN
    is_api_key = backwards[len(name) :].lower().startswith(" ipa")
    return f"api_{name}" if is_api_key else name


def is_public(name: str) -> bool:
    """Whether the name says that even a random value is no secret, as `CLIENT_ID` does."""
    words = [word.lower() for word in re.findall(_WORD, name)]
    if words and words[-1] in _HARMLESS_AFTER:
        return "webhook" not in words
    return not _PUBLIC.isdisjoint(words)


def kind_of(name: str) -> str:
    """How sure the name is: `password`, `token`, `maybe`, or empty if it is harmless."""
    words = [word.lower() for word in re.findall(_WORD, name)]
    if not words or words[-1] in _HARMLESS_AFTER:
        return ""
    last, before = words[-1], words[-2] if len(words) > 1 else ""
    if before in _HARMLESS_BEFORE:
        return ""
    if last == "key":
        return "password" if before in _SECRET_KEY_KINDS else "maybe"
    if last in _TOKENS or last.endswith("token") or (last in _SHORT and not name.isupper()):
        return "token"
    if last in _PASSWORDS or last.endswith(_JOINED_ENDINGS):
        return "password"
    if any(word in _PASSWORDS or word in ("token", "key", "apikey") for word in words):
        return "token" if name.isupper() and not _SURE.isdisjoint(words) else "maybe"
    return "maybe" if last in _LESS_SURE else ""
