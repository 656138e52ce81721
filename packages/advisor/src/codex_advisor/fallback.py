"""Getting a real review: from one reviewer, from the first that gives one, or from all at once."""

from __future__ import annotations

import contextlib
import threading
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

from . import usage_log
from ._hookline.core import activity
from .config import Choice, Config
from .failures import Code, Failure
from .findings import Review
from .grounding import mark_unverified
from .names import NAME
from .prompt import Prompt, Rendered
from .reviewer import context
from .reviewer.client import Reviewer
from .reviewer.context import Overflow
from .reviewer.provider import UserCodex
from .reviewer.scratch import Deadline

# A reviewer that hangs must leave its fallbacks some of the time.
_SHARE_WITH_FALLBACKS = 2 / 3
_SHORTER_RETRIES = 3
_PADDING = "That is the whole request. Give your verdict first, and then your findings.\n"


@dataclass(frozen=True)
class Advice:
    review: Review
    reviewer: Choice
    sent: Rendered
    usage: Counter[str]  # of every attempt
    skipped: list[tuple[Choice, Code]]


class FallbackChain:
    """`call` holds the `thread`, `turn` and `mode` that name this call in the usage log."""

    def __init__(self, config: Config, user: UserCodex, call: dict[str, str]) -> None:
        self._config = config
        self._user = user
        self._call = call

    def ask(
        self, prompt: Prompt, deadline: Deadline, spend: Callable[[], None] | None = None
    ) -> Advice:
        """`spend` is called once, before the first model is asked, and may refuse."""
        failures: list[tuple[Choice, Failure]] = []
        usage: Counter[str] = Counter()
        for choice in self._config.reviewers:
            is_last = choice is self._config.reviewers[-1]
            try:
                attempts = self._prepare(choice, usage)
                if spend:
                    spend()
                    spend = None
                own_deadline = deadline if is_last else deadline.share(_SHARE_WITH_FALLBACKS)
                advice = attempts.until_it_fits(prompt, own_deadline)
            except Failure as failure:
                if failure.code in (Code.CANCELLED, Code.BUDGET_SPENT):
                    raise
                failures.append((choice, failure))
            else:
                return replace(advice, skipped=[(who, failure.code) for who, failure in failures])
        (_, first), *others = failures
        also = "".join(f" Fallback {choice.key}: {failure.code}." for choice, failure in others)
        raise Failure(first.code, f"{first}{also}")

    def ask_all(self, prompt: Prompt) -> dict[str, Advice | Failure]:
        """Each reviewer's outcome, under its name. All are asked at the same time."""
        interrupted = threading.Event()
        deadline = Deadline.after(self._config.timeout, interrupted.is_set)

        def ask(choice: Choice) -> Advice | Failure:
            try:
                return self._prepare(choice, Counter()).until_it_fits(prompt, deadline)
            except Failure as failure:
                return failure

        choices = {str(choice): choice for choice in self._config.reviewers}
        with ThreadPoolExecutor(len(choices)) as pool:
            try:
                return dict(zip(choices, pool.map(ask, choices.values()), strict=True))
            finally:
                interrupted.set()

    def log_reuse(self) -> None:
        _log(self._call, self._config.reviewers[0], "reused")

    def _prepare(self, choice: Choice, usage: Counter[str]) -> _Attempts:
        try:
            reviewer = Reviewer(choice, self._config.codex_bin, self._user)
        except Failure as failure:
            _log(self._call, choice, failure.code)
            raise
        return _Attempts(reviewer, self._call, usage)


class _Attempts:
    """One reviewer's tries at one review. Their tokens are added to `usage`."""

    def __init__(self, reviewer: Reviewer, call: dict[str, str], usage: Counter[str]) -> None:
        self._reviewer = reviewer
        self._name = reviewer.choice.key
        self._call = call
        self._usage = usage

    def until_it_fits(self, prompt: Prompt, deadline: Deadline) -> Advice:
        tokens = self._reviewer.context_tokens(deadline)
        sent = prompt.render(context.max_bytes(tokens) if tokens else None)
        retries = _SHORTER_RETRIES
        while True:
            try:
                review = self._review(sent, deadline)
                break
            except Overflow as overflow:
                self._reviewer.remember_context(overflow.context)
                shorter = prompt.render(overflow.shorter(sent.size))
                if not retries or shorter.size >= sent.size or not shorter.is_useful:
                    raise
                sent, retries = shorter, retries - 1
        review = replace(review, text=mark_unverified(review.text, sent.text))
        if prompt.mode != "ping":
            activity.record(NAME, reviews=1)
        return Advice(review, self._reviewer.choice, sent, self._usage, [])

    def _review(self, sent: Rendered, deadline: Deadline) -> Review:
        if not sent.is_useful:
            raise Failure(
                Code.CONTEXT_OVERFLOW,
                f"The context of {self._name} leaves no room for anything to review. Give its"
                " server a larger one, or raise contextTokens in advisor.json.",
            )
        try:
            return self._attempt(sent, deadline)
        except Failure as failure:
            # An empty answer is the one failure that is worth an identical second try.
            if failure.code is not Code.EMPTY_ANSWER:
                raise
        return self._attempt(sent, deadline)

    def _attempt(self, sent: Rendered, deadline: Deadline) -> Review:
        started = time.monotonic()
        outcome: str = Code.INTERNAL_ERROR
        usage: Counter[str] = Counter()
        try:
            review = self._parse(self._whole_answer(sent, deadline, usage))
            outcome = "ok"
            return review
        except Failure as failure:
            outcome = failure.code
            raise
        finally:
            self._usage.update(usage)
            figures = {"seconds": round(time.monotonic() - started, 2), **usage}
            _log(self._call, self._reviewer.choice, outcome, prompt_chars=len(sent.text), **figures)

    def _whole_answer(self, sent: Rendered, deadline: Deadline, usage: Counter[str]) -> str:
        """An answer to the whole prompt. Ollama drops what does not fit, and says nothing."""

        def ask(text: str) -> tuple[str, int]:
            answer = self._reviewer.ask(sent.instructions, text, deadline, self._call["thread"])
            usage.update(answer.usage)
            return answer.text, answer.prompt_tokens

        text, counted = ask(sent.text)
        if context.was_cut(sent.instructions + sent.text, counted):
            raise Overflow.from_cut(self._name, counted)
        if context.looks_like_limit(counted) and not self._reviewer.provider.uses_login:
            # It may be chance. If a longer prompt is counted the same, it is not.
            text, recounted = ask(sent.text + _PADDING)
            if 0 < recounted <= counted:
                raise Overflow.from_cut(self._name, counted)
        return text

    def _parse(self, answer: str) -> Review:
        if not answer:
            raise Failure(
                Code.EMPTY_ANSWER,
                f"{self._name} answered twice with no text. Try a lower effort or another model,"
                " with `advisor-config set`.",
            )
        if review := Review.parse(answer):
            return review
        raise Failure(
            Code.NO_VERDICT,
            f"{self._name} gave no verdict, so its answer was thrown away. Choose a more capable"
            " model, or add fallbackModels to advisor.json.",
        )


def _log(call: dict[str, str], choice: Choice, outcome: str, **figures: float) -> None:
    # Advice that is paid for is delivered even when the log cannot be written.
    with contextlib.suppress(OSError):
        usage_log.record(**call, model=choice.key, effort=choice.effort, outcome=outcome, **figures)
