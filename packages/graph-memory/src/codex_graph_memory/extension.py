"""graph-memory's part in `install`, `uninstall`, `status` and `doctor`."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from . import backends, guidance
from ._hookline.core import dirs, jobs, processes
from ._hookline.core.errors import HooklineError
from ._hookline.core.extension import Check, Extension, Layout, Removal, Request, Sample
from ._hookline.core.integration import Integration
from ._hookline.core.project import Project, find_project
from ._hookline.core.receipt import Receipt
from .backends.embedded import marks_of, too_large
from .backends.ix import commands as ix_commands
from .backends.ix.client import Ix
from .freshness import auto_index_limit
from .index import Index, NotIndexed, find_root
from .languages import describe_missing_grammars
from .settings import SETTINGS

_IX_SERVER_STAYS = "Ix's own MCP server is left as it is; `codex mcp remove ix-memory` removes it."


class GraphExtension(Extension):
    remembered = ("backend", "ix_path")
    _leaves_ix = False

    @property
    def conflicts(self) -> Sequence[str]:  # type: ignore[override]
        project = find_project()
        # With Ix as the backend, its MCP server is wanted, and only its plugin conflicts.
        found = ["ix-memory@" if backends.chosen(project) == "ix" else "ix-memory"]
        folders = (dirs.codex_home(), os.path.join(project.root, ".codex"))
        # Its hooks have everyday names, so they count only beside its version file.
        if any(Path(folder, "ix-plugin-version.json").exists() for folder in folders):
            found += ["hooks/pre_tool_use.py", "hooks/session_start.py"]
        return found

    def install_options(self) -> list[click.Option]:
        choice = click.Choice(["embedded", "ix"])
        help = "The graph that answers: the built-in one, or Ix.  [default: embedded]"
        return [click.Option(["--backend"], type=choice, help=help)]

    def before_install(self, request: Request) -> None:
        options = request.options
        earlier = Receipt(self.integration.name).record(request.scope).get("options", {})
        self._leaves_ix = earlier.get("backend") == "ix" and not _is_ix(request)
        if not _is_ix(request):
            return
        if request.transport == "mcp":
            raise HooklineError("Ix's server cannot answer hooks: add --transport command.")
        program = processes.which("ix") or processes.which(options["ix_path"] or "ix")
        options["ix_path"] = program and os.path.abspath(program)

    def customize_layout(self, request: Request, layout: Layout) -> None:
        if _is_ix(request):
            layout.server = None
        if layout.guidance:
            backend = request.options.get("backend") or "embedded"
            layout.guidance = guidance.text(backend, has_tools="mcp" in request.parts)

    def after_install(self, request: Request) -> Iterator[str]:
        settings = SETTINGS.load()
        if settings.text("backend") not in ("auto", request.options["backend"] or "embedded"):
            source = settings.sources["backend"]
            yield f"The backend stays {settings.text('backend')} while {source} says so."
        if self._leaves_ix:
            yield _IX_SERVER_STAYS
        if not _is_ix(request):
            yield from filter(None, [describe_missing_grammars()])
            return
        ix = Ix(request.options["ix_path"], str(request.scope.repo or Path.home()))
        if "mcp" in request.parts:
            timeout = settings.number("ix_install_seconds")
            yield from ix_commands.register_server(ix, timeout, request.force)
        elif not request.options["ix_path"]:
            yield "`ix` was not found. The hooks are silent until it is installed."

    def before_uninstall(self, removal: Removal) -> None:
        records = map(Receipt(self.integration.name).record, removal.scopes)
        self._leaves_ix = any(r.get("options", {}).get("backend") == "ix" for r in records)

    def after_uninstall(self, removal: Removal) -> Iterator[str]:
        if self._leaves_ix:
            yield _IX_SERVER_STAYS

    def status(self, project: Project) -> dict[str, object]:
        if backends.chosen(project) == "ix":
            return {"backend": "ix", "ix": ix_commands.fault(project) or "answers"}
        index = Index(find_root("."))
        try:
            found = index.status()
        except NotIndexed:
            return {"backend": "embedded", "index": {"state": _why_no_index(index)}}
        state = "behind; the next query or turn updates it" if found["stale"] else "up to date"
        shown = ("root", "files", "symbols", "edges", "languages", "with_errors", "skipped")
        return {"backend": "embedded", "index": {"state": state} | {k: found[k] for k in shown}}

    def checks(self, project: Project) -> Iterator[Check]:
        if backends.chosen(project) == "ix":
            title = "Ix as the backend (the samples below use the embedded engine)"
            yield Check(title, fix=ix_commands.fault(project) or "", pending=True)
        else:
            fix = describe_missing_grammars()
            yield Check("A grammar for each language", fix, pending=True, told_at_install=True)

    def samples(self, project: Path, env: dict[str, str]) -> list[Sample]:
        return _doctor_samples(self.integration, project, env)


def _is_ix(request: Request) -> bool:
    return request.options.get("backend") == "ix"


def _why_no_index(index: Index) -> str:
    if index.exists():
        return "unfinished; `graph-memory index` completes it"
    limit = auto_index_limit(index.root)
    if limit is None:
        return "none; run `graph-memory index` in a project's folder"
    if marks_of(index.root).has(too_large(limit)):
        return f"none, since there are over {limit:,} source files; run `graph-memory index`"
    return "none yet; the first session or query builds it"


# The scratch project in which `doctor` shows the hooks at work.
_USER = "from prices import add_tax\n\n\ndef {}(net):\n    return add_tax(net)\n"
_FILES = {
    "prices.py": "def add_tax(net):\n    return net * 1.2\n\n\ndef discount():\n    return 5\n",
    "cart.py": _USER.format("total"),
    "invoice.py": _USER.format("amount_due"),
    "refund.py": _USER.format("repay"),
    "test_prices.py": _USER.format("test_tax"),
    "shipping.py": "def postage():\n    return 4\n",
    "order.py": "import shipping\n\n\ndef place():\n    return shipping.postage()\n",
}
_EDIT = "*** Update File: prices.py\n@@\n-    return net * 1.2\n+    return net * 1.25"
_RENAME = "*** Update File: shipping.py\n@@\n-def postage():\n+def fee():"


def _doctor_samples(integration: Integration, project: Path, env: dict[str, str]) -> list[Sample]:
    for name, text in _FILES.items():
        (project / name).write_text(text, encoding="utf-8")
    command = [*jobs.command_line(integration), "index", str(project)]
    processes.run(command, cwd=project, env=env, timeout=60)
    renamed = _FILES["shipping.py"].replace("postage", "fee")
    (project / "shipping.py").write_text(renamed, encoding="utf-8")
    # The events that start a refresh come first, so that it ends before the scratch folder does.
    return [
        Sample("PostToolUse", "a patch has renamed postage", _patch(_RENAME), "order.py:5"),
        Sample("SessionStart", "a session starts"),
        Sample("Stop", "a turn ends"),
        Sample("UserPromptSubmit", "the first prompt", expect="Hotspots"),
        Sample("PreToolUse", "rg add_tax | head", _shell("rg add_tax | head"), "prices.py:1"),
        Sample("PreToolUse", "head -2 prices.py", _shell("head -2 prices.py"), "Outline"),
        Sample("PreToolUse", "a patch changes add_tax", _patch(_EDIT), "test_prices.py"),
    ]


def _shell(command: str) -> dict[str, object]:
    return {"tool_name": "Bash", "tool_input": {"command": command}}


def _patch(body: str) -> dict[str, object]:
    text = f"*** Begin Patch\n{body}\n*** End Patch"
    return {"tool_name": "apply_patch", "tool_input": {"command": text}}
