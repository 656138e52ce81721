"""`status`: what is installed, and whether it will run."""

from collections.abc import Iterator, Mapping
from typing import Any

import click

from .. import activity
from ..health.report import Inspection
from ..integration import Integration
from ..project import find_project
from ..receipt import describe
from ..terminal import echo_json, style
from ..text import plural
from . import pause
from .doctor import profile_option

_IN_HEADING = ("name", "version", "installed", "installed_at", "commit", "paused", "installs")


def status(integration: Integration) -> click.Command:
    @click.command("status")
    @click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
    @profile_option
    def command(as_json: bool, profile: str | None) -> None:
        """Show what is installed, whether Codex will run it, and what it did last week."""
        report = Inspection(integration, find_project(), profile).report()
        report = {"last_week": _last_week(integration), **report}
        if as_json:
            echo_json(report)
            return
        click.echo(style(describe(integration), bold=True))
        if not report["installed"]:
            click.echo(f"Not installed. Run `{integration.command} install`.")
        for install in report["installs"]:
            click.echo("\n".join(_install_lines(install)))
        rows = {label: lines for label, lines in _rows(report) if lines}
        width = max(map(len, rows))
        for label, lines in rows.items():
            click.echo(f"{label:{width}}  " + f"\n{'':{width}}  ".join(lines))

    return command


def _last_week(integration: Integration) -> dict[str, int]:
    nothing = dict.fromkeys([*integration.counts, activity.TOKENS], 0)
    return nothing | activity.last_week(integration.name)


def _week_lines(week: Mapping[str, int]) -> Iterator[str]:
    counts = {kind.replace("_", " "): n for kind, n in week.items() if kind != activity.TOKENS}
    if counts:
        yield ", ".join(plural(n, kind.removesuffix("s"), kind) for kind, n in counts.items())
    yield f"about {plural(week[activity.TOKENS], 'token')} added by its hooks and tools"


def _install_lines(install: Mapping[str, Any]) -> Iterator[str]:
    traits = [*install["parts"], *(key for key in ("portable", "strict") if install[key])]
    yield f"{install['path']} ({', '.join(traits) or 'no receipt on this machine'})"
    labels = [":".join(filter(None, [hook["event"], hook["name"]])) for hook in install["hooks"]]
    width = max(map(len, labels), default=0)
    previous = ""
    for label, hook in zip(labels, install["hooks"], strict=True):
        outlook, colour = {
            True: ("will run", "green"),
            False: ("will not run", "red"),
            None: ("unknown", "yellow"),
        }[hook["will_run"]]
        reason = "as above" if previous and hook["reason"] == previous else hook["reason"]
        previous = hook["reason"]
        verdict = ": ".join(filter(None, [style(outlook, fg=colour), reason]))
        yield f"  {label:{width}}  {hook['transport'] or '':8}  {verdict}"


def _rows(report: Mapping[str, Any]) -> Iterator[tuple[str, list[str]]]:
    for key, value in report.items():
        match key:
            case "last_week":
                yield "last week", [*_week_lines(value)]
            case "pauses":
                yield "paused", [pause.describe(span) for span in value]
            case "codex":
                yield key, [value or "not found"]
            case "programs":
                yield key, [f"{name}: {path or 'not found'}" for name, path in value.items()]
            case "disk_bytes":
                yield "disk use", [f"{value / 1e6:.1f} MB"]
            case "errors":
                yield "last errors", [f"{error['time']} {error['message']}" for error in value]
            case _ if key not in _IN_HEADING:
                yield key.replace("_", " "), _lines(value)


def _lines(value: object) -> list[str]:
    if isinstance(value, list):
        return [", ".join(_lines(item)) for item in value]
    if isinstance(value, dict):
        shown = {key.replace("_", " "): _lines(inner) for key, inner in value.items()}
        return [f"{key}: {', '.join(lines)}" for key, lines in shown.items() if lines]
    if isinstance(value, bool):
        return ["yes" if value else "no"]
    return [] if value is None else [str(value)]
