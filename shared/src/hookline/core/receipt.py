"""What an integration's installs have put in place. Hooks read it too, so it imports little."""

from __future__ import annotations

import os

from . import dirs, files
from .errors import HooklineError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .install.scope import Scope
    from .integration import Integration


class Receipt:
    """`stored` is the whole file, so that keys from a newer release survive a rewrite.

    A damaged file counts as none, since our entries are also known by their content. `problem`
    then says so.
    """

    def __init__(self, name: str) -> None:
        self.path = os.path.join(dirs.data_dir(name), "install.json")
        try:
            self.stored = files.read_json(self.path)
        except HooklineError:
            self.stored = {}
        if not _is_whole(self.stored):
            self.stored = {}
        is_damaged = not self.stored and os.path.exists(self.path)
        self.problem = f"{self.path}, the record of the installs, is damaged" if is_damaged else ""

    @property
    def records(self) -> dict[str, dict[str, Any]]:
        records: dict[str, dict[str, Any]] = self.stored.setdefault("scopes", {})
        return records

    def record(self, scope: Scope) -> dict[str, Any]:
        """One scope's choices (`parts`, `options`...) and files; empty if not installed there."""
        return self.records.get(scope.key, {})


def _is_whole(stored: dict[str, Any]) -> bool:
    scopes = stored.get("scopes")
    return isinstance(scopes, dict) and all(isinstance(record, dict) for record in scopes.values())


def sharing(folder: str) -> list[str]:
    """The installed integrations that have a data folder in common."""
    names = os.listdir(dirs.root("data")) if os.path.isdir(dirs.root("data")) else ()
    return [name for name in names if folder in Receipt(name).stored.get("shares", ())]


def other_receipts(integration: Integration) -> dict[str, Receipt]:
    """Those of the other integrations that are installed, by name."""
    from pathlib import Path

    names = (path.parent.name for path in Path(dirs.root("data")).glob("*/install.json"))
    return {name: Receipt(name) for name in names if name != integration.name}


def describe(integration: Integration) -> str:
    """One line with the version, and the date and commit of the install where they are known."""
    stored = Receipt(integration.name).stored
    parts = [f"{integration.name} {integration.version}"]
    if stored.get("installed_at"):
        parts.append(f"installed {stored['installed_at'][:10]}")
    if stored.get("commit"):
        parts.append(f"commit {stored['commit'][:10]}")
    return ", ".join(parts)
