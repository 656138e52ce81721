"""What is queued for crosmos, and when a batch is let go."""

from __future__ import annotations

import os
import time

from ._hookline.memory.model import ASSISTANT, FIELDS, NOTE, USER, Record
from ._hookline.memory.replica.addresses import base_of, shown
from ._hookline.memory.replica.backend import Replica
from ._hookline.memory.replica.outbox import HELD, RECORD
from ._hookline.memory.text import digest
from .sharing import was_shared_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ._hookline.core.integration import Integration
    from ._hookline.core.settings import Values
    from ._hookline.memory.model import Session
    from ._hookline.memory.replica.outbox import Outbox
    from ._hookline.memory.store import Store
    from .api import CrosmosApi
    from .credentials import Credentials

HOSTED = "https://api.crosmos.dev"

_MEANINGFUL_WORDS = 4
# A session that has said nothing for this long may have been killed, and will not end itself.
_ABANDONED_SECONDS = 600
# `save` needs no session, so a note that is this new goes by the settings alone.
_SAVING_SECONDS = 10
# In the details of an outbox item's record: the target that may get it as `org`.
_SHARED_WITH = "shared_with"


class CrosmosReplica(Replica):
    """Of `space_id` and `space_name` at most one is set. With neither, the first space is used."""

    def __init__(
        self, integration: Integration, settings: Values, credentials: Credentials
    ) -> None:
        self._key = credentials.key
        self._batch_size = settings.number("captureTurns")
        self._url = base_of(settings.text("baseUrl") or credentials.url or HOSTED, "/api/v1")
        self.space_id, self.space_name = _chosen_space(settings, credentials)
        place = shown(self._url)
        # Each key belongs to one organisation. 32 bits of a checksum tell two apart, and no more.
        self.space_key = f"{place} {digest(self._key)[:8]} {self.space_id} {self.space_name}"
        self.is_shared = settings.text("visibility") == "org"
        self.shares_history = False
        # A target of its own, so that a private project's worker leaves a shared one's items alone.
        super().__init__(integration, place, self.space_key + " org" * self.is_shared)

    def connect(self, timeout: float) -> CrosmosApi:
        from .api import CrosmosApi

        return CrosmosApi(self._url, self._key, timeout, self)

    def label(self, session: Session) -> str:
        return os.path.basename(session.project) or session.project

    def open_session(self, store: Store, session: Session) -> None:
        """crosmos knows a session only by its messages."""

    def add(self, outbox: Outbox, session: Session, label: str, record: Record) -> None:
        if self._shares(record):
            record = _with_details(record, {_SHARED_WITH: self.target})
        if record.role == NOTE:
            self.put(outbox, RECORD, session, label, record)
        elif record.role in (USER, ASSISTANT) and record.details.get("final") is not False:
            weight = int(_is_meaningful(record.text))
            self.put(outbox, RECORD, session, label, record, state=HELD, weight=weight)
            # Only the turn's answer lets a batch go, so that exchanges stay whole.
            is_answer = record.role == ASSISTANT and not record.details.get("subagent")
            if is_answer and outbox.held_weight(session) >= self._batch_size:
                outbox.release(session)

    def close_session(self, store: Store, session: Session) -> None:
        self.outbox(store).release(session)

    def deliver(self, store: Store, trigger: str) -> None:
        is_urgent = trigger in ("PreCompact", "SessionStart")
        self.outbox(store).release_idle(0 if is_urgent else _ABANDONED_SECONDS)
        super().deliver(store, trigger)

    def visibility_of(self, queued: Record) -> str:
        """`org` only if it was captured to be shared in this space, and that is still wanted."""
        return "org" if queued.details.get(_SHARED_WITH) == self.target else "private"

    def _shares(self, record: Record) -> bool:
        if not self.is_shared:
            return False
        if not self.capped:  # as only for history, in `sync --all` and `share`
            return self.shares_history
        is_being_saved = record.role == NOTE and time.time() - record.moment < _SAVING_SECONDS
        return is_being_saved or was_shared_at(record.session, record.moment)


def _with_details(record: Record, details: dict[str, str]) -> Record:
    fields = {name: getattr(record, name) for name in FIELDS}
    return Record(**fields, details=record.details | details)


def _chosen_space(settings: Values, credentials: Credentials) -> tuple[str, str]:
    """An id beats a name from the same place, but a variable beats the file."""
    id, name = settings.text("spaceId"), settings.text("spaceName")
    by_variable = {key for key, source in settings.sources.items() if source.startswith("CROSMOS_")}
    if name and (not id or ("spaceName" in by_variable and "spaceId" not in by_variable)):
        return "", name
    return id or credentials.space_id, ""


def _is_meaningful(text: str) -> bool:
    """Scripts that use no spaces start at Thai in Unicode. Their words have about two letters."""
    opening = text[:400]
    unspaced = sum(character >= "\u0e00" and character.isalpha() for character in opening)
    return len(opening.split()) + unspaced // 2 >= _MEANINGFUL_WORDS
