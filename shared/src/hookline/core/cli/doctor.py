"""`doctor`: prove that the install works, and name the fix for what does not."""

import textwrap
from collections.abc import Iterator

import click

from ..errors import HooklineError
from ..extension import Check
from ..health import samples
from ..health.installs import Install, Verdict
from ..health.report import Inspection
from ..install import closing
from ..integration import Integration
from ..pause import Pauses
from ..project import find_project
from ..terminal import echo_lines, style
from ..text import plural

_SHOWN_LINES = 12
_COLOURS = {"ok": "green", "note": "yellow", "next": "yellow", "FAIL": "red"}

profile_option = click.option(
    "--profile", metavar="NAME", help="Judge a session started with `codex --profile NAME`."
)


def doctor(integration: Integration) -> click.Command:
    @click.command("doctor")
    @profile_option
    @click.option(
        "--allow-pending",
        is_flag=True,
        help="Take hooks that await approval, or a missing Codex, as next steps.",
    )
    @click.option("--quiet", is_flag=True, help="Leave out what passes, or awaits only approval.")
    def command(profile: str | None, allow_pending: bool, quiet: bool) -> None:
        """Ask Codex whether it will run the hooks, and try them on scratch data."""
        inspection = Inspection(integration, find_project(), profile, elsewhere=False)
        if not inspection.installs:
            raise HooklineError(f"Not installed. Run `{integration.command} install`.")
        failures = []

        def report(check: Check, *, shown: bool) -> None:
            if check.fix and not (check.pending and allow_pending):
                failures.append(check)
            elif shown:
                _show("next" if check.fix else "ok", check)

        for install in inspection.installs:
            for check in _outlook(install):
                report(check, shown=not quiet)
        notes = [*inspection.duplicates(), *inspection.limits()]
        if quiet:  # install.py merges the notes that several integrations have in common.
            echo_lines(closing.say(notes))
        else:
            for note in notes:
                _show("note", Check(note))
        for check in _checks(inspection):
            report(check, shown=not quiet or bool(check.fix and not check.told_at_install))
        for number, check in enumerate(_samples(inspection)):
            if number == 0 and not quiet:
                click.echo("\nTried in a scratch home and project:")
            report(check, shown=not quiet)
        if failures and not quiet:
            click.echo()
        # Last, so that the samples do not push them off the screen.
        for check in failures:
            _show("FAIL", check)
        if failures:
            raise HooklineError(f"{plural(len(failures), 'check')} failed; see the fixes above.")

    return command


def _outlook(install: Install) -> Iterator[Check]:
    """A line for each group of hooks with the same verdict."""
    groups: dict[Verdict, list[str]] = {}
    for key, verdict in install.verdicts.items():
        groups.setdefault(verdict, []).append(key)
    for verdict, keys in groups.items():
        will = {True: "will", False: "will not", None: "may not"}[verdict.will_run]
        which = ", ".join(keys) if len(groups) > 1 else f"the {plural(len(keys), 'hook')}"
        title = f"Codex {will} run {which} from {install.scope.hooks_file}"
        yield Check(title, fix=_sentence(verdict.reason), pending=verdict.pending)
    if not groups and (obstacle := install.obstacle) and obstacle.reason not in install.problems:
        title = f"Codex may not load {install.scope.codex_dir}"
        yield Check(title, fix=_sentence(obstacle.reason), pending=obstacle.pending)


def _checks(inspection: Inspection) -> Iterator[Check]:
    integration, project = inspection.integration, inspection.project
    if not inspection.here:
        fix = f"Run `{integration.command} install`, or start Codex where it is installed."
        yield Check(f"A session in {project.root} loads no install", fix=fix, pending=True)
    for problem in inspection.problems():
        yield Check("", fix=problem)
    if Pauses(integration.name, recover=True).covers(project):
        yield Check("It is paused here", fix=f"Run `{integration.command} resume`.", pending=True)
    yield from inspection.extension.checks(project)


def _samples(inspection: Inspection) -> Iterator[Check]:
    with_hooks = [install for install in inspection.installs if install.entries]
    narrowest = (with_hooks or inspection.installs)[-1]
    return samples.run(inspection.extension, narrowest)


def _sentence(reason: str) -> str:
    """`status` shows a reason after a colon, and we show it alone."""
    return reason and f"{reason[0].upper()}{reason[1:].rstrip('.')}."


def _show(mark: str, check: Check) -> None:
    detail = check.detail.splitlines()
    if len(detail) > _SHOWN_LINES:
        detail[_SHOWN_LINES:] = [f"({len(detail) - _SHOWN_LINES} more lines)"]
    text = textwrap.indent("\n".join([check.title, *detail, check.fix]), " " * 6).strip()
    click.echo(f"{style(mark.ljust(4), fg=_COLOURS[mark], bold=True)}  {text}")
