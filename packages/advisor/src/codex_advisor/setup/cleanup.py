"""Removing an earlier copy's plugin marketplace, and the advisor's own package."""

from __future__ import annotations

import os
import shlex
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from .._hookline.core import dirs, files, processes
from .._hookline.core.errors import HooklineError
from .._hookline.core.extension import Plugin
from .._hookline.core.rollout.fields import string, table
from ..names import NAME
from ..reviewer.provider import UserCodex

_OUR_PLUGINS = ("advisor", "codex-advisor")
_MANIFESTS = (".codex-plugin/plugin.json", "plugins/*/.codex-plugin/plugin.json")
DISTRIBUTION = "codex-advisor"
_COMMANDS = ("codex-advisor", "advisor-config")
_SECONDS = 120


def marketplace_removals(plugin: Plugin) -> list[list[str]]:
    """The `codex plugin` arguments that free our marketplace's name, if another source has it."""
    config = UserCodex().config
    entry = table(config.get("marketplaces")).get(plugin.marketplace)
    source = string(table(entry).get("source"))
    if entry is None or os.path.realpath(source) == os.path.realpath(plugin.folder):
        return []
    if not _holds_advisor(Path(source)):
        raise HooklineError(
            f"Codex has a marketplace named {plugin.marketplace} at {source}, which holds no"
            f" advisor. Remove it with `codex plugin marketplace remove {plugin.marketplace}`,"
            " or install without --plugin."
        )
    added = [key for key in table(config.get("plugins")) if key.endswith(f"@{plugin.marketplace}")]
    return [*(["remove", key] for key in added), ["marketplace", "remove", plugin.marketplace]]


def _holds_advisor(source: Path) -> bool:
    manifests = [path for pattern in _MANIFESTS for path in source.glob(pattern)]
    names = [files.read_json(str(path)).get("name") for path in manifests]
    return source.is_absolute() and bool(names) and all(name in _OUR_PLUGINS for name in names)


def remove_package(environment: Path) -> Iterator[str]:
    """Call this last: afterwards, nothing more can be imported."""
    from_script = environment.resolve() == Path(dirs.data_dir("envs"), NAME).resolve()
    if from_script and "HOOKLINE_SOURCE" in os.environ:
        return  # install.py is running us, and removes the environment next
    manager = _manager_command(environment)
    # Windows cannot delete a program while it runs.
    if sys.platform == "win32" or not (from_script or manager):
        pip = [sys.executable, "-m", "pip", "uninstall", DISTRIBUTION]
        by_hand = ["python", "install.py", NAME, "--uninstall"] if from_script else manager or pip
        yield f"To remove the package too, run: {shlex.join(by_hand)}"
        return
    try:
        if manager:
            _run(manager)
        else:
            _delete(environment)
    except (OSError, HooklineError) as error:
        raise HooklineError(
            f"The advisor is removed from Codex, but its package remains in {environment}: {error}"
        ) from error
    yield f"Removed the package and its commands ({environment})."


def _manager_command(environment: Path) -> list[str] | None:
    pipx = files.read_json(str(environment / "pipx_metadata.json"))
    if table(pipx.get("main_package")).get("package") == DISTRIBUTION:
        return ["pipx", "uninstall", environment.name]
    if environment.name == DISTRIBUTION and (environment / "uv-receipt.toml").is_file():
        return ["uv", "tool", "uninstall", DISTRIBUTION]
    return None


def _run(command: list[str]) -> None:
    result = processes.run(command, timeout=_SECONDS)
    if result.returncode:
        cause = " ".join((result.stderr or result.stdout).split())
        raise HooklineError(f"`{shlex.join(command)}` failed. {cause}")


def _delete(environment: Path) -> None:
    links = Path(os.environ.get("XDG_BIN_HOME") or Path.home() / ".local" / "bin")
    for name in _COMMANDS:
        link = links / name
        if link.is_symlink() and link.resolve() == (environment / "bin" / name).resolve():
            link.unlink()
    shutil.rmtree(environment)
