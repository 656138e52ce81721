"""The time limit of a guard. Codex lets a call run when its hook times out."""

from __future__ import annotations

import signal
import sys
import time
from contextvars import ContextVar

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import TypeVar

    T = TypeVar("T")

# How long an action that has caught DeadlineExceeded may take to word its answer.
_GRACE_SECONDS = 2.0
_END = ContextVar("deadline", default=float("inf"))


class DeadlineExceeded(BaseException):
    """Like KeyboardInterrupt it can come from any line, and `except Exception` lets it by."""

    def __str__(self) -> str:
        return "the check ran out of time"


def remaining() -> float:
    """The timeout for a program that the action runs. Outside `run` it is a minute."""
    return min(_END.get() - time.monotonic(), 60)


def check() -> None:
    if time.monotonic() >= _END.get():
        # Or the alarm for this same moment would interrupt the wording of the answer.
        _END.set(_END.get() + _GRACE_SECONDS)
        raise DeadlineExceeded


def run(action: Callable[[], T], seconds: float) -> T:
    """Return or raise in time, even if the action is stuck in a system call."""
    if sys.platform == "win32":
        return _run_in_thread(action, seconds)
    try:
        handler = signal.signal(signal.SIGALRM, lambda *_: check())
    except ValueError:  # Only the main thread gets signals, and the MCP server uses others.
        return _run_in_thread(action, seconds)
    token = _END.set(time.monotonic() + seconds)
    timer = signal.setitimer(signal.ITIMER_REAL, seconds, _GRACE_SECONDS)
    try:
        return action()
    finally:
        signal.setitimer(signal.ITIMER_REAL, *timer)
        signal.signal(signal.SIGALRM, handler)
        _END.reset(token)


def _run_in_thread(action: Callable[[], T], seconds: float) -> T:
    """A thread cannot be stopped: it ends at its next `check`, and is not waited for."""
    import threading

    results: list[T] = []
    faults: list[BaseException] = []

    def work() -> None:
        _END.set(time.monotonic() + seconds)
        try:
            results.append(action())
        except BaseException as fault:
            faults.append(fault)

    worker = threading.Thread(target=work, daemon=True)
    worker.start()
    worker.join(seconds + _GRACE_SECONDS)
    if not results:
        raise faults[0] if faults else DeadlineExceeded
    return results[0]
