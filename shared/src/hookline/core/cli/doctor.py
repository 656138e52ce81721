"""`doctor`: prove that the install works, and name the fix for what does not."""

import textwrap
from collections.abc import Iterator

import click

from ..errors import HooklineError
from ..extension import Check
from ..health import samples
from ..health.hooks import ScopeState, Verdict
from ..health.report import Inspection
from ..integration import Integration
from ..pause import Pauses
from ..project import find_project
from ..terminal import style

_SHOWN_LINES = 12


def doctor(integration: Integration) -> click.Command:
    @click.command("doctor")
    @click.option(
        "--allow-pending",
        is_flag=True,
        help="Take hooks that await approval, or a missing Codex, as next steps.",
    )
    def command(allow_pending: bool) -> None:
        """Send sample events through the installed hooks, on scratch data."""
        failures = 0
        for check in _checks(Inspection(integration, find_project())):
            failed = bool(check.fix) and not (check.pending and allow_pending)
            failures += failed
            _show(check, failed)
        if failures:
            raise HooklineError(f"{failures} of the checks failed; each names its fix above.")

    return command


def _checks(inspection: Inspection) -> Iterator[Check]:
    command = inspection.integration.command
    if not inspection.states:
        yield Check("Not installed", fix=f"Run `{command} install`.")
        return
    if not inspection.limit_to_project():
        fix = f"Run `{command} install`, or start Codex where it is installed."
        yield Check(
            f"A session in {inspection.project.root} loads no install", fix=fix, pending=True
        )
    for state in inspection.states:
        yield from _approval(state)
    for problem in inspection.problems():
        yield Check("Configuration", fix=problem)
    for remark in [*inspection.duplicates(), *inspection.limits()]:
        yield Check("Note", detail=remark)
    if Pauses(inspection.integration.name, recover=True).covers(inspection.project):
        yield Check("Paused", fix=f"Run `{command} resume`.", pending=True)
    yield from inspection.extension.checks(inspection.project)
    hooked = [state for state in inspection.states if state.entries]
    yield from samples.run(
        inspection.extension, (hooked or inspection.states)[-1]
    )  # the narrowest install


def _approval(state: ScopeState) -> Iterator[Check]:
    events: dict[Verdict, list[str]] = {}
    for event, verdict in state.verdicts.items():
        events.setdefault(verdict, []).append(event)
    for verdict, names in events.items():
        outlook = {True: "will", False: "will not", None: "may not"}[verdict.will_run]
        title = f"Codex {outlook} run {', '.join(names)} from {state.scope.hooks_file}"
        yield Check(title, fix=verdict.reason, pending=verdict.pending)


def _show(check: Check, failed: bool) -> None:
    mark, colour = (
        ("FAIL", "red") if failed else ("next", "yellow") if check.fix else ("ok", "green")
    )
    click.echo(f"{style(mark.ljust(4), fg=colour, bold=True)}  {check.title}")
    lines = check.detail.splitlines()
    if len(lines) > _SHOWN_LINES:
        lines[_SHOWN_LINES:] = [f"({len(lines) - _SHOWN_LINES} more lines)"]
    if text := "\n".join([*lines, check.fix]).strip():
        click.echo(textwrap.indent(text, " " * 6))
