"""Where Hookline and Codex keep their files.

Every hook asks for these, and platformdirs takes longer to import than a whole hook may run.
"""

from __future__ import annotations

import os
import sys

_XDG = {
    "config": ("XDG_CONFIG_HOME", ".config"),
    "data": ("XDG_DATA_HOME", ".local/share"),
    "cache": ("XDG_CACHE_HOME", ".cache"),
}

# Codex starts an MCP server without these unless its registration names them.
VARIABLES = ("CODEX_HOME", "HOOKLINE_HOME", *(variable for variable, _ in _XDG.values()))


def root(kind: str) -> str:
    """The folder with every integration's "config", "data" or "cache"."""
    if moved := os.environ.get("HOOKLINE_HOME"):
        return os.path.join(_absolute(moved), kind)
    variable, default = _XDG[kind]
    if os.path.isabs(base := os.environ.get(variable, "")):
        return os.path.join(base, "hookline")
    if sys.platform == "win32":
        local = os.environ.get("LOCALAPPDATA") or _absolute("~/AppData/Local")
        return os.path.join(local, "hookline", kind)
    if sys.platform == "darwin":
        return _absolute(f"~/Library/Application Support/hookline/{kind}")
    return _absolute(f"~/{default}/hookline")


def config_dir(name: str) -> str:
    """For files that the user edits. Like the others, it may not exist yet."""
    return os.path.join(root("config"), name)


def data_dir(name: str) -> str:
    """For what cannot be rebuilt."""
    return os.path.join(root("data"), name)


def cache_dir(name: str) -> str:
    """For what can be deleted at any time."""
    return os.path.join(root("cache"), name)


def launcher(command: str) -> str:
    """The script that `install` writes, through which Codex starts an integration."""
    return os.path.join(root("data"), "bin", command + (".cmd" if sys.platform == "win32" else ""))


def codex_home() -> str:
    return _absolute(os.environ.get("CODEX_HOME") or "~/.codex")


def make_private(path: str) -> str:
    """Create a folder and its missing parents for this user alone, and return it."""
    if not os.path.isdir(path):
        # os.makedirs gives its mode to the last folder only.
        if (parent := os.path.dirname(path)) not in ("", path):
            make_private(parent)
        os.makedirs(path, 0o700, exist_ok=True)
    return path


def _absolute(path: str) -> str:
    return os.path.abspath(os.path.expanduser(path))
