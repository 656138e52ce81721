"""Checks of a reviewer that cost no tokens: what its server and Codex's catalog offer."""

from __future__ import annotations

import json
import re
import urllib.request
from collections.abc import Iterator
from difflib import get_close_matches
from http.client import HTTPException, InvalidURL
from typing import Any
from urllib.parse import urlencode, urlsplit

from .._hookline.core.network import is_loopback
from .._hookline.core.rollout.fields import string, table, tables
from .._hookline.core.rollout.lines import parse
from . import catalog
from .client import NO_RESPONSES_API, Reviewer
from .provider import OPENAI
from .scratch import Deadline

UNLISTED = "Codex's catalog has no model {}. `codex-advisor ping` tells whether it answers."
_SECONDS = 30
_REQUEST_SECONDS = 5
_REPLY_BYTES = 5_000_000
_MODELS_LISTED = 8


def problems(reviewer: Reviewer) -> Iterator[str]:
    """What would make every review fail, by Codex's catalog and the provider's own server."""
    models, server = reviewer.known_models(Deadline.after(_SECONDS)), _Server(reviewer)
    model, effort, served = reviewer.model, reviewer.choice.effort, []
    if server.url:
        try:
            served = server.models()
            # An empty body is refused before any model runs.
            if server.request(f"{server.url}/responses", b"")[0] in (404, 405, 501):
                yield NO_RESPONSES_API
            if effort and served and all(":" in name for name in served):  # Ollama's ids have tags.
                yield from _without_thinking(server, model)
        except (ValueError, InvalidURL):  # Their text quotes the header or login at fault.
            yield (
                f"No request to {server.host} can be made. Look for a line break or another stray"
                " character in the provider's key, headers and base_url."
            )
        except (OSError, HTTPException) as error:
            yield f"Cannot reach {server.host}: {getattr(error, 'reason', error)}."

    if served and not {model, f"{model}:latest", f"models/{model}"}.intersection(served):
        closest = get_close_matches(model, served, _MODELS_LISTED, cutoff=0)
        yield f"{server.host} has no model {model}. Of those that it has: {', '.join(closest)}."
    elif not served and (meant := _misspelt(model, [entry["slug"] for entry in models])):
        yield f"Codex's catalog has no model {model}. Did you mean {meant}?"

    levels = tables(catalog.entry_of(model, models).get("supported_reasoning_levels"))
    efforts = [string(level.get("effort")) for level in levels]
    if effort and efforts and effort not in efforts:
        yield f"{model} does not support the effort {effort}. It takes {', '.join(efforts)}."


def is_unlisted(reviewer: Reviewer) -> bool:
    """Whether a model of OpenAI's is missing from the catalog, as older ones that work are."""
    models = reviewer.known_models(Deadline.after(_SECONDS))
    return reviewer.provider.name == OPENAI and not catalog.entry_of(reviewer.model, models)


def _misspelt(model: str, slugs: list[str]) -> str | None:
    """The catalog's name that was meant. Another version or variant of a model is no typo."""
    meant = next(iter(get_close_matches(model.lower(), slugs, 1, cutoff=0.8)), None)
    if not meant or model in slugs or any(model.startswith(f"{slug}-") for slug in slugs):
        return None
    shapes = {re.sub(r"[\d.]+", "0", slug) for slug in slugs}
    return None if re.sub(r"[\d.]+", "0", model) in shapes else meant


def _without_thinking(server: _Server, model: str) -> Iterator[str]:
    url = f"{server.url.removesuffix('/v1')}/api/show"
    capabilities = server.request(url, json.dumps({"model": model}).encode())[1].get("capabilities")
    if isinstance(capabilities, list) and "thinking" not in capabilities:
        yield f"{model} supports no effort. Run `advisor-config set` without one."


class _Server:
    """A provider's server, asked with its own credentials and headers."""

    def __init__(self, reviewer: Reviewer) -> None:
        provider, variables = reviewer.provider, reviewer.credentials.variables
        address = urlsplit("" if provider.uses_login else reviewer.base_url.rstrip("/"))
        self.host = address.netloc.rpartition("@")[2]
        self.url = address._replace(netloc=self.host).geturl()  # urllib knows no login in a URL.
        self._query = urlencode(table(provider.table.get("query_params")))
        self._headers = {
            "Content-Type": "application/json",
            **table(provider.table.get("http_headers")),
        }
        for header, name in table(provider.table.get("env_http_headers")).items():
            if name in variables:
                self._headers[header] = variables[name]
        token = provider.table.get("experimental_bearer_token")
        if key := variables.get(provider.key_variable, token):
            self._headers["Authorization"] = f"Bearer {key}"

    def models(self) -> list[str]:
        """Empty where the server does not say. Azure lists models, but is asked for deployments."""
        listed = [] if "azure" in self.host else self.request(f"{self.url}/models")[1].get("data")
        entries = [entry for entry in tables(listed) if string(entry.get("id"))]
        return [name for entry in entries for name in {entry["id"], *(entry.get("aliases") or ())}]

    def request(self, url: str, body: bytes | None = None) -> tuple[int, dict[str, Any]]:
        # With these handlers alone, an error is a reply, and no redirect carries the key elsewhere.
        opener = urllib.request.OpenerDirector()
        opener.add_handler(urllib.request.ProxyHandler({} if is_loopback(url) else None))
        opener.add_handler(urllib.request.HTTPHandler())
        opener.add_handler(urllib.request.HTTPSHandler())
        opener.add_handler(urllib.request.UnknownHandler())
        request = urllib.request.Request(f"{url}?{self._query}".rstrip("?"), body, self._headers)
        try:
            with opener.open(request, timeout=_REQUEST_SECONDS) as reply:
                return reply.status, parse(reply.read(_REPLY_BYTES))
        except ConnectionResetError:  # The server is there, and dislikes the request.
            return 0, {}
