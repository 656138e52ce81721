"""Ask the chosen reviewer, then each fallback in order, until one gives advice."""

from __future__ import annotations

import contextlib
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from . import usage_log
from .config import Choice, Config
from .failures import Code, Failure
from .prompt import INSTRUCTIONS, Prompt
from .reviewer.client import Reviewer
from .reviewer.provider import UserCodex
from .reviewer.scratch import Deadline

# A reviewer that hangs must leave its fallbacks some of the time.
_SHARE_WITH_FALLBACKS = 2 / 3
_SHORTER_RETRIES = 3


@dataclass(frozen=True)
class Advice:
    text: str
    reviewer: Choice
    usage: Counter[str]  # of every attempt
    skipped: list[tuple[Choice, Code]]


class FallbackChain:
    """`call` holds the fields that name this call in the usage log."""

    def __init__(self, config: Config, call: dict[str, str], user: UserCodex | None = None) -> None:
        self._user = user
        self._config = config
        self._call = call
        self._usage: Counter[str] = Counter()

    def ask(self, prompt: Prompt, deadline: Deadline, spend: Callable[[], None]) -> Advice:
        """`spend` is called once, before the first model is asked, and may refuse."""
        failures: list[tuple[Choice, Failure]] = []
        paid = False
        for choice in self._config.reviewers:
            is_last = choice is self._config.reviewers[-1]
            try:
                reviewer = self._prepare(choice)
                if not paid:
                    spend()
                    paid = True
                own_deadline = deadline if is_last else deadline.share(_SHARE_WITH_FALLBACKS)
                text = self._ask_until_it_fits(reviewer, prompt, own_deadline)
            except Failure as failure:
                if failure.code in (Code.CANCELLED, Code.BUDGET_SPENT):
                    raise
                failures.append((choice, failure))
            else:
                skipped = [(earlier, failure.code) for earlier, failure in failures]
                return Advice(text, choice, self._usage, skipped)
        raise _summary(failures)

    def log_reuse(self) -> None:
        self._log(self._config.reviewers[0], "reused")

    def _prepare(self, choice: Choice) -> Reviewer:
        try:
            return Reviewer(choice, self._config.codex_bin, self._user)
        except Failure as failure:
            self._log(choice, failure.code)
            raise

    def _ask_until_it_fits(self, reviewer: Reviewer, prompt: Prompt, deadline: Deadline) -> str:
        text = prompt.text(self._config.max_chars)
        for _ in range(_SHORTER_RETRIES):
            try:
                return self.ask_one(reviewer, text, deadline)
            except Failure as failure:
                if failure.code is not Code.CONTEXT_OVERFLOW:
                    raise
            text = prompt.text(len(text) * 2 // 5)
        return self.ask_one(reviewer, text, deadline)

    def ask_one(self, reviewer: Reviewer, text: str, deadline: Deadline) -> str:
        """An empty answer is the one failure that is worth an identical second try."""
        for _ in range(2):
            if answer := self._attempt(reviewer, text, deadline):
                return answer
        raise Failure(
            Code.EMPTY_ANSWER,
            f"{reviewer.choice.key} answered twice with no text. Try a lower effort or another"
            " model, with `advisor-config set`.",
        )

    def _attempt(self, reviewer: Reviewer, text: str, deadline: Deadline) -> str:
        started = time.monotonic()
        outcome: str = Code.INTERNAL_ERROR
        usage: dict[str, int] = {}
        try:
            answer = reviewer.ask(INSTRUCTIONS, text, deadline)
            outcome, usage = "ok" if answer.text else Code.EMPTY_ANSWER, answer.usage
            return answer.text
        except Failure as failure:
            outcome = failure.code
            raise
        finally:
            self._usage.update(usage)
            seconds = round(time.monotonic() - started, 2)
            self._log(reviewer.choice, outcome, seconds=seconds, prompt_chars=len(text), **usage)

    def _log(self, choice: Choice, outcome: str, **figures: float) -> None:
        # Advice that is paid for is delivered even when the log cannot be written.
        with contextlib.suppress(OSError):
            usage_log.record(
                **self._call, model=choice.key, effort=choice.effort, outcome=outcome, **figures
            )


def _summary(failures: list[tuple[Choice, Failure]]) -> Failure:
    (_, first), *others = failures
    also = "".join(f" Fallback {choice.key}: {failure.code}." for choice, failure in others)
    return Failure(first.code, f"{first}{also}")
