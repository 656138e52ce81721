"""Give a reviewer its provider's credentials, and no others."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path

from dotenv import dotenv_values

from ..failures import Code, Failure
from .provider import Provider, UserCodex

LOGIN_FILE = "auth.json"
_SHORTEST_KEY = 10
LOGIN_VARIABLES = ("CODEX_API_KEY", "OPENAI_API_KEY", "CODEX_REFRESH_TOKEN_URL_OVERRIDE")


@dataclass(frozen=True)
class Credentials:
    variables: dict[str, str]
    login: Path | None = None

    def link_login(self, codex_home: Path) -> None:
        """Link the login file, and never copy it.

        A refresh token works once. Were a copy refreshed, the user's own file would keep the
        spent token, and their next refresh would log them out.
        """
        if self.login is None:
            return
        try:
            os.symlink(self.login, codex_home / LOGIN_FILE)
        except OSError:  # Windows allows symbolic links only in developer mode
            os.link(self.login, codex_home / LOGIN_FILE)


def find_credentials(user: UserCodex, provider: Provider) -> Credentials:
    available = _available(user)
    names = [*provider.variables, *(LOGIN_VARIABLES if provider.uses_login else ())]
    variables = {name: value for name in names if (value := available.get(name))}
    if provider.key_variable and provider.key_variable not in variables:
        raise Failure(
            Code.NO_CREDENTIALS,
            f"{provider.key_variable}, the key of provider {provider.name}, does not reach the"
            " advisor. Export it, run `codex-advisor install`, and restart Codex.",
        )
    if not provider.uses_login or "CODEX_API_KEY" in variables:
        return Credentials(variables)
    return _login(user, variables)


def known_secrets(user: UserCodex) -> list[str]:
    """The keys of all the user's providers, longest first, since one may contain another."""
    available, providers = _available(user), user.providers()
    names = ["CODEX_API_KEY", "OPENAI_API_KEY", *(provider.key_variable for provider in providers)]
    values = [available.get(name) for name in names]
    values += [provider.table.get("experimental_bearer_token") for provider in providers]
    # Local servers are given words such as "ollama" for a key, and those are no secret.
    keys = {value for value in values if isinstance(value, str) and len(value) >= _SHORTEST_KEY}
    return sorted(keys, key=len, reverse=True)


def _login(user: UserCodex, variables: dict[str, str]) -> Credentials:
    store = user.config.get("cli_auth_credentials_store", "file")
    login = user.home / LOGIN_FILE
    if login.is_file() and store != "keyring":
        variables.pop("OPENAI_API_KEY", None)
        return Credentials(variables, login.resolve())
    if store in ("keyring", "auto"):
        raise Failure(
            Code.KEYRING_LOGIN,
            "A Codex login in the system keyring cannot be shared with the reviewer. Set"
            ' cli_auth_credentials_store = "file" in config.toml and run `codex login` again,'
            " or export CODEX_API_KEY.",
        )
    if key := variables.get("OPENAI_API_KEY"):
        return Credentials({**variables, "CODEX_API_KEY": key})  # the name that `codex exec` reads
    raise Failure(
        Code.NO_CREDENTIALS, "Codex is not logged in. Run `codex login`, or export CODEX_API_KEY."
    )


def _available(user: UserCodex) -> dict[str, str | None]:
    """Our environment, over the `.env` file that Codex reads from its home."""
    return {**dotenv_values(user.home / ".env", encoding="utf-8-sig"), **os.environ}
