"""What the engine asks of a backend. The store is the original, and a backend is a replica."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from .records import Record, Session
    from .store import Store


class RemoteHit:
    """A backend's answer to a query, known to belong to the project.

    Backends return their best even when it is poor, so a hit is injected only if its words
    fit the prompt, or if the backend is `sure` of it on grounds of meaning.
    """

    __slots__ = ("record", "sure")

    def __init__(self, record: Record, *, sure: bool = False) -> None:
        self.record = record
        self.sure = sure


class Backend:
    """Every method is called on a hook's path, and by default does nothing.

    `open_session`, `queue` and `close_session` run inside the store's transaction, so what
    they write commits with the records or not at all. They never touch the network.
    """

    def open_session(self, store: Store, session: Session) -> None:
        """Called once for a session, before its first records. A resume does not repeat it."""

    def queue(self, store: Store, session: Session, records: Sequence[Record]) -> None:
        """Called once with each record that this package captures, in order.

        That holds even when the other package stored the record first.
        """

    def close_session(self, store: Store, session: Session) -> None:
        """Called at the session's real end, after its last records."""

    def deliver(self, store: Store, trigger: str) -> None:
        """Start sending in the background, if anything is due. Called after the commit.

        `trigger` is the hook event's name, or `save`.
        """

    def search(
        self, store: Store, session: Session, query: str, limit: int
    ) -> Callable[[], Sequence[RemoteHit]]:
        """Start a search for the redacted query, and return a function that waits for it.

        The engine searches locally in between. The function gives up in time and never raises.
        """
        return tuple

    def opening_context(self, store: Store, session: Session) -> str:
        """The backend's own summary of recent work, for the start of a session."""
        return ""

    def warning(self, store: Store) -> str:
        """A lasting fault that the user should hear of, once in a session."""
        return ""
