"""`pause` and `resume`."""

import re
import time
from collections.abc import Mapping
from typing import Any

import click

from ..extension import extension_of
from ..integration import Integration
from ..pause import Pauses
from ..project import find_project

_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86400}
_AMOUNT = r"(\d{1,5}(?:\.\d+)?) ?([smhd]) ?"


def pause(integration: Integration) -> click.Command:
    @click.command("pause")
    @click.option(
        "--for", "seconds", type=_duration, metavar="TIME", help="Such as 90s, 1h30m or 2d."
    )
    @click.option("--here", is_flag=True, help="Only in this project.")
    def command(seconds: float | None, here: bool) -> None:
        """Switch off, in open sessions too."""
        extension = extension_of(integration)
        extension.before_pause()
        pauses = Pauses(integration.name, recover=True)
        pauses.start(seconds, find_project() if here else None)
        click.echo(f"{integration.name} is paused {describe(pauses.in_force()[-1])}.")
        for line in extension.after_pause(find_project()):
            click.echo(line)

    return command


def resume(integration: Integration) -> click.Command:
    @click.command("resume")
    @click.option("--here", is_flag=True, help="Only end this project's pause.")
    def command(here: bool) -> None:
        """Switch on again."""
        pauses = Pauses(integration.name, recover=True)
        ended = pauses.end(find_project() if here else None)
        left = pauses.in_force()
        for span in left:
            click.echo(f"{integration.name} is still paused {describe(span)}.")
        if not left:
            state = "is on again" if ended or pauses.problem else "was not paused"
            click.echo(f"{integration.name} {state}.")

    return command


def describe(span: Mapping[str, Any]) -> str:
    place = f"in {span['project']}" if span["project"] else "everywhere"
    if span["until"] is None:
        return f"{place} until `resume`"
    return f"{place} until {time.strftime('%Y-%m-%d %H:%M', time.localtime(span['until']))}"


def _duration(text: str) -> float:
    text = text.lower()
    seconds = sum(float(number) * _UNITS[unit] for number, unit in re.findall(_AMOUNT, text))
    if not seconds or not re.fullmatch(f"(?:{_AMOUNT})+", text):
        raise click.BadParameter("give a time such as 90s, 1h30m or 2d")
    return seconds
