"""The models that the user can choose from."""

from __future__ import annotations

from .. import config as configuration
from ..failures import Code, Failure
from . import catalog
from .attempt import bundled_models, find_codex
from .provider import UserCodex
from .scratch import Deadline, Scratch

_SECONDS = 20


def model_keys() -> list[str]:
    """Ids are bare unless there is a default provider: the catalog does not say who serves what."""
    user = UserCodex()
    models = catalog.custom_models(user) or catalog.cached_models(user) or _bundled()
    if not models:
        raise Failure(Code.NO_MODEL, "Codex lists no models. `advisor-config set` takes any id.")
    prefix = f"{user.named_default}/" if user.named_default else ""
    listed = (model["slug"] for model in models if model.get("visibility", "list") == "list")
    return [prefix + slug for slug in dict.fromkeys(listed)]


def _bundled() -> list[catalog.Model]:
    codex = find_codex(configuration.load().codex_bin)
    with Scratch() as scratch:
        return bundled_models(codex, scratch, Deadline.after(_SECONDS))
