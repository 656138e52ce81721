"""The one provider that a reviewer talks to, and its credentials, from the user's Codex config."""

from __future__ import annotations

import os
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce
from pathlib import Path
from typing import Any

import tomli
from dotenv import dotenv_values

from .._hookline.core import dirs, processes
from .._hookline.core.rollout.fields import integer, string, table
from .._hookline.core.shell.argv import Options
from ..config import split_key
from ..failures import Code, Failure

OPENAI = "openai"
SYSTEM_FOLDER = (
    Path(os.environ.get("PROGRAMDATA", "C:/ProgramData"), "OpenAI", "Codex")
    if sys.platform == "win32"
    else Path("/etc/codex")
)
_PROFILE_SUFFIX = ".config.toml"
_LOGIN_ADDRESSES = ("openai_base_url", "chatgpt_base_url")
_AWS_VARIABLES = (
    "AWS_ACCESS_KEY_ID",
    "AWS_BEARER_TOKEN_BEDROCK",
    "AWS_CONFIG_FILE",
    "AWS_DEFAULT_REGION",
    "AWS_PROFILE",
    "AWS_REGION",
    "AWS_SECRET_ACCESS_KEY",
    "AWS_SESSION_TOKEN",
    "AWS_SHARED_CREDENTIALS_FILE",
)
_LOCAL_PORTS = {"ollama": 11434, "lmstudio": 1234}
_LOCAL_VARIABLES = ("CODEX_OSS_BASE_URL", "CODEX_OSS_PORT")
# The providers that need no table, with the variables that Codex reads for them.
BUILT_IN = {
    OPENAI: ("OPENAI_BASE_URL", "OPENAI_ORGANIZATION", "OPENAI_PROJECT"),
    "ollama": _LOCAL_VARIABLES,
    "lmstudio": _LOCAL_VARIABLES,
    "amazon-bedrock": _AWS_VARIABLES,
}
LOGIN_FILE = "auth.json"
_SHORTEST_KEY = 10
LOGIN_VARIABLES = ("CODEX_API_KEY", "OPENAI_API_KEY", "CODEX_REFRESH_TOKEN_URL_OVERRIDE")


@dataclass(frozen=True)
class Provider:
    name: str
    table: dict[str, Any]
    addresses: dict[str, Any] = field(default_factory=dict)  # where a login's requests go

    @property
    def key_variable(self) -> str:
        return string(self.table.get("env_key"))

    @property
    def variables(self) -> list[str]:
        """The names of the environment variables that this provider reads."""
        headers = map(string, table(self.table.get("env_http_headers")).values())
        names = [self.key_variable, *headers, *BUILT_IN.get(self.name, ())]
        return [name for name in names if name]

    def base_url(self, variables: Mapping[str, str]) -> str:
        """Empty for OpenAI's and Amazon's own services, whose addresses are Codex's business."""
        if port := _LOCAL_PORTS.get(self.name):
            local = f"http://localhost:{variables.get('CODEX_OSS_PORT', port)}/v1"
            return variables.get("CODEX_OSS_BASE_URL", local)
        return string(self.table.get("base_url"))

    @property
    def uses_login(self) -> bool:
        """Whether requests are signed with what `codex login` stored."""
        if self.key_variable or "experimental_bearer_token" in self.table or "auth" in self.table:
            return False
        return self.name == OPENAI or self.table.get("requires_openai_auth") is True


class UserCodex:
    """The user's Codex config, which the advisor only reads.

    `session_provider` is the name in the rollout under review, and `command_line` is that of the
    Codex which runs the session, where it is known.
    """

    def __init__(self, session_provider: str = "", command_line: Sequence[str] = ()) -> None:
        self.home = Path(dirs.codex_home())
        self._session_provider = session_provider
        self.system = _read_toml(SYSTEM_FOLDER / "config.toml")
        self.managed = _read_toml(SYSTEM_FOLDER / "managed_config.toml")
        self._user = _read_toml(self.home / "config.toml")
        options = Options(command_line, "-c --config -p --profile")
        self._overrides = [_override(text) for text in options.values("-c --config")]
        profile = options.value("-p --profile") or ""
        # An app server is told each thread's profile by its client.
        self._knows_profile = bool(profile or (command_line and "app-server" not in command_line))
        self.config = self._layered(_read_toml(self.home / f"{profile}{_PROFILE_SUFFIX}"))

    def _layered(self, profile: dict[str, Any]) -> dict[str, Any]:
        return reduce(_merged, [self.system, self._user, profile, *self._overrides, self.managed])

    def _profiles(self, *, strict: bool) -> list[dict[str, Any]]:
        configs = []
        for path in sorted(self.home.glob(f"*{_PROFILE_SUFFIX}")):
            try:
                configs.append(self._layered(_read_toml(path)))
            except Failure:
                if strict:
                    raise
        return configs

    @property
    def named_default(self) -> str:
        return _chosen_in(self.config)

    @property
    def default_provider(self) -> str:
        return self._session_provider or self.named_default or OPENAI

    def providers(self) -> list[Provider]:
        """Each provider that any layer or profile chooses or defines."""
        return [
            _provider_in(config, name)
            for config in (self.config, *self._profiles(strict=False))
            for name in (_chosen_in(config) or OPENAI, *table(config.get("model_providers")))
        ]

    def context_of(self, provider: Provider, model: str) -> int:
        """Codex's own `model_context_window`, if the config gives it for this model."""
        applies = (self.named_default or OPENAI, self.config.get("model")) == (provider.name, model)
        return (applies and integer(self.config.get("model_context_window"))) or 0

    def split(self, key: str) -> tuple[str | None, str]:
        return split_key(key, {*(provider.name for provider in self.providers()), *BUILT_IN})

    def resolve(self, key: str) -> tuple[Provider, str]:
        """The provider and the model id that a model key names. A bare id means the session's."""
        named, model = self.split(key)
        name = named or self.default_provider
        if not named and self._session_provider and not self._knows_profile:
            # A rollout gives the provider's name, and profiles may mean different servers by it.
            configs = [self.config, *self._profiles(strict=True)]
            configs = [each for each in configs if (_chosen_in(each) or OPENAI) == name] or configs
        elif _defines(self.config, name):
            configs = [self.config]
        else:
            configs = self._profiles(strict=False) if named else []
        found = [_provider_in(config, name) for config in configs if _defines(config, name)]
        if not found:
            raise Failure(
                Code.UNKNOWN_PROVIDER,
                f"{self.home / 'config.toml'} has no [model_providers.{name}]. Add it, or run"
                " `advisor-config set PROVIDER/MODEL` with a provider that it has.",
            )
        if any(provider != found[0] for provider in found):
            raise Failure(
                Code.UNKNOWN_PROVIDER,
                f"Your profiles define the provider {name} in different ways, so nothing was sent."
                " Run `advisor-config set PROVIDER/MODEL` with a provider from config.toml.",
            )
        return found[0], model


def codex_command_line() -> list[str]:
    """The arguments of the Codex that started this server; empty where they cannot be read."""
    try:
        words = os.fsdecode(Path(f"/proc/{os.getppid()}/cmdline").read_bytes()).split("\0")
    except OSError:
        try:
            listing = ["ps", "-ww", "-o", "args=", "-p", str(os.getppid())]
            words = processes.run(listing, timeout=2).stdout.split()
        except processes.ProgramError:
            return []
    return words if words and os.path.basename(words[0]).startswith("codex") else []


def _override(text: str) -> dict[str, Any]:
    """The layer that one `-c a.b=value` makes. As in Codex, a value that is not TOML is text."""
    key, _, written = text.partition("=")
    value: Any
    try:
        value = tomli.loads(f"value = {written}")["value"]
    except ValueError:
        value = written.strip().strip("\"'")
    for part in reversed(key.strip().split(".")):
        value = {part: value}
    return table(value)


def _merged(lower: dict[str, Any], upper: dict[str, Any]) -> dict[str, Any]:
    return lower | {
        key: _merged(table(lower.get(key)), value) if isinstance(value, dict) else value
        for key, value in upper.items()
    }


def _chosen_in(config: dict[str, Any]) -> str:
    profile = table(table(config.get("profiles")).get(string(config.get("profile"))))
    return string(profile.get("model_provider") or config.get("model_provider"))


def _defines(config: dict[str, Any], name: str) -> bool:
    return name in BUILT_IN or name in table(config.get("model_providers"))


def _provider_in(config: dict[str, Any], name: str) -> Provider:
    provider = Provider(name, table(table(config.get("model_providers")).get(name)))
    if provider.uses_login:
        provider.addresses.update({key: config[key] for key in _LOGIN_ADDRESSES if key in config})
    return provider


def _read_toml(path: Path) -> dict[str, Any]:
    if not path.exists():
        return {}
    try:
        return tomli.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise Failure(Code.BAD_CONFIG, f"Cannot read {path}: {error}. Fix that file.") from error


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


def provider_keys(user: UserCodex) -> list[str]:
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
