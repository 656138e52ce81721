"""The `advisor-config` command."""

from __future__ import annotations

from pathlib import Path

import click

from .. import config as configuration
from ..__main__ import INTEGRATION
from .._hookline.core.extension import Scope
from .._hookline.core.main import run_cli
from .._hookline.core.terminal import echo_lines
from ..config import EFFORTS
from ..reviewer.catalog import model_keys
from ..setup import policy, settings


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(INTEGRATION.version, message="%(prog)s %(version)s")
def advisor_config() -> None:
    """Choose the advisor's reviewer, and when it is consulted."""


@advisor_config.command()
def models() -> None:
    """List the models in Codex's catalog."""
    echo_lines(model_keys(configuration.load().codex_bin))


@advisor_config.command("set")
@click.argument("model")
@click.argument("effort", required=False, type=click.Choice(EFFORTS, case_sensitive=False))
def set_reviewer(model: str, effort: str | None) -> None:
    """Make MODEL, or PROVIDER/MODEL, the reviewer."""
    echo_lines(settings.choose(INTEGRATION, model.strip(), effort))
    echo_lines(configuration.problems())


@advisor_config.command()
def off() -> None:
    """Unset the reviewer, and take the policy out of AGENTS.md."""
    configuration.read_document()  # a broken file stops us before anything has changed
    scopes = [Scope.home(), *(scope for scope in Scope.recorded(INTEGRATION) if scope.repo)]
    for scope in list(filter(policy.is_on, scopes)):
        policy.write(scope, None)
    settings.save(modelKey=None, effort=None)
    click.echo("The advisor is off.")


@advisor_config.command()
@click.argument("action", type=click.Choice(["on", "status", "off"]))
@click.option("--repo", type=Path, metavar="DIR", help="Use this project's AGENTS.md.")
def auto(action: str, repo: Path | None) -> None:
    """Ask Codex, in AGENTS.md, to consult the advisor by itself."""
    scope = Scope.of_repo(repo) if repo else Scope.home()
    if action == "on":
        policy.write(scope, policy.text(configuration.load()))
        echo_lines(configuration.problems())
    elif action == "off" and policy.is_on(scope):
        policy.write(scope, None)
    state = "on" if policy.is_on(scope) else "off"
    click.echo(f"The automatic policy is {state} in {scope.guidance_file}.")


@advisor_config.command()
@click.argument("level", required=False, type=click.Choice(configuration.CHECKPOINT_LEVELS))
def checkpoints(level: str | None) -> None:
    """Have hooks ask for a review: never, when stuck, or also at the first edit and the end."""
    if level:
        settings.save(checkpoints=level)
    click.echo(f"Checkpoints: {configuration.load().checkpoints}.")


def main() -> None:
    run_cli(INTEGRATION, advisor_config)
