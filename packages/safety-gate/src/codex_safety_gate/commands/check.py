"""`check` and `rules`."""

import json
import os
import sys
from functools import partial
from typing import Any

import click

from .._hookline.core import deadline
from .._hookline.core.errors import HooklineError
from .._hookline.core.patch import is_patch
from .._hookline.core.project import find_project
from .._hookline.core.redaction import redact
from .._hookline.core.terminal import echo_json
from ..analysis import effects
from ..analysis.markers import readable
from ..checkpoints.store import Limits
from ..checkpoints.versions import GAPS
from ..guard import denials
from ..policy import exceptions
from ..policy.context import PolicyContext
from ..policy.unsaved import judge_unsaved
from ..policy.verdict import Verdict, judge
from ..rules import layers
from ..rules.catalog import RULES

_MAX_SHOWN = 20
_SECONDS = 10  # As in the hook.


@click.command()
@click.argument("command")
@click.option(
    "--cwd",
    type=click.Path(exists=True, file_okay=False),
    default=".",
    help="The folder that the call would run in.",
)
@click.option("--tool", metavar="SERVER/TOOL", help="COMMAND is the JSON arguments of this tool.")
@click.option("--json", "as_json", is_flag=True, help="Print the verdict as JSON.")
def check(command: str, cwd: str, tool: str | None, as_json: bool) -> None:
    """Explain the verdict on a command or a patch, without running it.

    With `-` it is read from standard input. Exits with 1 if it would be denied.
    """
    if command == "-":
        command = sys.stdin.buffer.read().decode("utf-8-sig", errors="replace")
    project = find_project()
    rules = layers.load(project)
    for problem in rules.problems:
        click.echo(f"Warning: {problem}", err=True)
    ask = partial(judge, command, is_patch=is_patch(command), cwd=cwd, project=project, rules=rules)
    if tool:
        ask = partial(ask, tool=_codex_name(tool, command))
    try:
        verdict = deadline.run(lambda: with_estimate(ask()), _SECONDS)
    except deadline.DeadlineExceeded as fault:
        raise HooklineError(f"Denied by rule check-failed: {fault}.") from None
    report = _report(verdict, project.root)
    if as_json:
        echo_json(report)
    else:
        click.echo(_text(report))
    sys.exit(1 if verdict.finding else 0)


def with_estimate(verdict: Verdict) -> Verdict:
    """No checkpoint is taken here, so go by what one could hold."""
    limits, context = Limits(), verdict.context
    if not verdict.finding and not context.rules.is_off("delete-unsaved"):
        if limits.is_on:
            verdict.finding = judge_unsaved(context, GAPS["large"], limits.file_bytes)
        else:
            verdict.finding = judge_unsaved(context, "checkpoints are off")
    return verdict


def _codex_name(tool: str, arguments: str) -> str:
    try:
        is_object = isinstance(json.loads(arguments), dict)
    except ValueError:
        is_object = False
    if not is_object:
        raise HooklineError("With --tool, give the arguments as one JSON object.")
    return "mcp__" + tool.removeprefix("mcp__").replace("/", "__").replace("-", "_")


def _report(verdict: Verdict, root: str) -> dict[str, Any]:
    finding, trace = verdict.finding, verdict.context.trace
    described = (_describe(verdict.context, effect) for effect in trace.effects[:1000])
    if finding:  # Not the whole sentence, in which a file's name may follow "a secret:".
        finding.subject = redact(finding.subject)
    return {
        "verdict": "deny" if finding else "allow",
        "rule": finding and finding.rule,
        "explanation": denials.explain(finding, root) if finding else [],
        "effects": [redact(readable(line)) for line in dict.fromkeys(filter(None, described))],
        "switched_off": sorted({waived.rule for waived in verdict.waived}),
        "notes": list(dict.fromkeys(trace.notes)),
    }


def _text(report: dict[str, Any]) -> str:
    lines = [f"Denied by rule {report['rule']}." if report["rule"] else "Allowed."]
    lines += report["explanation"] + report["notes"]
    lines += [f"It breaks rule {rule}, which is switched off." for rule in report["switched_off"]]
    if report["effects"]:
        lines += ["Effects:", *[f"  {line}" for line in report["effects"][:_MAX_SHOWN]]]
    if report["rule"]:
        command = f"safety-gate allow {report['rule']} --here"
        lines.append(f"To allow it in this project from now on: {command}")
    return "\n".join(lines)


def _describe(context: PolicyContext, effect: effects.Effect) -> str | None:
    match effect:
        case effects.Run():
            return f"run {effect.argv[0]}" if effect.is_opaque else None
        case effects.FileEffect() if effect.target.path != os.devnull:
            action = effect.action.replace("repatch", "patch")
            return f"{action} {_place(context, effect.target)}"
        case effects.Discard() if effect.states:
            return (
                f"discard {' and '.join(effect.states)} files in {_place(context, effect.target)}"
            )
        case effects.Push():
            return f"push ({effect.mode}) to {effect.branch or effect.current}"
        case effects.DeleteBranches():
            return f"delete branch {', '.join(effect.names)}"
        case effects.Reveal():
            return f"{'show' if effect.is_shown and not effect.sink else 'use'} {effect.subject}"
        case effects.Operation():
            return f"{effect.rule}: {effect.subject}"
    return None


def _place(context: PolicyContext, target: effects.Target) -> str:
    return "a selection of " * bool(target.selection) + context.shown(target.path)


@click.command()
def rules() -> None:
    """List the rules, and what the rules files add to them here."""
    project = find_project()
    loaded = layers.load(project)
    for name, rule in RULES.items():
        state = "off" if loaded.is_off(name) else "on"
        click.echo(f"{name:<24} {state:<4} {rule.harm}")
    click.echo("\n" + "\n".join(loaded.describe()))
    for grant in exceptions.grants(project.key):
        click.echo(f"exception {grant['code']}: {exceptions.describe(grant)}")
    trust = "trusted" if loaded.is_trusted else "can only tighten"
    click.echo(f"\nYour file: {layers.user_file()}")
    click.echo(f"The project's file ({trust}): {layers.project_file(project.root)}")
    for problem in loaded.problems:
        click.echo(f"Warning: {problem}", err=True)
