"""The skills as a Codex plugin, in a local marketplace of its own."""

import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from .. import files
from ..errors import HooklineError
from ..integration import Integration
from ..processes import ProgramError
from ..project import find_project
from . import tomltext
from .plan import File, Folder, Node, copy_of
from .programs import Codex
from .scope import Scope
from .user_files import UserFile


class Plugin:
    def __init__(self, integration: Integration, scope: Scope) -> None:
        self._integration = integration
        # Codex has one list of marketplaces for the user, so each project's needs its own name.
        suffix = files.fingerprint(find_project(scope.repo).id)[-6:] if scope.repo else "local"
        self.folder = scope.codex_dir / "marketplaces" / integration.name
        self.marketplace = self._installed_name() or f"{integration.command}-{suffix}"

    def _installed_name(self) -> str:
        """Codex knows the plugin by this name, whatever has become of the project's id."""
        try:
            market = files.read_json(str(self.folder / ".agents/plugins/marketplace.json"))
        except HooklineError:
            return ""
        name = str(market.get("name"))
        return name if re.fullmatch(rf"{self._integration.command}-[0-9a-f]{{6}}", name) else ""

    @property
    def id(self) -> str:
        return f"{self._integration.name}@{self.marketplace}"

    def qualify(self, text: str, skills: Mapping[str, Path]) -> str:
        """In a plugin, `$skill` loads only as `$plugin:skill`."""
        if not skills:
            return text
        pattern = rf"\$({'|'.join(map(re.escape, skills))})(?![\w-]|:\w)"
        return re.sub(pattern, rf"${self._integration.name}:\1", text)

    def contents(self, skills: Mapping[str, Path]) -> Folder:
        name = self._integration.name
        source = {"source": "local", "path": f"./plugins/{name}"}
        market = {"name": self.marketplace, "plugins": [{"name": name, "source": source}]}
        manifest = {
            "name": name,
            "version": self._integration.version,
            "description": self._integration.summary,
        }
        plugin = {
            ".codex-plugin": Folder({"plugin.json": _json(manifest)}),
            "skills": Folder({key: self._skill(path, skills) for key, path in skills.items()}),
        }
        return Folder(
            {
                ".agents": Folder({"plugins": Folder({"marketplace.json": _json(market)})}),
                "plugins": Folder({name: Folder(plugin)}),
            }
        )

    def is_registered(self) -> bool:
        config = UserFile(Scope.home().config_file)
        with config.parsing():
            known = tomltext.get(config.text, ("plugins", self.id)) is not None
        return known and cache_of(self.id, Scope.home()).is_dir()

    def register(self, codex: Codex) -> Iterator[str]:
        for arguments in (("marketplace", "add", str(self.folder)), ("add", self.id)):
            shown = " ".join(["codex plugin", *arguments])
            try:
                codex.run("plugin", *arguments)
            except ProgramError as error:
                raise HooklineError(
                    f"The files are installed, but `{shown}` failed ({error}); "
                    "fix that and install again, or use --skills in place of --plugin."
                ) from error
            yield f"  ran      {shown}"

    def _skill(self, path: Path, skills: Mapping[str, Path]) -> Node:
        folder = copy_of(path)
        entries = folder.entries if isinstance(folder, Folder) else {}
        text = self.qualify((path / "SKILL.md").read_text(encoding="utf-8"), skills)
        return Folder({**entries, "SKILL.md": File(text.encode())})


def unregister(config: str, plugin_id: str) -> str:
    """Remove what Codex's `plugin add` wrote. Done here, it is part of the transaction."""
    config = tomltext.put(config, ("plugins", plugin_id), None)
    return tomltext.put(config, ("marketplaces", plugin_id.partition("@")[2]), None)


def cache_of(plugin_id: str, home: Scope) -> Path:
    """Where Codex keeps its copy."""
    return home.codex_dir / "plugins" / "cache" / plugin_id.partition("@")[2]


def _json(value: object) -> File:
    return File(json.dumps(value, indent=2).encode() + b"\n")
