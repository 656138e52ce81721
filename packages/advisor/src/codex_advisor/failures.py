"""The ways a review can fail. Programs match on the codes, so a code never changes."""

from __future__ import annotations

from enum import StrEnum

from ._hookline.core.errors import HooklineError


class Code(StrEnum):
    RECURSIVE_CALL = "recursive_call"
    NO_MODEL = "no_model"
    BAD_CONFIG = "bad_config"
    EXECUTOR_BLOCKED = "executor_blocked"
    BUDGET_SPENT = "budget_spent"
    ROLLOUT_MISSING = "rollout_missing"
    THREAD_MISMATCH = "thread_mismatch"
    TURN_MISSING = "turn_missing"
    UNKNOWN_PROVIDER = "unknown_provider"
    NO_CREDENTIALS = "no_credentials"
    KEYRING_LOGIN = "keyring_login"
    CODEX_MISSING = "codex_missing"
    PROVIDER_ERROR = "provider_error"
    CONTEXT_OVERFLOW = "context_overflow"
    PROMPT_CUT = "prompt_cut"
    NO_VERDICT = "no_verdict"
    EMPTY_ANSWER = "empty_answer"
    TOOL_USE = "tool_use"
    TIMEOUT = "timeout"
    CANCELLED = "cancelled"
    PAUSED = "paused"
    BAD_REVISION = "bad_revision"
    NO_CHANGES = "no_changes"
    INTERNAL_ERROR = "internal_error"


class Failure(HooklineError):
    """No advice this time. The message gives the cause and the fix."""

    def __init__(self, code: Code, message: str) -> None:
        super().__init__(message)
        self.code = code
