"""Change `advisor.json`, and keep the server's registration in step with it."""

from __future__ import annotations

from collections.abc import Iterator

from .. import config as configuration
from .._hookline.core import files
from .._hookline.core.errors import HooklineError
from .._hookline.core.extension import Request
from .._hookline.core.install import installer
from .._hookline.core.install.receipt import Receipt
from .._hookline.core.install.scope import Scope
from .._hookline.core.integration import Integration
from ..failures import Failure
from ..models import is_key
from ..reviewer.credentials import LOGIN_VARIABLES
from ..reviewer.isolation import NETWORK_VARIABLES
from ..reviewer.provider import BUILT_IN, OPENAI, UserCodex

COMMON_VARIABLES = (*LOGIN_VARIABLES, *BUILT_IN[OPENAI], *NETWORK_VARIABLES)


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
    save(modelKey=key, effort=effort)
    yield f"The reviewer is {configuration.load().reviewers[0]}."
    try:
        user.resolve(key)
    except Failure as failure:
        yield f"Warning: {failure}"
    yield from _pass_variables_on(integration)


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
    for scope in receipt.scopes():
        record = receipt.record(scope)
        is_current = (
            record["codex_home"] == str(Scope.home().codex_dir) and scope.codex_dir.is_dir()
        )
        if not is_current or not record.get("server") or record.get("portable"):
            continue
        missing = sorted(set(provider_variables()) - set(record["server"]["env_vars"]))
        if missing:
            list(installer.install(integration, Request(scope, frozenset({"mcp"}))))
            yield f"Added {', '.join(missing)} to env_vars in {scope.config_file}. Restart Codex."
