"""What a handler may answer, and the only code that writes Codex's hook output."""

from __future__ import annotations

import json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

# Codex cuts the middle out of context that is longer than 10,000 bytes.
MAX_BYTES = 9_900
_MAX_RESULT_BYTES = 60_000


class Reply:
    """Text for the model, with an optional `notice` that only the user sees."""

    __slots__ = ("notice", "text")

    def __init__(self, text: str, *, notice: str = "") -> None:
        if not text.strip():
            # Codex takes a denial without a reason for a failed hook, and runs the call.
            raise ValueError(f"{type(self).__name__} needs some text")
        self.text = text
        self.notice = notice

    def __eq__(self, other: object) -> bool:
        return repr(self) == repr(other)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.text!r}, notice={self.notice!r})"

    def wire(self, event_name: str) -> dict[str, object]:
        raise NotImplementedError


class Deny(Reply):
    """Stop a tool call. The model is told the reason."""

    __slots__ = ()

    def wire(self, event_name: str) -> dict[str, object]:
        decision = {"permissionDecision": "deny", "permissionDecisionReason": clip(self.text)}
        return {"hookSpecificOutput": {"hookEventName": event_name, **decision}}


class Context(Reply):
    """Add a developer message to the model's next request."""

    __slots__ = ()

    def wire(self, event_name: str) -> dict[str, object]:
        context = clip(self.text)
        return {"hookSpecificOutput": {"hookEventName": event_name, "additionalContext": context}}


class Continue(Reply):
    """Keep a turn from ending. The model gets the text as a new prompt."""

    __slots__ = ()

    def wire(self, event_name: str) -> dict[str, object]:
        return {"decision": "block", "reason": clip(self.text)}


class Replace(Reply):
    """Give the model this text in the place of a tool's result. A code-mode cell ends with it."""

    __slots__ = ()

    def wire(self, event_name: str) -> dict[str, object]:
        # With `continue: false` a cell would still get the real result.
        return {"decision": "block", "reason": clip(self.text, _MAX_RESULT_BYTES)}


def encode(event_name: str, reply: Reply | None, notices: Sequence[str] = ()) -> str:
    """A hook's output: one JSON object, or nothing when there is nothing to say."""
    output = reply.wire(event_name) if reply else {}
    if notice := "\n".join(filter(None, [reply.notice if reply else "", *notices])):
        from .terminal import printable

        output["systemMessage"] = clip(printable(notice))
    return json.dumps(output, ensure_ascii=False) if output else ""


def clip(text: str, limit: int = MAX_BYTES) -> str:
    """Cut text to `limit` UTF-8 bytes, and drop lone surrogates, which Codex cannot parse."""
    encoded = text.encode(errors="replace")
    if len(encoded) > limit:
        encoded = encoded[: limit - 6] + b" [cut]"
    return encoded.decode(errors="ignore")
