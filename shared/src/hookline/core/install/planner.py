"""Planning the changes that bring a scope's files in line with a registration."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from ..errors import HooklineError
from ..integration import Integration
from ..terminal import short_path
from ..text import plural
from . import approvals, editors, guidance, layers, plugin, transaction
from .plan import Change, Node, Plan, digest
from .registration import Registration
from .scope import Scope
from .user_files import Originals, UserFile

Record = Mapping[str, Any]

_COUNTED = {"skills": "skill", "agents": "agent"}


class Planner:
    """Install and uninstall differ only in the registration that they ask for."""

    def __init__(self, integration: Integration, *, force: bool = False) -> None:
        self._integration = integration
        self._force = force
        self.plan = Plan()
        self.originals = Originals()

    def register(self, scope: Scope, wanted: Registration, record: Record) -> dict[str, str]:
        """`record` is the receipt's entry for the scope. Returns the digests of our files."""
        home = Scope(Path(record["codex_home"])) if "codex_home" in record else Scope.home()
        # A hook must never stand without its server, so hooks come last and go first.
        if not wanted.groups:
            self._hooks(scope, home, wanted)
        if record.get("plugin") and record["plugin"] != wanted.plugin:
            self._drop_plugin(record["plugin"], home)
        self._server(scope, wanted, record)
        name = self._integration.name
        guidance.set_block(scope, name, wanted.guidance, self.plan, self.originals)
        written = record.get("assets", {})
        digests = _place_assets(
            self.plan, scope.codex_dir, wanted.assets, written, force=self._force
        )
        if wanted.groups:
            self._hooks(scope, home, wanted)
        return digests

    def apply(self, folder: Path, *, back_up: bool = True) -> Iterator[str]:
        """Make the changes, inside `transaction.exclusive`. Name them as seen from `folder`."""
        visible = [change for change in self.plan.changes if not change.own]
        self.originals.forget_missing_folders()
        self.originals.note_folders(transaction.missing_folders(visible))
        self.originals.save(self.plan)
        if not self.plan.changes:
            return
        backup = transaction.back_up(self._integration.name, visible) if back_up else None
        removed = [change.path for change in visible if change.after is None]
        transaction.apply(self.plan.changes, prune=self.originals.folders_above(removed))
        yield from _summary(visible, folder)
        if backup and (removed or self._force):  # What we only added, `uninstall` takes back.
            yield f"  backup   {short_path(backup.parent)}"

    def _hooks(self, scope: Scope, home: Scope, wanted: Registration) -> None:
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
        moved = editors.moved_hooks(file.text, after, self._integration)
        removed = editors.removed_hooks(file.text, after, self._integration)
        if moved or removed:
            self._move_approvals(file.path, home, dict.fromkeys(sorted(removed)) | moved)
        if moved and scope.repo:
            self.plan.notes.append(
                f"A hook that shared a group with ours has moved up in {file.path}. "
                "Your teammates must approve it again in /hooks."
            )

    def _move_approvals(self, hooks_file: Path, home: Scope, moves: dict[str, str | None]) -> None:
        for path in (home.config_file, *layers.profile_files(home.codex_dir)):
            try:
                config = UserFile(path, self.plan)
                with config.parsing():
                    text = approvals.move(config.text, hooks_file, moves)
                config.remove(text, self.originals)
            except HooklineError as error:  # The hooks can go all the same.
                self.plan.notes.append(f"Left the hooks' approvals as they are: {error}")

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

    def _drop_plugin(self, plugin_id: str, home: Scope) -> None:
        config = UserFile(home.config_file, self.plan)
        with config.parsing():
            config.remove(plugin.unregister(config.text, plugin_id), self.originals)
        self.plan.put(plugin.cache_of(plugin_id, home), None)


def _is_json(file: UserFile) -> bool:
    try:
        json.loads(file.text or "{}")
    except (ValueError, HooklineError):
        return False
    return True


def _summary(changes: list[Change], folder: Path) -> Iterator[str]:
    """A line for what was written and one for what was removed. Skills and agents are counted."""
    written = [change.path for change in changes if change.after is not None]
    removed = [change.path for change in changes if change.after is None]
    is_new = any(change.before is None for change in changes)
    for verb, paths in (("wrote" if is_new else "updated", written), ("removed", removed)):
        counts = Counter(path.parent.name for path in paths if path.parent.name in _COUNTED)
        names = [_name_in(folder, path) for path in paths if path.parent.name not in _COUNTED]
        names += [plural(count, _COUNTED[kind]) for kind, count in counts.items()]
        if names:
            yield f"  {verb:9}{', '.join(names)}"


def _name_in(folder: Path, path: Path) -> str:
    for parent in (folder, folder.resolve()):
        if path.is_relative_to(parent):
            return str(path.relative_to(parent))
    return short_path(path)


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
