"""The substrings without which no pattern can match. Most texts hold few of them, or none."""

from __future__ import annotations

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
