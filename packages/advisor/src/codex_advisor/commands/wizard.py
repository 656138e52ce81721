"""`init`: three questions, and nothing is saved until all are answered."""

from __future__ import annotations

from collections.abc import Iterator

import click

from .. import config as configuration
from .._hookline.core.cli.installing import echo_lines
from .._hookline.core.errors import HooklineError
from .._hookline.core.install.scope import Scope
from .._hookline.core.integration import Integration
from ..failures import Failure
from ..models import EFFORTS, is_key
from ..reviewer.listing import model_keys
from ..setup import policy, settings

_NO_EFFORT = "default"


@click.command()
@click.pass_obj
def init(integration: Integration) -> None:
    """Choose the reviewer, its effort and the automatic policy."""
    echo_lines(run(integration, Scope.home()))


def run(integration: Integration, scope: Scope) -> Iterator[str]:
    config, had_policy = configuration.load(), policy.is_on(scope)
    try:
        if config.reviewers and not click.confirm(f"Replace the reviewer, {config.reviewers[0]}?"):
            yield "Nothing was changed."
            return
        key = _ask_for_model()
        efforts = click.Choice([*EFFORTS, _NO_EFFORT], case_sensitive=False)
        effort = click.prompt("Reasoning effort", type=efforts, default="high")
        question = f"Ask Codex, in {scope.guidance_file}, to consult the advisor by itself?"
        wants_policy = click.confirm(question, default=had_policy)
    except click.Abort:
        raise HooklineError(
            "No reviewer was chosen. Run `codex-advisor init` in a terminal, or"
            " `advisor-config set MODEL [EFFORT]`."
        ) from None
    yield from settings.choose(integration, key, None if effort == _NO_EFFORT else effort)
    if wants_policy or had_policy:
        policy.write(scope, policy.text(config) if wants_policy else None)
    yield f"The automatic policy is {'on' if wants_policy else 'off'}."


def _ask_for_model() -> str:
    try:
        keys = model_keys()
    except Failure:
        keys = []
    numbered = {str(number): key for number, key in enumerate(keys, start=1)}
    echo_lines(f"{number:>3}  {key}" for number, key in numbered.items())

    def as_key(answer: str) -> str:
        key = numbered.get(answer.strip(), answer.strip())
        if key.isdigit() or not is_key(key):
            raise click.BadParameter("give a number from the list, MODEL or PROVIDER/MODEL.")
        return key

    return str(click.prompt("Reviewer model", default=keys[0] if keys else None, value_proc=as_key))
