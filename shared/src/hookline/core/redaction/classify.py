"""How surely a name promises a secret, and whether a value looks like one.

`Hints` holds the substrings without which no pattern can match. Most texts have few, or none.
"""

from __future__ import annotations

import re

from ..text import word_set

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable


# "Password" in other languages. The French is the last word of "mot de passe".
TRANSLATIONS = (
    *("passwort", "kennwort", "passe", "contraseña", "contrasena", "senha", "wachtwoord"),
    *("lösenord", "hasło", "пароль", "密码", "密碼", "密钥", "パスワード", "비밀번호"),
)
_RARE_NAMES = ("creds", "salt", "pepper", "hmac", "jwt", "_pat", "_sas", "_cookie")
# The parts of a name that promise a secret.
NAMES = (
    "pass",
    "pw",
    "psk",
    "secret",
    "token",
    "key",
    "credential",
    "auth",
    *_RARE_NAMES,
    *TRANSLATIONS,
)
_OTHERS = (
    *("private", "@", "cookie", "curl", "sql", "mariadb", "mongo", "login", "redis-cli"),
    *("identified", "bearer", "hooks", "sig=", "signature=", ":5432:", ":*:", "%40"),
    *("sensitive", "secure", "masked", "concealed", "encrypted", "= data =", "_headers=", "sudo"),
    *("mnemonic", "phrase", "log in", "sign in", "ldap", "smbclient"),
)
_ALL = NAMES + _OTHERS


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


class Hints:
    """What a text held before any of it was masked."""

    __slots__ = ("found", "lowered")

    def __init__(self, text: str) -> None:
        self.lowered = lowered = text.lower()
        self.found = {hint for hint in _ALL if hint in lowered}

    @property
    def has_name(self) -> bool:
        return not self.found.isdisjoint(NAMES)

    def name_positions(self, text: str) -> list[int]:
        """Trying a pattern at these is many times faster than letting it search, ignoring case."""
        if not self.has_name:
            return []
        lowered = text.replace("İ", "I").lower()  # the one letter that lower() makes longer
        positions = []
        for name in self.found.intersection(NAMES):
            position = lowered.find(name)
            while position >= 0:
                positions.append(position)
                position = lowered.find(name, position + 1)
        return sorted(positions)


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


def mask_spans(text: str, spans: Iterable[tuple[int, int]]) -> str:
    """`spans` are in order. One that starts inside an earlier one is passed over."""
    kept, position = [], 0
    for start, end in spans:
        if start >= position:
            kept += [text[position:start], MASK]
            position = end
    return "".join([*kept, text[position:]])
