"""The decision that a rule cites, for its denial to quote."""

from __future__ import annotations

from .._hookline.core.errors import HooklineError
from .base import KnowledgeBase
from .entry import one_line


def quote(project_root: str, decision_id: str) -> str | None:
    try:
        decision = KnowledgeBase(project_root).find(decision_id, ("decisions",))
    except HooklineError:
        return None  # The rule holds without it.
    if decision is None:
        return None
    words = one_line(f"{decision.title}: {decision.text}".removesuffix(": "), 400)
    return words if decision.is_open else f"{words} (archived)"
