"""Codex's model catalog, which also decides the tools that each model is given."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from .._hookline.core.rollout.fields import string, table, tables
from .provider import UserCodex

Model = dict[str, Any]
LIST_BUNDLED = ("debug", "models", "--bundled")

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


def without_tools(slug: str, user: UserCodex, bundled: list[Model]) -> list[Model]:
    """A catalog in which no model has a tool.

    Every entry is stripped, because Codex gives `gpt-5.5-mini` the entry of `gpt-5.5`.
    """
    models = custom_models(user) or bundled
    if all(model["slug"] != slug for model in models):
        models = models + [model for model in cached_models(user) if model["slug"] == slug]
    models = models or [{**_PLAIN_MODEL, "slug": slug, "display_name": slug}]
    return [{**model, **_NO_TOOLS} for model in models]


def _read(path: Path) -> list[Model]:
    try:
        return parse_models(path.read_bytes())
    except OSError:
        return []
