"""What a session has spent, and how its last review went. The server and the hooks share it."""

from __future__ import annotations

from ._hookline.core.marks import Marks
from .failures import Code, Failure
from .names import NAME

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .config import Config

QUIET_SECONDS_AFTER_FAILURE = 600


class Budget:
    """Each review takes a numbered mark, so that parallel calls cannot overspend."""

    def __init__(self, session_id: str, turn_id: str) -> None:
        self._marks = Marks(NAME, f"session {session_id}")
        self._turn = turn_id

    def spend(self, config: Config) -> None:
        for setting, series, limit in self._budgets(config):
            if not any(self._marks.first(f"{series} {n}") for n in range(1, limit + 1)):
                raise Failure(
                    Code.BUDGET_SPENT,
                    f"The limit of {limit} reviews is reached. Raise {setting} in advisor.json.",
                )

    def allows_review(self, config: Config, executor: str) -> bool:
        """Whether a call now stands a fair chance of bringing advice."""
        if any(self._marks.has(f"{series} {limit}") for _, series, limit in self._budgets(config)):
            return False
        if self._marks.has(f"failed in {self._turn}") or self._marks.has(f"blocked {executor}"):
            return False
        since_failure = self._marks.age("failed")
        return since_failure is None or since_failure > QUIET_SECONDS_AFTER_FAILURE

    def note_success(self, executor: str) -> None:
        self._marks.discard("failed")
        self._marks.discard(f"blocked {executor}")

    def note_failure(self, executor: str, code: Code) -> None:
        try:
            self._marks.first(f"failed in {self._turn}")
            if code is Code.EXECUTOR_BLOCKED:
                self._marks.first(f"blocked {executor}")
            elif code not in (Code.BUDGET_SPENT, Code.CANCELLED):
                self._marks.renew("failed")
        except OSError:
            pass  # The failure being reported matters more, and may be this same full disk.

    def _budgets(self, config: Config) -> list[tuple[str, str, int]]:
        return [
            ("maxCallsPerTurn", f"review in {self._turn}", config.calls_per_turn),
            ("maxCallsPerSession", "review", config.calls_per_session),
        ]
