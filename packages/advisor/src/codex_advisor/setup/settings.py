"""Changing `advisor.json`, by command or by questions, and the server's registration with it."""

from __future__ import annotations

from collections.abc import Iterator

import click

from .. import config as configuration
from .._hookline.core import files
from .._hookline.core.errors import HooklineError
from .._hookline.core.extension import Request, Scope, install
from .._hookline.core.integration import Integration
from .._hookline.core.receipt import Receipt
from .._hookline.core.terminal import echo_lines
from ..config import EFFORTS, is_key
from ..failures import Failure
from ..reviewer import checks
from ..reviewer.catalog import model_keys
from ..reviewer.client import Reviewer
from ..reviewer.isolation import NETWORK_VARIABLES
from ..reviewer.provider import BUILT_IN, LOGIN_VARIABLES, OPENAI, UserCodex
from . import policy

COMMON_VARIABLES = (*LOGIN_VARIABLES, *BUILT_IN[OPENAI], *NETWORK_VARIABLES)
_NO_EFFORT = "default"


def save(**changes: object) -> None:
    """Set keys, or remove them with None. Other keys stay, and a broken file is left alone."""
    before = configuration.read_document()
    after = {**before, **changes}
    for key in changes:
        if after[key] is None:
            del after[key]
    if after != before:
        files.write_json(configuration.config_path(), after)


def choose(integration: Integration, key: str, effort: str | None) -> Iterator[str]:
    if not is_key(key):
        raise HooklineError(f"{key!r} is no model; give MODEL or PROVIDER/MODEL.")
    user = UserCodex()
    provider, model = user.split(key)
    key = f"{provider}/{model}" if provider else model
    if configuration.read_document().get("modelKey") not in (None, key):
        save(contextTokens=None)  # It described the reviewer before.
    save(modelKey=key, effort=effort)
    config = configuration.load()
    yield f"The reviewer is {config.reviewers[0]}."
    yield from (f"Warning: {problem}" for problem in _problems(config))
    yield from _pass_variables_on(integration)


def _problems(config: configuration.Config) -> Iterator[str]:
    try:
        reviewer = Reviewer(config.reviewers[0], config.codex_bin, needs_credentials=False)
        reviewer.forget_context()
        problems = list(checks.problems(reviewer))
        if not problems and checks.is_unlisted(reviewer):
            problems.append(checks.UNLISTED.format(reviewer.model))
        yield from problems
    except Failure as failure:
        yield str(failure)


def provider_variables() -> list[str]:
    """What the server needs for any provider that the user may choose.

    A reviewer gets only those of its own provider.
    """
    user = UserCodex()
    variables = [variable for provider in user.providers() for variable in provider.variables]
    try:
        for choice in configuration.load().reviewers:
            variables += BUILT_IN.get(user.split(choice.key)[0] or "", ())
    except Failure:
        pass  # A broken advisor.json names no provider, and is reported elsewhere.
    return variables


def _pass_variables_on(integration: Integration) -> Iterator[str]:
    receipt = Receipt(integration.name)
    if not receipt.records:
        yield "Next: run `codex-advisor install` to register the tool with Codex."
    for scope in Scope.recorded(integration):
        record = receipt.record(scope)
        is_current = (
            record["codex_home"] == str(Scope.home().codex_dir) and scope.codex_dir.is_dir()
        )
        if not is_current or not record.get("server") or record.get("portable"):
            continue
        missing = sorted(set(provider_variables()) - set(record["server"]["env_vars"]))
        if missing:
            list(install(integration, Request(scope, frozenset({"mcp"}))))
            yield f"Added {', '.join(missing)} to env_vars in {scope.config_file}. Restart Codex."


@click.command()
@click.pass_obj
def init(integration: Integration) -> None:
    """Choose the reviewer, its effort and the automatic policy."""
    echo_lines(wizard(integration, Scope.home()))


def wizard(integration: Integration, scope: Scope) -> Iterator[str]:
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
    yield from choose(integration, key, None if effort == _NO_EFFORT else effort)
    if wants_policy or had_policy:
        policy.write(scope, policy.text(config) if wants_policy else None)
    yield f"The automatic policy is {'on' if wants_policy else 'off'}."


def _ask_for_model() -> str:
    try:
        keys = model_keys(configuration.load().codex_bin)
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
