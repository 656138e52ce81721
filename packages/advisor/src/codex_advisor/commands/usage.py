"""`ping` and `usage`: whether the reviewers answer, and what they have cost."""

from __future__ import annotations

from typing import Any

import click

from .. import config as configuration
from .. import usage_log
from .._hookline.core.terminal import echo_json
from ..consultation import require_reviewer
from ..failures import Failure
from ..fallback import FallbackChain
from ..prompt import Prompt
from ..reviewer.provider import UserCodex

_ROW = "{:<25}  {:<10}  {:<16}  {:>9}  {:>9}  {:>7}  {:>7}  {}"
_FIGURES = ("input_tokens", "cached_input_tokens", "output_tokens", "seconds")


@click.command()
def ping() -> None:
    """Send each reviewer one short line, to prove that it gives a verdict."""
    config = configuration.load()
    require_reviewer(config)
    chain = FallbackChain(config, UserCodex(), {"thread": "", "turn": "", "mode": "ping"})
    failed = False
    for name, outcome in chain.ask_all(Prompt(config, "ping")).items():
        if isinstance(outcome, Failure):
            click.echo(f"{name}: [{outcome.code}] {outcome}")
            failed = True
        else:
            click.echo(f"{name}: answers")
    raise click.exceptions.Exit(int(failed))


@click.command()
@click.option("--limit", type=click.IntRange(min=1), default=20, help="Attempts to list.")
@click.option("--json", "as_json", is_flag=True, help="Print the whole log as a JSON array.")
def usage(limit: int, as_json: bool) -> None:
    """Show the tokens and time of each attempt at a review."""
    entries = usage_log.entries()
    if as_json:
        echo_json(entries)
        return
    if not entries:
        click.echo("No reviews yet.")
        return
    click.echo(
        _ROW.format("time", "mode", "outcome", "tokens in", "cached", "out", "seconds", "model")
    )
    for entry in entries[-limit:]:
        labels = (entry.get("time", ""), entry.get("mode") or "automatic", entry.get("outcome", ""))
        click.echo(_ROW.format(*labels, *_totals([entry]), entry.get("model")))
    click.echo(_ROW.format(f"all {len(entries)} attempts", "", "", *_totals(entries), "").rstrip())


def _totals(entries: list[dict[str, Any]]) -> list[str]:
    return [f"{sum(entry.get(name, 0) for entry in entries):,.0f}" for name in _FIGURES]
