"""The block in AGENTS.md that asks the executor to consult the advisor by itself."""

from __future__ import annotations

from .._hookline.core.extension import Scope, has_guidance, write_guidance
from .._hookline.core.text import one_line
from ..config import Config
from ..names import NAME

_SNIPPET = (
    "The MCP tool `advisor` (`mcp__advisor__advisor`; search for it if it is not listed) has a"
    " second model review this whole session."
)
_WHEN = (
    'Call `advisor({ mode: "plan" })` after looking around, before the first substantive change.',
    'Call `advisor({ mode: "blocked" })` when stuck, when evidence conflicts, or when a failure'
    " repeats.",
    'Save the work so that it lasts, then call `advisor({ mode: "completion" })` before the final'
    " response.",
    "Call `advisor()` when no mode clearly fits.",
)
_GUIDELINES = (
    "A long task deserves two reviews, and a short one seldom needs any.",
    "Follow the advice unless your evidence refutes it. Settle a conflict with one more call.",
    "On `Verdict: stop`, ask the user before you change anything.",
    "Repeat the key advice in your next message to the user.",
    "If the tool reports that it is unavailable, continue without it.",
)


def text(config: Config) -> str:
    rules = [f"- {_escaped(rule)}" for rule in (*_WHEN, *(config.guidelines or _GUIDELINES))]
    return "\n".join(["## Advisor", "", _escaped(config.snippet or _SNIPPET), "", *rules])


def is_on(scope: Scope) -> bool:
    return has_guidance(NAME, scope)


def write(scope: Scope, block: str | None) -> None:
    write_guidance(NAME, scope, block)


def _escaped(value: str) -> str:
    # The user's text must not close the block, or open a comment that hides the rest of it.
    return one_line(value).replace("<!--", "&lt;!--")
