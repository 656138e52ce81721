"""Asking Codex how it would set up a session.

Requirements, the system's config, the user's, a profile and the project's all have a say, and only
Codex knows every one. The questions start no thread, so no hook and no MCP server runs.
"""

import json
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import tomli

from ..errors import HooklineError
from ..install import layers
from ..install.programs import Codex
from ..install.scope import Scope
from ..install.user_files import UserFile
from ..processes import ProgramError

# The settings that can switch us off. No others are passed on a command line: they may be secrets.
_USERS_KEYS = ("hooks.state", "projects")  # Codex does not take these from a project.
_KEYS = ("features.hooks", "features.codex_hooks", "project_doc_max_bytes", "skills.config")
_SERVER_KEYS = ("command", "enabled", "enabled_tools", "disabled_tools")
_PROFILE_SUFFIX = ".config.toml"


@dataclass(frozen=True)
class Profile:
    """What `codex --profile NAME` lays over the user's config."""

    name: str

    @classmethod
    def all(cls) -> "list[Profile]":
        return [cls(path.name.removesuffix(_PROFILE_SUFFIX)) for path in layers.profile_files()]

    @classmethod
    def named(cls, name: str) -> "Profile":
        """Codex takes a misspelt name for an empty profile, under which all would seem well."""
        profile, known = cls(name), cls.all()
        if profile not in known:
            names = ", ".join(each.name for each in known) or "none"
            raise HooklineError(f"There is no {profile.path}. Your Codex profiles: {names}.")
        return profile

    @property
    def path(self) -> Path:
        return Scope.home().codex_dir / f"{self.name}{_PROFILE_SUFFIX}"

    def settings(self, server: str) -> dict[str, Any]:
        """Those that bear on us, by dotted key."""
        file = UserFile(self.path)
        with file.parsing():
            config = tomli.loads(file.text)
        keys = [*_USERS_KEYS, *_KEYS, *(f"mcp_servers.{server}.{key}" for key in _SERVER_KEYS)]
        return {key: value for key in keys if (value := lookup(config, key)) is not None}


@dataclass(frozen=True)
class Session:
    """Codex's answers, in its own JSON. `server` is None if it has none under our name."""

    hooks: list[dict[str, Any]]
    warnings: list[str]
    skills: list[dict[str, Any]]
    requirements: dict[str, Any]
    config: dict[str, Any]
    layers: list[dict[str, Any]]  # the one that wins comes first
    profile: Profile | None
    server: dict[str, Any] | None = None

    def origin(self, key: str) -> str:
        """The place that gives a dotted key its value, for a message."""
        for layer in self._loaded_layers():
            if lookup(layer["config"], key) is None:
                continue
            match layer["name"]:
                case {"type": "sessionFlags"} if self.profile:
                    return str(self.profile.path)
                case {"dotCodexFolder": folder}:
                    return str(Path(folder, "config.toml"))
                case {"file": file}:
                    return str(file)
        return "the config that your administrator manages"

    def project_folders(self) -> list[Path]:
        """The `.codex` folders that it loads, which are those of a trusted project."""
        return [Path(layer["name"]["dotCodexFolder"]).resolve() for layer in self._project_layers()]

    def is_set_by_project(self, key: str) -> bool:
        return any(lookup(layer["config"], key) is not None for layer in self._project_layers())

    def _loaded_layers(self) -> list[dict[str, Any]]:
        return [layer for layer in self.layers if not layer.get("disabledReason")]

    def _project_layers(self) -> list[dict[str, Any]]:
        return [layer for layer in self._loaded_layers() if layer["name"]["type"] == "project"]


def ask(codex: Codex, folder: Path, server: str, profile: Profile | None) -> Session:
    """Raises HooklineError if Codex does not answer, or not as we know it."""
    try:
        # The app server takes no profile, so its settings go in as flags. Flags beat a project's
        # config, though, and a profile does not.
        settings = profile.settings(server) if profile else {}
        session = _ask_app_server(codex, folder, settings, profile)
        kept = {
            key: value
            for key, value in settings.items()
            if key in _USERS_KEYS or not session.is_set_by_project(key)
        }
        if kept != settings:
            session = _ask_app_server(codex, folder, kept, profile)
        if lookup(session.config, f"mcp_servers.{server}") is None:
            return session
        return replace(session, server=_ask_for_server(codex, folder, server, profile))
    except (LookupError, TypeError, ValueError) as error:
        raise HooklineError(f"Its answer has a form that we do not know ({error!r}).") from error


def lookup(table: Any, key: str) -> Any:
    """The value of a dotted key, or None."""
    for part in key.split("."):
        table = table.get(part) if isinstance(table, dict) else None
    return table


def _ask_app_server(
    codex: Codex, folder: Path, settings: Mapping[str, Any], profile: Profile | None
) -> Session:
    flags = [f"{key}={_as_toml(value)}" for key, value in settings.items()]
    with codex.app_server(folder, flags) as client:
        config = client.request("config/read", {"cwd": str(folder), "includeLayers": True})
        requirements = client.request("configRequirements/read", {})["requirements"]
        [hooks] = client.request("hooks/list", {"cwds": [str(folder)]})["data"]
        [skills] = client.request("skills/list", {"cwds": [str(folder)]})["data"]
    return Session(
        hooks=hooks["hooks"],
        warnings=[*hooks["warnings"], *(error["message"] for error in hooks["errors"])],
        skills=skills["skills"],
        requirements=requirements or {},
        config=config["config"],
        layers=config["layers"],
        profile=profile,
    )


def _ask_for_server(
    codex: Codex, folder: Path, name: str, profile: Profile | None
) -> dict[str, Any]:
    """Only `codex mcp` applies the requirements to a server. `list` may contact remote ones."""
    question = [*([f"--profile={profile.name}"] if profile else []), "mcp", "get", name]
    try:
        answer = codex.run(*question, "--json", "-c", "features.plugins=false", cwd=folder)
    except ProgramError as error:
        raise HooklineError(f"`codex {shlex.join(question)}` fails: {error}") from error
    return dict(json.loads(answer))


def _as_toml(value: object) -> str:
    if isinstance(value, dict):
        pairs = (f"{_as_toml(key)}={_as_toml(inner)}" for key, inner in value.items())
        return f"{{{','.join(pairs)}}}"
    if isinstance(value, list):
        return f"[{','.join(map(_as_toml, value))}]"
    return json.dumps(value, ensure_ascii=False, default=str)
