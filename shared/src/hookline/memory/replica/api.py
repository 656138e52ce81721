"""What a package writes to speak to its backend. Each method may raise a BackendError."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from ..records import Record, Session
from .client import Client
from .outbox import Item, Outbox


@dataclass(frozen=True)
class Found:
    """A search hit, with the marks of the delivered records that it stems from.

    A `copy` is one record's own text, perhaps cut, where other hits are the backend's wording.
    """

    record: Record
    marks: Sequence[str] = ()
    copy: bool = False
    sure: bool = False


class Api(ABC):
    batch_limit = 1

    def __init__(self, client: Client) -> None:
        self.client = client

    def batch(self, items: Sequence[Item]) -> Sequence[Item]:
        """The first of these items, and as many after it as one request can carry."""
        return items[:1]

    def pace(self) -> float:
        """Seconds for which a background worker should rest before the next batch."""
        return 0

    @abstractmethod
    def send(self, items: Sequence[Item], outbox: Outbox) -> str | None:
        """Deliver a batch. Returns the backend's id for it, or None if it was left out."""

    @abstractmethod
    def find(self, items: Sequence[Item], outbox: Outbox) -> str | None:
        """The backend's id for a batch whose reply was lost, or None if it did not arrive."""

    def mark(self, record: Record, remote: str) -> str:
        """What a search hit that stems from this record will carry."""
        return remote

    @abstractmethod
    def search(self, session: Session, label: str, query: str, limit: int) -> list[Found]:
        """The hits that belong to the session's project, best first."""

    def summary(self, session: Session, label: str) -> str:
        """The backend's account of the project's recent work, if it keeps one."""
        return ""

    @abstractmethod
    def check(self) -> str:
        """Prove the address and the key without changing anything, and describe the backend."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.client.close()
