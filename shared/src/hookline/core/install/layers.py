"""The config files that Codex lays over each other."""

import os
import sys
from pathlib import Path
from typing import Any

import tomli

from .. import dirs


def system_folder() -> Path:
    if sys.platform == "win32":
        return Path(os.environ.get("PROGRAMDATA", "C:/ProgramData"), "OpenAI", "Codex")
    return Path("/etc/codex")


def files(folder: Path) -> list[Path]:
    """Those of a session in a folder, without a profile. Later ones win."""
    upward = [folder, *folder.parents]
    top = next((index for index, path in enumerate(upward) if (path / ".git").exists()), 0)
    return [
        system_folder() / "config.toml",
        Path(dirs.codex_home(), "config.toml"),
        *(path / ".codex" / "config.toml" for path in upward[top::-1]),
        system_folder() / "managed_config.toml",
    ]


def profile_files(codex_home: Path | None = None) -> list[Path]:
    """`--profile NAME` lays NAME.config.toml over the user's config."""
    return sorted((codex_home or Path(dirs.codex_home())).glob("*.config.toml"))


def read(path: Path) -> dict[str, Any]:
    """Empty for a file that is missing, or so broken that Codex does not start with it."""
    try:
        return tomli.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError, RecursionError):
        return {}
