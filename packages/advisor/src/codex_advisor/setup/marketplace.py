"""Take over the marketplace name from an earlier copy of the advisor, and from nothing else."""

from __future__ import annotations

import os
from pathlib import Path

from .._hookline.core import files
from .._hookline.core.errors import HooklineError
from .._hookline.core.install.plugin import Plugin
from .._hookline.core.rollout.fields import string, table
from ..reviewer.provider import UserCodex

_OUR_PLUGINS = ("advisor", "codex-advisor")
_MANIFESTS = (".codex-plugin/plugin.json", "plugins/*/.codex-plugin/plugin.json")


def removals(plugin: Plugin) -> list[list[str]]:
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
