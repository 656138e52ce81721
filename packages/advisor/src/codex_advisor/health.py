"""The advisor's rows in `status`, and its checks in `doctor`."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from . import config as configuration
from . import ledger
from ._hookline.core import files
from ._hookline.core.errors import HooklineError
from ._hookline.core.extension import Check, Sample
from ._hookline.core.install.scope import Scope
from ._hookline.core.rollout.fields import table
from .config import Config
from .failures import Code, Failure
from .models import Choice
from .names import NAME
from .reviewer.attempt import Reviewer
from .reviewer.provider import UserCodex
from .reviewer.rehearsal import rehearse
from .setup import policy


def config_problems() -> list[str]:
    try:
        return [f"In advisor.json, {warning}." for warning in configuration.load().warnings]
    except Failure as failure:
        return [str(failure)]


def status() -> dict[str, object]:
    rows: dict[str, object] = {"config": configuration.config_path()}
    problems = config_problems()
    try:
        config = configuration.load()
        rows["backend"] = ", then ".join(map(str, config.reviewers)) or "no reviewer is set"
        rows["checkpoints"] = config.checkpoints
        rows["policy"] = "on" if policy.is_on(Scope.home()) else "off"
    except HooklineError as error:
        problems = list(dict.fromkeys([*problems, str(error)]))
    for last in ledger.entries()[-1:]:
        rows["last_attempt"] = f"{last.get('time')} {last.get('model')}: {last.get('outcome')}"
    return {**rows, "problems": problems} if problems else rows


def samples(project: Path, env: dict[str, str]) -> list[Sample]:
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


def checks() -> Iterator[Check]:
    try:
        config = configuration.load()
    except Failure as failure:
        yield Check("advisor.json can be read", fix=str(failure))
        return
    yield Check("advisor.json can be read", fix=" ".join(config_problems()))
    if not config.reviewers:
        yield Check("A reviewer is chosen", fix="Run `codex-advisor init`.", pending=True)
    for choice in config.reviewers:
        yield _check_reviewer(choice, config)


def _check_reviewer(choice: Choice, config: Config) -> Check:
    title = f"Reviewer {choice} has credentials, and its requests carry no tools"
    try:
        reviewer = Reviewer(choice, config.codex_bin)
        _require_passed_on(reviewer.provider.variables)
        rehearse(reviewer)
    except Failure as failure:
        return Check(title, fix=str(failure), pending=failure.code is Code.CODEX_MISSING)
    return Check(
        title, detail="Tried on a local stand-in; `codex-advisor ping` asks the real model."
    )


def _require_passed_on(variables: list[str]) -> None:
    server = table(table(UserCodex().config.get("mcp_servers")).get(NAME))
    passed = {*server.get("env_vars", ()), *table(server.get("env"))}
    if server and (missing := [name for name in variables if name not in passed]):
        raise Failure(
            Code.NO_CREDENTIALS,
            f"Codex does not pass {', '.join(missing)} on. Run `codex-advisor install`.",
        )
