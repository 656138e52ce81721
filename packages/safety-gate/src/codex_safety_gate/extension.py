"""What safety-gate adds to `install`, `uninstall`, `status` and `doctor`."""

import copy
import os
from collections.abc import Iterable
from pathlib import Path

import click

from ._hookline.core import processes
from ._hookline.core.extension import (
    Check,
    Extension,
    Layout,
    Removal,
    Request,
    Sample,
    Scope,
    hook_flags,
)
from ._hookline.core.project import Project
from ._hookline.core.receipt import Receipt
from .checkpoints import aside, store
from .commands.caller import refuse_agents
from .guard import commit_gate
from .guard.denials import read_log
from .knowledge import handoff
from .knowledge.base import KINDS, KnowledgeBase
from .rules import layers

_GATE_GUIDANCE = f"""
End every command that has `git commit` or `git push` with one shell comment, outside any quotes:
`{commit_gate.FORMAT}`. Give the number of the branch's pull request, or `none`.
If that pull request is merged, start a new branch.
"""
# What gh finds its login by. Codex passes a server only the variables that it names.
_GH_VARIABLES = [
    *("GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GH_HOST", "GH_CONFIG_DIR"),
    *("DBUS_SESSION_BUS_ADDRESS", "HTTPS_PROXY"),
]


def commit_gate_option(default: bool | None) -> click.Option:
    help = "Require the #!axme marker on commits and pushes, and check it with gh."
    return click.Option(["--commit-gate/--no-commit-gate"], default=default, help=help)


class GateExtension(Extension):
    conflicts = ("axme-code", "axme")

    def install_options(self) -> list[click.Option]:
        return [commit_gate_option(default=None)]

    def before_install(self, request: Request) -> None:
        # An agent may put the gate in place, but not install it again with other choices.
        if not request.dry_run and Receipt(self.integration.name).records:
            refuse_agents()
        # The registration holds this choice, so that it reaches teammates with the file.
        if request.options.get("commit_gate") is None:
            request.options["commit_gate"] = self._has_commit_gate(request.scope)

    def customize_layout(self, request: Request, layout: Layout) -> None:
        if layout.guidance and layout.server is None:  # Its last paragraph is about a tool.
            layout.guidance = layout.guidance.rpartition("\n\n")[0] + "\n"
        if not request.options.get("commit_gate"):
            return
        layout.hooks = [copy.copy(hook) for hook in layout.hooks]
        for hook in layout.hooks:
            if hook.guard:
                hook.flags = [*hook.flags, commit_gate.FLAG]
        if layout.server and request.transport == "mcp":  # The server then runs gh.
            layout.server["env_vars"] += _GH_VARIABLES
        layout.guidance = layout.guidance and layout.guidance + _GATE_GUIDANCE

    def after_install(self, request: Request) -> Iterable[str]:
        if request.options.get("commit_gate"):
            yield "The commit gate is on; --no-commit-gate turns it off."
            if not processes.which("gh"):
                yield "It checks nothing without GitHub's `gh`: install that and run this again."

    def status(self, project: Project) -> dict[str, object]:
        base, last = KnowledgeBase(project.root), handoff.current(project)
        kinds = [entry.kind for entry in base.entries() if entry.is_open]
        scopes = [Scope.home(), Scope.of_project(project)]
        rules = layers.load(project)
        paths = [layers.user_file(), layers.project_file(project.root)]
        return {
            "rules": {
                "files": [path for path in paths if Path(path).is_file()],
                "project_trusted": rules.is_trusted,
                "switched_off": [entry.value for entry in rules.entries["disabled_rules"]],
                "problems": rules.problems,
            },
            "checkpoints": {
                "on": store.Limits().is_on,
                "megabytes": round(os.path.getsize(store.path()) / 1e6, 1) if store.exists() else 0,
                "set_aside": len(aside.entries()),
            },
            "denials": len(read_log()),
            "knowledge": {**{kind: kinds.count(kind) for kind in KINDS}, "left_out": base.problems},
            "last_handoff": last[0]["time"] if last else None,
            "commit_gate": any(map(self._has_commit_gate, scopes)),
        }

    def _has_commit_gate(self, scope: Scope) -> bool:
        return commit_gate.FLAG in hook_flags(self.integration, scope)

    def before_pause(self) -> None:
        refuse_agents()

    def before_uninstall(self, removal: Removal) -> None:
        refuse_agents()
        if removal.purge and removal.interactive and (count := len(aside.entries())):
            question = (
                f"`safety-gate aside` lists work that exists nowhere else ({count}). Delete it?"
            )
            click.confirm(question, abort=True)

    def checks(self, project: Project) -> Iterable[Check]:
        problems = layers.load(project).problems
        yield Check("The rules files can be used", fix=" ".join(problems))

    def samples(self, project: Path, env: dict[str, str]) -> list[Sample]:
        return [
            _shell_sample("git status"),
            _shell_sample("cat .env", denied_by="secret-read"),
            _shell_sample("git push --force origin feature", denied_by="force-push"),
        ]


def _shell_sample(command: str, denied_by: str = "") -> Sample:
    title = f"`{command}` is {'denied' if denied_by else 'let through'}"
    fields = {"tool_name": "Bash", "tool_input": {"command": command}}
    return Sample("PreToolUse", title, fields, expect=denied_by and f"rule {denied_by}")
