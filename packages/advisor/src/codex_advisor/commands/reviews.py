"""`preview`, `ping` and `usage`: what a reviewer is sent, whether it answers, and the cost."""

from __future__ import annotations

import json
import os
import sys
from pathlib import Path
from typing import Any

import click

from .. import config as configuration
from .. import usage_log
from .._hookline.core.errors import HooklineError
from .._hookline.core.project import find_project
from .._hookline.core.rollout import Rollout
from ..consultation import require_model
from ..failures import Failure
from ..fallback import FallbackChain
from ..names import MODES
from ..prompt import INSTRUCTIONS, Prompt
from ..reviewer.client import Reviewer
from ..reviewer.isolation import DEVELOPER_INSTRUCTIONS
from ..reviewer.provider import UserCodex, known_secrets
from ..reviewer.scratch import Deadline
from ..transcript.fitting import block
from ..transcript.session import Caller, Session, session_root

_ROW = "{:<25}  {:<10}  {:<16}  {:>9}  {:>9}  {:>7}  {:>7}  {}"
_FIGURES = ("input_tokens", "cached_input_tokens", "output_tokens", "seconds")


@click.command()
@click.option("--mode", type=click.Choice(MODES), help="The review's mode.  [default: automatic]")
@click.option(
    "--thread",
    envvar="CODEX_THREAD_ID",
    metavar="ID",
    help="The thread to show.  [default: this project's latest]",
)
def preview(mode: str | None, thread: str | None) -> None:
    """Print exactly what a reviewer would be sent, and send nothing."""
    config = configuration.load()
    session = Session(Caller(thread or _latest_thread()), known_secrets(UserCodex()))
    prompt = Prompt(config, session, mode or "").text(config.max_chars)
    click.echo(f"{INSTRUCTIONS}\n{DEVELOPER_INSTRUCTIONS}\n\n{prompt}", nl=False, color=_is_piped())
    click.echo(f"Thread {session.thread.id}: {len(prompt):,} characters.", err=True)


@click.command()
def ping() -> None:
    """Send each reviewer one short line, to prove that it answers."""
    config = configuration.load()
    require_model(config)
    chain = FallbackChain(config, {"thread": "", "turn": "", "mode": "ping"})
    request = block("request", "This is a connection test. Answer with a verdict alone.")
    failed = False
    for choice in config.reviewers:
        try:
            reviewer = Reviewer(choice, config.codex_bin)
            chain.ask_one(reviewer, request, Deadline.after(config.timeout))
            click.echo(f"{choice}: answers")
        except Failure as failure:
            click.echo(f"{choice}: [{failure.code}] {failure}")
            failed = True
    raise click.exceptions.Exit(int(failed))


def _is_piped() -> bool:
    """Colour codes in tool output are kept for a file, and kept away from a terminal."""
    return not sys.stdout.isatty()


def _latest_thread() -> str:
    if (named := os.environ.get("CODEX_ADVISOR_SESSION_FILE")) and "%THREAD_ID%" not in named:
        return Rollout(named).thread.id
    root, project = Path(session_root()), find_project()
    folder = root / "sessions" if (root / "sessions").is_dir() else root
    for path in sorted(folder.rglob("rollout-*.jsonl"), key=os.path.getmtime, reverse=True):
        thread = Rollout(path).thread
        if thread.by_user and thread.cwd and find_project(thread.cwd).id == project.id:
            return thread.id
    raise HooklineError(f"{folder} holds no session of this project; name one with --thread.")


@click.command()
@click.option("--limit", type=click.IntRange(min=1), default=20, help="Attempts to list.")
@click.option("--json", "as_json", is_flag=True, help="Print the whole log as a JSON array.")
def usage(limit: int, as_json: bool) -> None:
    """Show the tokens and time of each attempt at a review."""
    entries = usage_log.entries()
    if as_json:
        click.echo(json.dumps(entries, indent=2, ensure_ascii=False))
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
