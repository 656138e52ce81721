"""Planning the changes that bring a scope's files in line with a registration."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from ..errors import HooklineError
from ..integration import Integration
from ..redaction import redact
from . import editors, plugin, transaction
from .plan import Change, Node, Plan, digest
from .registration import Registration
from .scope import Scope
from .user_files import Originals, UserFile

Record = Mapping[str, Any]


class Planner:
    """Install and uninstall differ only in the registration that they ask for."""

    def __init__(self, integration: Integration, *, force: bool = False) -> None:
        self._integration = integration
        self._force = force
        self.plan = Plan()
        self.originals = Originals()

    def register(self, scope: Scope, wanted: Registration, record: Record) -> dict[str, str]:
        """`record` is the receipt's entry for the scope. Returns the digests of our files."""
        # A hook must never stand without its server, so hooks come last and go first.
        if not wanted.groups:
            self._hooks(scope, wanted)
        if record.get("plugin") and record["plugin"] != wanted.plugin:
            self._drop_plugin(record["plugin"], Scope(Path(record["codex_home"])))
        self._server(scope, wanted, record)
        self._guidance(scope, wanted)
        written = record.get("assets", {})
        digests = _place_assets(
            self.plan, scope.codex_dir, wanted.assets, written, force=self._force
        )
        if wanted.groups:
            self._hooks(scope, wanted)
        return digests

    def apply(self, *, back_up: bool = True) -> Iterator[str]:
        """Make the changes, inside `transaction.exclusive`, and describe them."""
        visible = [change for change in self.plan.changes if not change.own]
        self.originals.forget_missing_folders()
        self.originals.note_folders(transaction.missing_folders(visible))
        self.originals.save(self.plan)
        if not self.plan.changes:
            return
        backup = transaction.back_up(self._integration.name, visible) if back_up else None
        removed = (change.path for change in visible if change.after is None)
        transaction.apply(self.plan.changes, prune=self.originals.folders_above(removed))
        yield from _summary(visible)
        if backup:
            yield f"  backup   {backup}"

    def _hooks(self, scope: Scope, wanted: Registration) -> None:
        def register(text: str) -> str:
            return editors.set_hooks(text, self._integration, wanted.groups, force=self._force)

        def unregister(text: str) -> str:
            return editors.set_hooks(text, self._integration, {})

        file = UserFile(scope.hooks_file, self.plan)
        if self._force and wanted.groups and not _is_json(file):
            file.replace(register(""), unregister, self.originals)
            return
        file.edit(register, unregister, self.originals)
        after = register(file.text)
        for entry in editors.customized_hooks(after, self._integration, wanted.groups):
            self.plan.notes.append(
                f"Kept the {entry.key} hook as you have changed it. --force replaces it."
            )
        for entry in editors.moved_hooks(file.text, after, self._integration):
            self.plan.notes.append(
                f"The {entry.event} hook `{redact(entry.label)}` has moved up in {file.path}. "
                "Codex skips it until you approve it again with /hooks."
            )

    def _server(self, scope: Scope, wanted: Registration, record: Record) -> None:
        integration, written = self._integration, record.get("server")
        file = UserFile(scope.config_file, self.plan)
        with file.parsing():
            current = editors.find_server(file.text, integration)
        taken = current is not None and not editors.is_our_server(current, integration, written)
        if wanted.server and taken and not self._force:
            raise HooklineError(
                f"{file.path} has another MCP server named {integration.name}; "
                "rename it, or replace it with --force."
            )

        def unregister(text: str) -> str:
            for table in (written, wanted.server):
                text = editors.set_server(text, integration, None, table)
            return text

        file.edit(
            lambda text: editors.set_server(text, integration, wanted.server, written),
            unregister,
            self.originals,
        )

    def _guidance(self, scope: Scope, wanted: Registration) -> None:
        name = self._integration.name
        if wanted.guidance is None and not _has_marker(scope.guidance_file, name):
            return
        UserFile(scope.guidance_file, self.plan).edit(
            lambda text: editors.set_guidance(text, name, wanted.guidance),
            lambda text: editors.set_guidance(text, name, None),
            self.originals,
        )

    def _drop_plugin(self, plugin_id: str, home: Scope) -> None:
        def unregister(text: str) -> str:
            return plugin.unregister(text, plugin_id)

        UserFile(home.config_file, self.plan).edit(unregister, unregister, self.originals)
        self.plan.put(plugin.cache_of(plugin_id, home), None)


def _is_json(file: UserFile) -> bool:
    try:
        json.loads(file.text or "{}")
    except (ValueError, HooklineError):
        return False
    return True


def _has_marker(path: Path, name: str) -> bool:
    content = path.read_bytes() if path.is_file() else b""
    return any(marker.encode() in content for marker in editors.guidance_markers(name))


def _summary(changes: list[Change]) -> Iterator[str]:
    """A line for each file, but only one for the many skills or agents in a folder."""
    groups: dict[tuple[str, Path], list[str]] = {}
    for change in changes:
        verb = "removed" if change.after is None else "updated" if change.before else "created"
        many = change.path.parent.name in ("skills", "agents")
        place = change.path.parent if many else change.path
        groups.setdefault((verb, place), []).append(change.path.name)
    for (verb, place), names in groups.items():
        if len(names) > 1:
            yield f"  {verb}  {len(names)} entries in {place}"
        else:
            yield f"  {verb}  {place if place.name == names[0] else place / names[0]}"


def _place_assets(
    plan: Plan, folder: Path, wanted: Mapping[str, Node], written: Mapping[str, str], *, force: bool
) -> dict[str, str]:
    """Make our files under `folder` those of `wanted`, and return their digests for the receipt.

    Both mappings are keyed by relative path; `written` has the digests of the last install.
    """
    digests = {name: digest(node) for name, node in wanted.items()}
    for name in {**written, **wanted}:
        path = folder / name
        found = digest(plan.read(path))
        if found in ("", written.get(name), digests.get(name)) or (force and name in wanted):
            plan.put(path, wanted.get(name))
        elif name not in written:
            raise HooklineError(
                f"{path} exists and is not ours; move it, or replace it with --force."
            )
        elif name in wanted:
            plan.notes.append(f"Kept {path}, which you have changed. --force replaces it.")
            digests[name] = written[name]
        else:
            plan.notes.append(f"Left {path}, which you have changed.")
    return digests
