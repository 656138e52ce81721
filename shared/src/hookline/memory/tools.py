"""The MCP tools' names and arguments."""

from __future__ import annotations

from ..core.mcp.tools import Tool

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from ..core.mcp.tools import Call
    from .profile import Profile

_QUERY = {"type": "string", "description": "Words, identifiers or a question."}
_LIMIT = {"type": "integer", "minimum": 1, "maximum": 50, "default": 10}
_SPAN = {
    "since": {"type": "string", "description": "A date or time, or words such as yesterday."},
    "until": {"type": "string", "description": "Likewise. A day counts to its end."},
}


def _listed(what: str) -> dict[str, str]:
    return {"type": "string", "description": f"{what}, separated by commas."}


def tools(profile: Profile) -> list[Tool]:
    def answer(name: str) -> Callable[[Call], str]:
        def run(call: Call) -> str:
            from .tool_handlers import ToolHandlers

            text: str = getattr(ToolHandlers(profile, call), name)()
            return text

        return run

    kept = "prompts, answers, tool calls" if profile.captures_tools else "prompts, answers"
    return [
        Tool(
            "memory_save",
            "Save a lasting fact, decision or preference for this project's later sessions.",
            answer("save"),
            parameters={
                "content": {"type": "string", "description": "The note. It must stand alone."},
                "type": {
                    "type": "string",
                    "description": (
                        "pattern, architecture, bug, workflow or fact; or preference, for a"
                        " standing wish that the user has stated, which every session is then told."
                    ),
                },
                "concepts": _listed("More words to find it by"),
                "files": _listed("The paths that it is about"),
            },
            required=["content"],
        ),
        Tool(
            "memory_recall",
            f"Search this project's earlier {kept} and notes. With only `since`, list the work of"
            " that time.",
            answer("recall"),
            parameters={
                "query": _QUERY,
                "limit": _LIMIT,
                **_SPAN,
                "format": {
                    "type": "string",
                    "enum": ["full", "compact", "narrative"],
                    "default": "full",
                },
                "token_budget": {"type": "integer", "minimum": 100, "default": 2500},
            },
            read_only=True,
        ),
        Tool(
            "memory_smart_search",
            "List short hits for a query, or with expandIds read chosen records in full.",
            answer("smart_search"),
            parameters={
                "query": _QUERY,
                "expandIds": _listed("Record ids"),
                "limit": _LIMIT,
                **_SPAN,
            },
            read_only=True,
        ),
        Tool(
            "memory_sessions",
            "List this project's latest sessions.",
            answer("sessions"),
            parameters={"limit": _LIMIT, **_SPAN},
            read_only=True,
        ),
        Tool(
            "memory_forget",
            "Erase records, or a whole session, when the user asks for that.",
            answer("forget"),
            parameters={"ids": _listed("Record ids"), "sessionId": {"type": "string"}},
            destructive=True,
        ),
    ]
