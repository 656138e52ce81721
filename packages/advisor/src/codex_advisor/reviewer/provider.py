"""The one provider that a reviewer talks to, taken from the user's `config.toml`."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomli

from .._hookline.core import dirs
from .._hookline.core.rollout.fields import string, table
from ..failures import Code, Failure
from ..models import split_key

OPENAI = "openai"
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
_LOCAL_VARIABLES = ("CODEX_OSS_BASE_URL", "CODEX_OSS_PORT")
# The providers that need no table, with the variables that Codex reads for them.
BUILT_IN = {
    OPENAI: ("OPENAI_BASE_URL", "OPENAI_ORGANIZATION", "OPENAI_PROJECT"),
    "ollama": _LOCAL_VARIABLES,
    "lmstudio": _LOCAL_VARIABLES,
    "amazon-bedrock": _AWS_VARIABLES,
}


@dataclass(frozen=True)
class Provider:
    name: str
    table: dict[str, Any]

    @property
    def key_variable(self) -> str:
        return string(self.table.get("env_key"))

    @property
    def variables(self) -> list[str]:
        """The names of the environment variables that this provider reads."""
        headers = map(string, table(self.table.get("env_http_headers")).values())
        names = [self.key_variable, *headers, *BUILT_IN.get(self.name, ())]
        return [name for name in names if name]

    @property
    def uses_login(self) -> bool:
        """Whether requests are signed with what `codex login` stored."""
        if self.key_variable or "experimental_bearer_token" in self.table or "auth" in self.table:
            return False
        return self.name == OPENAI or self.table.get("requires_openai_auth") is True


class UserCodex:
    """The user's own Codex home, which the advisor only reads."""

    def __init__(self) -> None:
        self.home = Path(dirs.codex_home())
        self.config = _read_toml(self.home / "config.toml")
        self.tables = table(self.config.get("model_providers"))

    @property
    def named_default(self) -> str:
        profile = table(table(self.config.get("profiles")).get(string(self.config.get("profile"))))
        return string(profile.get("model_provider") or self.config.get("model_provider"))

    @property
    def default_provider(self) -> str:
        return self.named_default or OPENAI

    def provider(self, name: str) -> Provider:
        return Provider(name, table(self.tables.get(name)))

    def split(self, key: str) -> tuple[str | None, str]:
        return split_key(key, {*self.tables, *BUILT_IN})

    def resolve(self, key: str) -> tuple[Provider, str]:
        """The provider and the model id that a model key names."""
        name, model = self.split(key)
        name = name or self.default_provider
        if name not in self.tables and name not in BUILT_IN:
            raise Failure(
                Code.UNKNOWN_PROVIDER,
                f"{self.home / 'config.toml'} has no [model_providers.{name}]. Add it, or run"
                " `advisor-config set PROVIDER/MODEL` with a provider that it has.",
            )
        return self.provider(name), model


def _read_toml(path: Path) -> dict[str, Any]:
    if not path.exists():
        return {}
    try:
        return tomli.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise Failure(Code.BAD_CONFIG, f"Cannot read {path}: {error}. Mend that file.") from error
