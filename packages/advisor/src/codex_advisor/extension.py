"""What the advisor adds to `install`, `uninstall`, `status` and `doctor`."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import click

from . import config as configuration
from . import usage_log
from ._hookline.core import files, processes
from ._hookline.core.errors import HooklineError
from ._hookline.core.extension import (
    Check,
    Extension,
    Layout,
    Plugin,
    Removal,
    Request,
    Sample,
    Scope,
    run_codex,
)
from ._hookline.core.project import Project
from ._hookline.core.receipt import Receipt
from ._hookline.core.rollout.fields import table
from .config import Choice, Config
from .failures import Code, Failure
from .names import NAME
from .reviewer import checks
from .reviewer.client import Reviewer
from .reviewer.dry_run import dry_run
from .reviewer.provider import UserCodex
from .setup import cleanup, policy, settings

# Codex must never give up on a call before the advisor's own deadline does.
_TOOL_TIMEOUT_SECONDS = configuration.MAX_TIMEOUT_SECONDS + 60


class AdvisorExtension(Extension):
    conflicts = ("@iidamie/codex-advisor", "plugins/local/codex-advisor")

    def codex_program(self) -> str | None:
        return os.environ.get("CODEX_ADVISOR_CODEX_CLI") or None

    def before_install(self, request: Request) -> None:
        if "plugin" in request.parts:
            request.parts |= {"hooks", "mcp"}  # The plugin holds only the skill, which needs both.
            cleanup.marketplace_removals(Plugin(self.integration, request.scope))

    def customize_layout(self, request: Request, layout: Layout) -> None:
        if policy.is_on(request.scope):
            layout.guidance = policy.text(configuration.load())
        if layout.server is not None:
            own = [] if request.portable else settings.provider_variables()
            variables = [*layout.server["env_vars"], *settings.COMMON_VARIABLES, *own]
            layout.server["env_vars"] = list(dict.fromkeys(variables))
            layout.server["tool_timeout_sec"] = _TOOL_TIMEOUT_SECONDS

    def before_plugin(self, request: Request) -> Iterator[str]:
        for arguments in cleanup.marketplace_removals(Plugin(self.integration, request.scope)):
            run_codex(self.integration, "plugin", *arguments)
            yield f"  ran      codex plugin {' '.join(arguments)}"

    def after_install(self, request: Request) -> Iterator[str]:
        if os.path.lexists(configuration.config_path()):
            yield from configuration.problems()
        elif request.interactive:
            yield from settings.wizard(self.integration, request.scope)
        else:
            yield "Next: run `codex-advisor init` to choose the reviewer. Until then it is off."

    def uninstall_options(self) -> list[click.Option]:
        return [
            click.Option(["--remove-config"], is_flag=True, help="Delete advisor.json."),
            click.Option(["--keep-config"], is_flag=True, help="Keep advisor.json, unasked."),
            click.Option(["--keep-package"], is_flag=True, help="Leave the package installed."),
        ]

    def before_uninstall(self, removal: Removal) -> None:
        receipt = Receipt(self.integration.name)
        has_plugin = any(receipt.record(scope).get("plugin") for scope in removal.scopes)
        if has_plugin and not processes.which(self.codex_program() or "codex"):
            raise HooklineError(
                "The advisor is installed as a plugin, and Codex was not found; put it on PATH or"
                " set CODEX_ADVISOR_CODEX_CLI. Nothing was removed."
            )
        removal.options["remove_config"] = _should_remove_config(removal)

    def after_uninstall(self, removal: Removal) -> Iterator[str]:
        path = configuration.config_path()
        if os.path.lexists(path) and removal.options["remove_config"]:
            files.remove(path)
            yield f"  removed  {path}"
        elif os.path.lexists(path):
            yield f"{path} is kept for a later install."
        if not removal.remaining and not removal.options.get("keep_package"):
            yield from cleanup.remove_package(Path(sys.prefix))

    def purge_paths(self) -> list[Path]:
        path = Path(configuration.config_path())
        return [path] if os.environ.get("CODEX_ADVISOR_CONFIG") else [path.parent]

    def status(self, project: Project) -> dict[str, object]:
        rows: dict[str, object] = {"config": configuration.config_path()}
        problems = configuration.problems()
        try:
            config = configuration.load()
            rows["backend"] = ", then ".join(map(str, config.reviewers)) or "no reviewer is set"
            rows["checkpoints"] = config.checkpoints
            rows["policy"] = "on" if policy.is_on(Scope.home()) else "off"
        except HooklineError as error:
            problems = list(dict.fromkeys([*problems, str(error)]))
        for last in usage_log.entries()[-1:]:
            rows["last_attempt"] = f"{last.get('time')} {last.get('model')}: {last.get('outcome')}"
        return {**rows, "problems": problems} if problems else rows

    def samples(self, project: Path, env: dict[str, str]) -> list[Sample]:
        settings, rollout = project / "advisor.json", project / "rollout.jsonl"
        files.write_json(str(settings), {"modelKey": "sample", "checkpoints": "all"})
        rollout.touch()
        env["CODEX_ADVISOR_CONFIG"] = str(settings)
        edit = {
            "transcript_path": str(rollout),
            "tool_name": "apply_patch",
            "tool_input": {"command": "*** Begin Patch\n*** Add File: a.txt\n+hi\n*** End Patch"},
        }
        title = "With checkpoints on, the first edit waits for a review"
        return [Sample("PreToolUse", title, edit, expect="Advisor checkpoint")]

    def checks(self, project: Project) -> Iterable[Check]:
        try:
            config = configuration.load()
        except Failure as failure:
            yield Check("advisor.json can be read", fix=str(failure))
            return
        yield Check("advisor.json can be read", fix=" ".join(configuration.problems()))
        if not config.reviewers:
            fix = "Run `codex-advisor init`."
            yield Check("No reviewer is chosen", fix=fix, pending=True, told_at_install=True)
        for choice in config.reviewers:
            yield from _check_reviewer(choice, config)


def _should_remove_config(removal: Removal) -> bool:
    keep, remove = removal.options.get("keep_config"), removal.options.get("remove_config")
    if keep and (remove or removal.purge):
        raise click.UsageError("--keep-config goes with neither --remove-config nor --purge.")
    if keep or removal.purge:
        return False
    if remove or os.environ.get("CODEX_ADVISOR_REMOVE_CONFIG") == "1":
        return True
    path = configuration.config_path()
    can_ask = removal.interactive and os.path.lexists(path)
    return can_ask and not click.confirm(f"Keep {path} for a later install?", default=True)


def _check_reviewer(choice: Choice, config: Config) -> Iterator[Check]:
    title = f"Reviewer {choice} has credentials, and its requests carry no tools"
    try:
        reviewer = Reviewer(choice, config.codex_bin)
        _require_passed_on(reviewer.provider.variables)
        dry_run(reviewer)
        problems = " ".join(checks.problems(reviewer))
    except Failure as failure:
        yield Check(title, fix=str(failure), pending=failure.code is Code.CODEX_MISSING)
        return
    yield Check(title, detail="Tried on a local stand-in.")
    title = f"Reviewer {choice} passes the checks of its model, effort and server"
    if not problems and checks.is_unlisted(reviewer):
        yield Check(title, fix=checks.UNLISTED.format(reviewer.model), pending=True)
    else:
        yield Check(title, fix=problems, detail="`codex-advisor ping` asks the real model.")


def _require_passed_on(variables: list[str]) -> None:
    server = table(table(UserCodex().config.get("mcp_servers")).get(NAME))
    passed = {*server.get("env_vars", ()), *table(server.get("env"))}
    if server and (missing := [name for name in variables if name not in passed]):
        raise Failure(
            Code.NO_CREDENTIALS,
            f"Codex does not pass {', '.join(missing)} on. Run `codex-advisor install`.",
        )
