"""The two places to install into: the user's Codex home, or one repository."""

import os
import shlex
from dataclasses import dataclass
from pathlib import Path

from .. import dirs
from ..errors import HooklineError
from ..integration import Integration
from ..project import Project
from ..receipt import Receipt
from . import guidance


@dataclass(frozen=True)
class Scope:
    codex_dir: Path
    repo: Path | None = None

    @classmethod
    def home(cls) -> "Scope":
        return cls(Path(dirs.codex_home()))

    @classmethod
    def of_repo(cls, folder: Path) -> "Scope":
        repo = folder.expanduser().resolve()
        if not repo.is_dir():
            raise HooklineError(f"{folder} is not a folder; give --repo a project's folder.")
        if (repo / ".codex").resolve() == cls.home().codex_dir.resolve():
            raise HooklineError(f"{repo / '.codex'} is your Codex home; use `install --home`.")
        return cls(repo / ".codex", repo)

    @classmethod
    def of_project(cls, project: Project) -> "Scope":
        """The project's own folder, which a session in it loads beside the home."""
        return cls(Path(project.root, ".codex"), Path(project.root))

    @classmethod
    def recorded(cls, integration: Integration) -> "list[Scope]":
        """Those in which an integration is installed."""
        return [
            cls(Path(record["codex_dir"]), Path(record["repo"]) if record["repo"] else None)
            for record in Receipt(integration.name).records.values()
        ]

    def check_folder(self) -> None:
        """Codex's sandbox can leave an empty file named `.codex` in a project."""
        if os.path.lexists(self.codex_dir) and not self.codex_dir.is_dir():
            raise HooklineError(f"{self.codex_dir} is not a folder; remove it or move it away.")

    @property
    def folder(self) -> Path:
        """The project, or the Codex home."""
        return self.repo or self.codex_dir

    @property
    def key(self) -> str:
        """The same however the folder was spelled."""
        return str(self.codex_dir.resolve())

    @property
    def flags(self) -> list[str]:
        return ["--repo", str(self.repo)] if self.repo else ["--home"]

    def command(self, integration: Integration, subcommand: str) -> str:
        """A command line for this scope, for the user to paste."""
        return shlex.join([integration.command, subcommand, *self.flags])

    @property
    def hooks_file(self) -> Path:
        return self.codex_dir / "hooks.json"

    @property
    def config_file(self) -> Path:
        return self.codex_dir / "config.toml"

    @property
    def guidance_file(self) -> Path:
        """The file from which Codex reads our instructions: AGENTS.md, as a rule."""
        return guidance.files_for(self)[0]
