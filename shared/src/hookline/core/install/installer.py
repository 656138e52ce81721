"""`install`: settle the choices, plan, swap everything in, then run the outside commands."""

import dataclasses
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .. import entries, files
from ..dispatch import STRICT
from ..errors import HooklineError
from ..integration import Integration
from ..receipt import Receipt
from ..terminal import short_path
from . import approvals, closing, editors, guidance, launcher, plugin, transaction
from .plan import File, Plan, digest
from .planner import Planner
from .plugin import Plugin
from .programs import BLOCKS_ON_FAILURE, WAITS_FOR_SERVER, Codex, dotted, find_programs
from .registration import Request, default_layout, registration_for
from .scope import Scope
from .source import find_source
from .user_files import Originals, UserFile

if TYPE_CHECKING:
    from ..extension import Extension

_DEFAULTS = {"transport": "auto", "mode": "copy", "strict": False, "portable": False}


def install(extension: "Extension", request: Request) -> Iterator[str]:
    """Install or upgrade one scope. Nothing happens until the lines are read."""
    run = _Install(extension, request)
    # Planned twice, so that a file that we cannot use stops us before even a lock is written.
    preview = run.prepare().plan
    if request.dry_run:
        yield from list(preview.diff()) or ["Nothing would change."]
        yield from preview.notes
    else:
        yield from run.apply()


class _Install:
    """Making one settles what is wanted. Only `apply` writes."""

    def __init__(self, extension: "Extension", request: Request) -> None:
        self.integration = integration = extension.integration
        self.extension = extension
        self.scope = request.scope
        self.scope.check_folder()
        receipt = Receipt(integration.name)
        known = receipt.stored.get("programs", {})
        self.programs = find_programs(integration, known, extension.codex_program())
        self.codex = Codex(self.programs)
        self.codex_version = self.codex.supported_version()
        self.earlier_version = receipt.stored.get("version")
        self.source = find_source(integration)
        record = receipt.record(self.scope)
        self.request = _with_defaults(integration, request, record, extension.remembered)
        extension.before_install(self.request)
        self.layout = default_layout(integration, self.request)
        extension.customize_layout(self.request, self.layout)
        # Another transport is another entry, so a newer Codex alone must not bring one about.
        turns_portable = request.portable and not record.get("portable")
        is_chosen_anew = request.transport is not None or turns_portable
        kept = [] if is_chosen_anew else registered_hooks(integration, self.scope)
        self.wanted = registration_for(
            integration,
            self.request,
            self.layout,
            codex_waits=self.codex_version is not None and self.codex_version >= WAITS_FOR_SERVER,
            transports={entry.key: entry.handler["type"] for entry in kept},
        )

    def prepare(self) -> Planner:
        receipt = Receipt(self.integration.name)
        record = receipt.record(self.scope)
        if _committed_choices(self.integration, self.scope):
            # A teammate wrote the files under our names. One that differs counts as changed.
            shipped = {name: digest(node) for name, node in self.wanted.assets.items()}
            record = {**record, "assets": shipped | record.get("assets", {})}
        planner = Planner(self.integration, force=self.request.force)
        script = File(launcher.script(self.integration, self.programs.values()))
        planner.plan.put(launcher.path(self.integration), script, mode=0o700, own=True)
        digests = planner.register(self.scope, self.wanted, record)
        receipt.records[self.scope.key] = {
            **record,
            **_as_record(self.request, self.extension.remembered),
            "events": list(self.wanted.groups),
            "omitted": [key for key in self.integration.hooks if key not in self.wanted.groups],
            "server": self.wanted.server,
            "plugin": self.wanted.plugin,
            "assets": digests,
        }
        planner.plan.put_state(
            Path(receipt.path), self._updated_receipt(receipt.stored, planner.plan)
        )
        return planner

    def apply(self) -> Iterator[str]:
        with transaction.exclusive():
            planner = self.prepare()
            earlier = registered_hooks(self.integration, self.scope)
            changed_files = list(planner.apply(self.scope.folder))
        hooks = registered_hooks(self.integration, self.scope)
        new = [entry.key for entry in hooks if entry not in earlier]
        yield from self._heading(is_changed=bool(changed_files) or not self.earlier_version)
        yield from changed_files
        if earlier and new:
            yield f"  hooks    {', '.join(new)} (new)"
        if self.wanted.plugin:
            yield from self._add_plugin(planner.plan)
        last = list(self._remarks())
        for line in self.extension.after_install(self.request):
            if line.startswith(closing.NEXT):
                last.append(line)
            else:
                yield line
        yield from planner.plan.notes
        if new or _any_unreviewed(self.scope, hooks):
            last.append(closing.APPROVE)
        yield from closing.say(last)

    def _heading(self, *, is_changed: bool) -> Iterator[str]:
        version, place = self.integration.version, short_path(self.scope.folder)
        if self.earlier_version in (None, version):
            state = "is installed" if is_changed else "is up to date"
            yield f"{self.integration.name} {version} {state} in {place}"
        else:
            yield f"{self.integration.name} {version} replaces {self.earlier_version} in {place}"
            yield f"  read     the upgrade steps in {self.source.changelog}"

    def _updated_receipt(self, stored: dict[str, Any], plan: Plan) -> dict[str, Any]:
        """The date moves only when something else does, so that a second run changes no byte."""
        same_version = stored.get("version") == self.integration.version
        stamp = {
            "version": self.integration.version,
            "commit": self.source.commit or (stored.get("commit") if same_version else None),
            "programs": self.programs,
            "launches": launcher.required_files(self.integration),
            "shares": list(self.integration.shares),
        }
        if plan.changes or not stamp.items() <= stored.items():
            stamp["installed_at"] = files.timestamp()
        return {"format": 1, **stored, **stamp}

    def _add_plugin(self, plan: Plan) -> Iterator[str]:
        ours = Plugin(self.integration, self.scope)
        if not self.codex.path:
            yield "Run this install again once Codex is there, to add the plugin to it."
            return
        yield from self.extension.before_plugin(self.request)
        if not ours.is_registered() or any(c.path == ours.folder for c in plan.changes):
            Scope.home().codex_dir.mkdir(parents=True, exist_ok=True)
            before = UserFile(Scope.home().config_file)
            yield from ours.register(self.codex)
            _note_plugin_original(before, ours.id)
        names = ", ".join(f"${self.integration.name}:{skill}" for skill in self.layout.skills)
        yield f"Skills: {names}"

    def _remarks(self) -> Iterator[str]:
        """What the user should know of this Codex and this scope."""
        request, version, repo = self.request, self.codex_version, self.scope.repo
        if not self.codex.path:
            yield "Codex was not found. The files are ready for when you install it."
        if version and version < BLOCKS_ON_FAILURE and request.strict:
            since = dotted(BLOCKS_ON_FAILURE)
            yield f"This Codex lets a call run when a hook crashes or times out; {since} blocks it."
        if version and version < WAITS_FOR_SERVER and request.transport == "mcp":
            since = dotted(WAITS_FOR_SERVER)
            yield f"This Codex skips a hook while its server is starting; {since} waits for it."
        if self.wanted.guidance:
            yield from guidance.limits(self.scope)
        if repo is None:
            return
        yield "Codex reads a project's .codex folder only once you have trusted the project."
        if request.portable:
            yield from guidance.may_hide_for_teammates(repo)
        else:
            yield "These files hold this machine's paths. To commit them, add --portable."
        if Receipt(self.integration.name).record(Scope.home()):
            name = self.integration.name
            yield f"{name} is in your Codex home too, so this project loads it twice."


def _any_unreviewed(scope: Scope, hooks: Sequence[entries.Entry]) -> bool:
    try:
        return approvals.any_unreviewed(
            UserFile(Scope.home().config_file).text, scope.hooks_file, hooks
        )
    except (ValueError, RecursionError, HooklineError):
        return False  # Codex itself names a config that it cannot read.


def _note_plugin_original(before: UserFile, plugin_id: str) -> None:
    """Codex has edited config.toml for us, and uninstall must undo that exactly too."""
    with transaction.exclusive(), before.parsing():
        if plugin.unregister(before.text, plugin_id) != before.text:
            return
        plan, originals = Plan(), Originals()
        before.note_original(plugin.unregister(UserFile(before.path).text, plugin_id), originals)
        originals.note_folders(list(plugin.cache_of(plugin_id, Scope.home()).parents)[:2])
        originals.save(plan)
        transaction.apply(plan.changes)


def _with_defaults(
    integration: Integration, request: Request, record: Mapping[str, Any], remembered: Sequence[str]
) -> Request:
    """Fill in what a request leaves open, from the scope's last install and the defaults."""
    # Committed files beat the receipt: a teammate may have changed them since our last install.
    committed = _committed_choices(integration, request.scope)
    earlier = {**_DEFAULTS, "strict": _is_strict(integration, request.scope), **record, **committed}
    filled = {name: earlier[name] for name in _DEFAULTS if getattr(request, name) is None}
    options = dict(request.options)
    for name in remembered:
        if options.get(name) is None:
            options[name] = record.get("options", {}).get(name)
    request = dataclasses.replace(request, **filled, options=options)
    if request.portable and request.mode == "symlink":
        raise HooklineError("Links hold this machine's paths; use --mode copy with --portable.")
    installed = {*record.get("parts", ()), *committed.get("parts", ())}
    request.parts = _parts(integration, request, installed)
    return request


def _as_record(request: Request, remembered: Sequence[str]) -> dict[str, Any]:
    return {
        "codex_dir": str(request.scope.codex_dir),
        "repo": request.scope.repo and str(request.scope.repo),
        "codex_home": str(Scope.home().codex_dir),
        "parts": sorted(request.parts),
        "transport": request.transport,
        "mode": request.mode,
        "strict": request.strict,
        "portable": request.portable,
        "options": {name: request.options.get(name) for name in remembered},
    }


def _committed_choices(integration: Integration, scope: Scope) -> dict[str, Any]:
    """What a teammate's portable install chose. We have its files, but not its receipt."""
    hooks = registered_hooks(integration, scope)
    try:
        server = editors.find_server(UserFile(scope.config_file).text, integration)
    except (ValueError, RecursionError, HooklineError):
        return {}  # Planning reports the file, or replaces it.
    registered = [str(server), *(entry.label for entry in hooks)]
    if not any(map(entries.is_portable, registered)):
        return {}
    strict = _is_strict(integration, scope)
    found: dict[str, Any] = {"portable": True, "mode": "copy", "strict": strict}
    if any(entry.handler["type"] == "mcp_tool" for entry in hooks):
        found["transport"] = "mcp"
    if Plugin(integration, scope).folder.is_dir():
        found["parts"] = ["plugin"]
    return found


def registered_hooks(integration: Integration, scope: Scope) -> list[entries.Entry]:
    """Our entries in a scope's hooks.json."""
    try:
        return entries.ours(UserFile(scope.hooks_file).text, integration)
    except (ValueError, RecursionError, HooklineError):
        return []  # Planning reports the file, or replaces it.


def _is_strict(integration: Integration, scope: Scope) -> bool:
    return any(STRICT in entry.flags for entry in registered_hooks(integration, scope))


def _parts(integration: Integration, request: Request, installed: set[str]) -> frozenset[str]:
    parts = installed | set(request.parts or integration.default_parts)
    if "skills" in request.parts and "plugin" not in request.parts:
        parts.discard("plugin")
    if "plugin" in parts:
        parts.add("skills")
    if request.transport == "mcp":
        parts.add("mcp")
    return frozenset(parts)
