"""One call of the tool, from its checks to its result."""

from __future__ import annotations

import os
import time
from collections.abc import Callable

from . import config as configuration
from ._hookline.core import marks
from .budget import Budget
from .cache import CachedAdvice
from .config import Config
from .failures import Code, Failure
from .fallback import Advice, FallbackChain
from .names import ADVICE_HEADING, FOLLOW_UP, NAME
from .prompt import Prompt
from .reviewer.isolation import DEPTH_VARIABLE
from .reviewer.provider import UserCodex, codex_command_line, known_secrets
from .reviewer.scratch import Deadline
from .transcript.session import Caller, Session

_REUSED = "Reused: nothing has happened since this review."


def consult(caller: Caller, mode: str, is_cancelled: Callable[[], bool]) -> str:
    _refuse_recursion()
    config = configuration.load()
    require_model(config)
    ends_at = time.monotonic() + config.timeout
    session = _open_session(config, caller)
    deadline = Deadline(ends_at, lambda: is_cancelled() or session.is_interrupted())
    prompt = Prompt(config, session, mode)
    user = UserCodex(session.provider, codex_command_line())
    chain = FallbackChain(
        config, {"thread": caller.thread, "turn": caller.turn, "mode": mode}, user
    )

    settings = [*map(str, config.reviewers), config.max_chars, config.answer_words]
    stored = CachedAdvice(caller.thread, session.progress(), mode, prompt.evidence, settings)
    if result := stored.load():
        chain.log_reuse()
        return f"{result}\n{_REUSED}"

    marks.prune(NAME)
    advice = chain.ask(prompt, deadline, lambda: Budget(caller.session, caller.turn).spend(config))
    unchecked = prompt.findings.unchecked_by(advice.text) if mode == "completion" else []
    result = _result(advice, mode, unchecked, config)
    stored.save(result)
    return result


def _refuse_recursion() -> None:
    if os.environ.get(DEPTH_VARIABLE, "").strip() not in ("", "0"):
        raise Failure(
            Code.RECURSIVE_CALL,
            f"A reviewer may not ask for a review. If this is none, unset {DEPTH_VARIABLE}.",
        )


def require_model(config: Config) -> None:
    if config.errors:
        raise Failure(Code.BAD_CONFIG, f"In advisor.json, {config.errors[0]}. Nothing was sent.")
    if not config.reviewers:
        raise Failure(
            Code.NO_MODEL,
            "No reviewer model is set. Run `codex-advisor init` or `advisor-config set MODEL`.",
        )


def _open_session(config: Config, caller: Caller) -> Session:
    user = UserCodex(command_line=codex_command_line())
    try:
        session = Session(caller, known_secrets(user))
    except Failure:
        # A blocked executor should hear that, and not be sent to fix something else.
        _refuse_blocked(config, caller, user.default_provider)
        raise
    _refuse_blocked(config, caller, session.provider or user.default_provider)
    return session


def _refuse_blocked(config: Config, caller: Caller, provider: str) -> None:
    if config.blocks_executor(provider, caller.model, caller.effort):
        raise Failure(
            Code.EXECUTOR_BLOCKED,
            f"The advisor is switched off for {provider}/{caller.model}. To use it, change"
            " disabledForModels in advisor.json.",
        )


def _result(advice: Advice, mode: str, unchecked: list[int], config: Config) -> str:
    notes = []
    if unchecked:
        numbers = ", ".join(map(str, unchecked))
        notes.append(f"Earlier findings that were not checked, and stay open: {numbers}.")
    notes += [f"Skipped {reviewer}: {code}." for reviewer, code in advice.skipped]
    notes += [f"In advisor.json, {warning}." for warning in config.warnings[:5]]
    heading = (
        f"{ADVICE_HEADING} ({mode or 'automatic'}) by {advice.reviewer},"
        f" {advice.usage['input_tokens']} tokens in and {advice.usage['output_tokens']} out"
    )
    return "\n".join([heading, "", advice.text, "", *notes, FOLLOW_UP])
