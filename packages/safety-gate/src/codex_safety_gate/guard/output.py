"""The PostToolUse handler: a net for known secret values that a call has printed after all."""

from __future__ import annotations

import json

from .._hookline.core import known_secrets
from .._hookline.core.events import PostToolUse
from .._hookline.core.replies import Replace


def mask_output(event: PostToolUse) -> Replace | None:
    text = _text_of(event.tool_response)
    if not text.strip():
        return None
    # What a command has made up and printed, the model is meant to use.
    secrets = known_secrets.learn_from(event).without(known_secrets.PRINTED)
    if not (sources := secrets.sources_in(text)):
        return None
    from ..rules.layers import load

    if load(event.project).is_off("secret-mask"):
        return None
    names = ", ".join(sources[:5])
    return Replace(
        f"{secrets.mask(text).rstrip()}\n\n[safety-gate: the call ran. Its output is above, with"
        f" the value of {names} masked. Use a secret through its variable or file.]",
        notice=f"safety-gate: masked {names} in a call's output.",
    )


def _text_of(response: object) -> str:
    """A shell call's output is text, and an MCP tool's result an object."""
    if not isinstance(response, dict):
        return response if isinstance(response, str) else ""
    parts = response.get("content")
    parts = [part for part in parts if isinstance(part, dict)] if isinstance(parts, list) else []
    rest = [part["resource"] for part in parts if "resource" in part]
    rest += filter(None, [response.get("structuredContent")])
    texts = [str(part["text"]) for part in parts if "text" in part]
    return "\n".join([*texts, *(json.dumps(each, ensure_ascii=False) for each in rest)])
