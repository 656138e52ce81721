"""One call of the tool, from its checks to the words of its result."""

from __future__ import annotations

import os
import time
from collections.abc import Callable

from . import config as configuration
from . import stop
from ._hookline.core import marks
from ._hookline.core.text import listed
from .budget import Budget
from .cache import ADVICE, Cached
from .config import Config
from .failures import Code, Failure
from .fallback import Advice, FallbackChain
from .names import ADVICE_HEADING, FOLLOW_UP, NAME, STOP_FOLLOW_UP
from .prompt import Prompt
from .reviewer.isolation import DEPTH_VARIABLE
from .reviewer.provider import UserCodex, codex_command_line, provider_keys
from .reviewer.scratch import Deadline
from .transcript.session import Caller, Session

_REUSED = "Reused: nothing has happened since this review."
_UNSEEN_LISTED = 5


def consult(caller: Caller, mode: str, is_cancelled: Callable[[], bool]) -> str:
    config = configuration.load()
    require_reviewer(config)
    ends_at = time.monotonic() + config.timeout
    command_line = codex_command_line()
    user = UserCodex(command_line=command_line)
    session = _open_session(config, caller, user)
    prompt = Prompt(config, mode, session, secrets=provider_keys(user))
    call = {"thread": caller.thread, "turn": caller.turn, "mode": mode}
    chain = FallbackChain(config, UserCodex(session.provider, command_line), call)

    reviewers = [(str(choice), choice.context_tokens) for choice in config.reviewers]
    state = [caller.thread, session.progress(), mode, prompt.evidence, prompt.change]
    cached = Cached(ADVICE, state, reviewers, config.max_chars, config.answer_words)
    if result := cached.load():
        chain.log_reuse()
        note = f"\n{_REUSED}"
    else:
        marks.prune(NAME)
        deadline = Deadline(ends_at, lambda: is_cancelled() or session.is_interrupted())
        budget = Budget(caller.session, caller.turn)
        advice = chain.ask(prompt, deadline, lambda: budget.spend(config))
        closing = STOP_FOLLOW_UP if advice.review.verdict == "stop" else FOLLOW_UP
        result, note = f"{describe(advice, prompt)}\n\n{closing}", ""
        cached.save(result)
    if result.endswith(STOP_FOLLOW_UP) and config.checkpoints != "off":
        stop.hold(caller.session, session.path)
    return result + note


def require_reviewer(config: Config) -> None:
    if os.environ.get(DEPTH_VARIABLE, "").strip() not in ("", "0"):
        raise Failure(
            Code.RECURSIVE_CALL,
            f"A reviewer may not ask for a review. If this is none, unset {DEPTH_VARIABLE}.",
        )
    if config.errors:
        raise Failure(Code.BAD_CONFIG, f"In advisor.json, {config.errors[0]}. Nothing was sent.")
    if not config.reviewers:
        raise Failure(
            Code.NO_MODEL,
            "No reviewer model is set. Run `codex-advisor init` or `advisor-config set MODEL`.",
        )


def _open_session(config: Config, caller: Caller, user: UserCodex) -> Session:
    try:
        session = Session(caller, provider_keys(user))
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


def describe(advice: Advice, prompt: Prompt) -> str:
    heading = (
        f"{ADVICE_HEADING} ({prompt.mode or 'automatic'}) by {advice.reviewer},"
        f" {advice.usage['input_tokens']} tokens in and {advice.usage['output_tokens']} out"
    )
    parts = [heading, advice.review.text, "\n".join(notes_on(advice, prompt))]
    return "\n\n".join(filter(None, parts))


def notes_on(advice: Advice, prompt: Prompt) -> list[str]:
    """What the reviewer did not see or do."""
    notes, transcript, diff = [], advice.sent.transcript, advice.sent.diff
    if transcript and transcript.percent_left_out:
        notes.append(
            f"About {transcript.percent_left_out}% of the session was left out for length"
            f" (items shortened: {transcript.shortened}, omitted: {transcript.omitted})."
        )
    if prompt.session and prompt.session.has_pause:
        notes.append("The turns made while the advisor was paused were left out.")
    if diff and (diff.shortened or diff.omitted):
        notes.append(
            "Part of the diff was left out for length"
            f" (files shortened: {diff.shortened}, omitted: {diff.omitted})."
        )
    if unseen := prompt.change and prompt.change.unseen:
        notes.append(f"Not sent: {listed(unseen, _UNSEEN_LISTED, '; ')}.")
    unchecked = prompt.findings.unchecked_by(advice.review.text)
    if unchecked and prompt.mode == "completion":
        numbers = ", ".join(map(str, unchecked))
        notes.append(f"Earlier findings that were not checked, and stay open: {numbers}.")
    notes += [f"Skipped {reviewer}: {code}." for reviewer, code in advice.skipped]
    return notes + [f"In advisor.json, {warning}." for warning in prompt.config.warnings[:5]]
