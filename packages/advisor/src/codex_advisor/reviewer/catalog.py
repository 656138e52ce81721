"""Codex's model catalog, which also decides the tools that each model is given."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from .._hookline.core.rollout.fields import integer, string, table, tables
from ..failures import Code, Failure
from . import isolation
from .provider import UserCodex
from .scratch import Deadline, Scratch

Model = dict[str, Any]
_SECONDS = 20

_NO_TOOLS: Model = {
    "tool_mode": None,
    "apply_patch_tool_type": None,
    "multi_agent_version": None,
    "experimental_supported_tools": [],
    "supports_search_tool": False,
}
_PLAIN_MODEL: Model = {
    "base_instructions": "",
    "priority": 0,
    "shell_type": "disabled",
    "support_verbosity": False,
    "supported_in_api": True,
    "supported_reasoning_levels": [],
    "truncation_policy": {"mode": "tokens", "limit": 10_000},
    "visibility": "hide",
}


def parse_models(data: bytes) -> list[Model]:
    try:
        models = tables(table(json.loads(data)).get("models"))
    except ValueError:
        return []
    return [model for model in models if string(model.get("slug"))]


def custom_models(user: UserCodex) -> list[Model]:
    path = string(user.config.get("model_catalog_json"))
    return _read(user.home / Path(path).expanduser()) if path else []


def cached_models(user: UserCodex) -> list[Model]:
    return _read(user.home / "models_cache.json")


def bundled_models(codex: str, scratch: Scratch, deadline: Deadline) -> list[Model]:
    command = [codex, "debug", "models", "--bundled"]
    return parse_models(scratch.run(command, isolation.environment(scratch), deadline).stdout)


def model_keys(codex: str | None) -> list[str]:
    """Ids are bare unless there is a default provider: the catalog does not say who serves what."""
    user = UserCodex()
    models = custom_models(user) or cached_models(user)
    if not models:
        with Scratch() as scratch:
            models = bundled_models(isolation.find_codex(codex), scratch, Deadline.after(_SECONDS))
    if not models:
        raise Failure(Code.NO_MODEL, "Codex lists no models. `advisor-config set` takes any id.")
    prefix = f"{user.named_default}/" if user.named_default else ""
    listed = (model["slug"] for model in models if model.get("visibility", "list") == "list")
    return [prefix + slug for slug in dict.fromkeys(listed)]


def known_models(slug: str, user: UserCodex, bundled: list[Model]) -> list[Model]:
    models = custom_models(user) or bundled
    cached = {} if entry_of(slug, models) else entry_of(slug, cached_models(user))
    return [*models, cached] if cached else models


def entry_of(slug: str, models: list[Model]) -> Model:
    return next((model for model in models if model["slug"] == slug), {})


def context_of(slug: str, models: list[Model]) -> int:
    entry = entry_of(slug, models)
    usable_percent = integer(entry.get("effective_context_window_percent")) or 100
    return (integer(entry.get("context_window")) or 0) * usable_percent // 100


def without_tools(slug: str, models: list[Model]) -> list[Model]:
    """A catalog in which no model has a tool.

    Every entry is stripped, because Codex gives `gpt-5.5-mini` the entry of `gpt-5.5`.
    """
    models = models or [{**_PLAIN_MODEL, "slug": slug, "display_name": slug}]
    return [{**model, **_NO_TOOLS} for model in models]


def _read(path: Path) -> list[Model]:
    try:
        return parse_models(path.read_bytes())
    except OSError:
        return []
