"""`install`: plan, check, swap everything in, then run what lies outside our files."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .. import entries, files
from ..extension import Request, extension_of
from ..integration import Integration
from . import choices, launcher, nodes, origin, plugin, transaction
from .codex import MODERN, Codex
from .nodes import File
from .originals import Originals
from .plan import Plan
from .planner import Planner
from .receipt import Receipt
from .registration import default_layout, registration_for
from .scope import Scope
from .user_files import UserFile


def install(integration: Integration, request: Request) -> Iterator[str]:
    """Install or upgrade one scope. Nothing happens until the lines are read."""
    run = _Install(integration, request)
    preview = run.plan().plan  # A file that we cannot use stops us before even a lock is written.
    if request.dry_run:
        yield from list(preview.diff()) or ["Nothing would change."]
        yield from preview.notes
    else:
        yield from run.carry_out()


class _Install:
    def __init__(self, integration: Integration, request: Request) -> None:
        self.integration = integration
        self.extension = extension_of(integration)
        self.scope = request.scope
        self.scope.check_folder()
        receipt = Receipt(integration.name)
        record = receipt.record(self.scope)
        self.request = choices.complete(integration, request, record, self.extension.remembered)
        self.extension.before_install(self.request)
        known = receipt.stored.get("programs", {})
        self.programs = origin.programs(integration, known, self.extension.codex_program())
        self.commit = origin.commit(integration)
        self.codex = Codex(self.programs)
        self.codex_version = self.codex.version()
        self.modern = self.codex_version >= MODERN if self.codex_version else record.get("modern")
        self.layout = default_layout(integration, self.request)
        self.extension.shape(self.request, self.layout)
        # Another transport is another entry, so a newer Codex alone must not bring one about.
        chosen_anew = request.transport is not None or (
            request.portable and not record.get("portable")
        )
        transports = {} if chosen_anew else {e.key: e.handler["type"] for e in self._registered()}
        self.wanted = registration_for(
            integration,
            self.request,
            self.layout,
            modern_codex=bool(self.modern),
            transports=transports,
        )

    def plan(self) -> Planner:
        receipt = Receipt(self.integration.name)
        record = receipt.record(self.scope)
        if choices.committed_choices(self.integration, self.scope):
            # A teammate wrote the files under our names. One that differs counts as changed.
            shipped = {name: nodes.digest(node) for name, node in self.wanted.assets.items()}
            record = {**record, "assets": shipped | record.get("assets", {})}
        planner = Planner(self.integration, force=self.request.force)
        script = File(launcher.script(self.integration, self.programs.values()))
        planner.plan.put(launcher.path(self.integration), script, mode=0o700, own=True)
        digests = planner.register(self.scope, self.wanted, record)
        receipt.records[self.scope.key] = {
            **record,
            **choices.as_record(self.request, self.extension.remembered),
            "modern": bool(self.modern),
            "events": list(self.wanted.groups),
            "omitted": [key for key in self.integration.hooks if key not in self.wanted.groups],
            "server": self.wanted.server,
            "plugin": self.wanted.plugin,
            "assets": digests,
        }
        planner.plan.put_state(Path(receipt.path), self._stamped(receipt.stored, planner.plan))
        return planner

    def carry_out(self) -> Iterator[str]:
        with transaction.exclusive():
            planner = self.plan()
            approved = self._registered()
            lines = list(planner.carry_out())
        state = "is installed" if planner.plan.changes else "is up to date"
        name, version = self.integration.name, self.integration.version
        yield f"{name} {version} {state} in {self.scope.codex_dir}"
        yield from lines
        if self.wanted.plugin:
            yield from self._add_plugin(planner.plan)
        yield from self.extension.after_install(self.request)
        yield from planner.plan.notes
        yield from self._advice(approved)

    def _stamped(self, stored: dict[str, Any], plan: Plan) -> dict[str, Any]:
        """The date moves only when something else does, so that a second run changes no byte."""
        same_version = stored.get("version") == self.integration.version
        stamp = {
            "version": self.integration.version,
            "commit": self.commit or (stored.get("commit") if same_version else None),
            "programs": self.programs,
            "launches": launcher.needs(self.integration),
            "shares": list(self.integration.shares),
        }
        if plan.changes or not stamp.items() <= stored.items():
            stamp["installed_at"] = files.timestamp()
        return {"format": 1, **stored, **stamp}

    def _registered(self) -> list[entries.Entry]:
        return choices.registered_hooks(self.integration, self.scope)

    def _add_plugin(self, plan: Plan) -> Iterator[str]:
        form = plugin.Plugin(self.integration, self.scope)
        if not self.codex.path:
            yield "Run this install again once Codex is there, to add the plugin to it."
            return
        yield from self.extension.before_plugin(self.request)
        if not form.is_registered() or any(c.path == form.folder for c in plan.changes):
            Scope.home().codex_dir.mkdir(parents=True, exist_ok=True)
            before = UserFile(Scope.home().config_file)
            yield from form.register(self.codex)
            _note_plugin_original(before, form.id)
        names = ", ".join(f"${self.integration.name}:{skill}" for skill in self.layout.skills)
        yield f"Skills: {names}"

    def _advice(self, before: list[entries.Entry]) -> Iterator[str]:
        request = self.request
        if self.codex_version and not self.modern and request.strict:
            yield "This Codex lets a call run when a hook crashes or times out; 0.177 can block it."
        if self.codex_version and not self.modern and request.transport == "mcp":
            yield "This Codex skips a hook while its server is starting; 0.177 waits for it."
        if self.scope.repo:
            yield "Codex reads a project's .codex folder only once you have trusted the project."
        if self.scope.repo and not request.portable:
            yield "These files hold this machine's paths. To commit them, add --portable."
        if self.scope.repo and Receipt(self.integration.name).record(Scope.home()):
            yield (
                "It is installed in your Codex home too, so this project loads it twice. "
                f"`{self.integration.command} status` names the duplicates."
            )
        if not self.codex.path:
            yield "Codex was not found. The files are ready for when you install it."
        new = [entry.key for entry in self._registered() if entry not in before]
        if new and len(new) < len(self.wanted.groups):
            yield (
                f"Next: start Codex and approve {', '.join(new)} with /hooks. "
                "Until then it skips them; the other hooks keep their approval."
            )
        elif new:
            yield "Next: start Codex and approve the hooks with /hooks. Until then it skips them."


def _note_plugin_original(before: UserFile, plugin_id: str) -> None:
    """Codex has edited config.toml for us, and uninstall must undo that exactly too."""
    with transaction.exclusive(), before.explaining():
        if plugin.unregister(before.text, plugin_id) != before.text:
            return
        plan, originals = Plan(), Originals()
        before.note_original(plugin.unregister(UserFile(before.path).text, plugin_id), originals)
        originals.note_folders(list(plugin.cache_of(plugin_id, Scope.home()).parents)[:2])
        originals.save(plan)
        transaction.apply(plan.changes)
