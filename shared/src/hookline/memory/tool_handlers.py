"""What the MCP tools do."""

from __future__ import annotations

from contextlib import contextmanager
from itertools import zip_longest

from ..core import known_secrets
from ..core.errors import HooklineError
from ..core.pause import Pauses
from ..core.receipt import sharing
from ..core.text import plural
from . import forgetting
from .capture.ingest import NO_SESSION, make_note, save_note
from .model import session_in
from .profile import refuse_if_excluded, refuse_if_off
from .recall.recent_work import PLAIN_REQUEST_WORDS, asked_span, recent_work
from .recall.selection import as_remote, is_forgotten_copy
from .search import search
from .search.query import searched_part
from .store import FOLDER, Store, pins
from .store.captures import UNDECIDED, Claims
from .store.projects import follow
from .store.sessions import list_sessions
from .text import clean, opening_fingerprint
from .text.formatting import entry, escape_markup, excerpt, frame
from .text.languages import excerpt_weights
from .text.periods import ALWAYS, Span, between

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ..core.mcp.tools import Call
    from .model import Record
    from .profile import Profile

_SHORT = 160
_LONG = 1500
_EXPANDED = 20_000
_CHARACTERS_A_TOKEN = 4
# The ranker knows no times, so this many of its best are sifted.
_DEPTH_IN_SPAN = 2000


class ToolHandlers:
    def __init__(self, profile: Profile, call: Call) -> None:
        self._profile = profile
        self._arguments = call.arguments
        self._project = call.project
        self._session = session_in(self._project, call.session_id or NO_SESSION)
        known_secrets.learn_in_thread(self._project, call.thread_id)

    def save(self) -> str:
        refuse_if_off(self._project, self._profile.name)
        details: dict[str, object] = {
            key: [clean(each, _SHORT) for each in values]
            for key in ("concepts", "files")
            if (values := self._list(key))
        }
        if kind := self._arguments.get("type"):
            details["type"] = clean(kind, _SHORT)
        note = make_note(self._session, self._arguments["content"], details)
        with self._store() as store:
            saved = save_note(store, self._profile, self._session, note)
            self._offer_to_other_packages(store, note)
            if str(kind).strip().lower() != "preference":
                return saved
            if obstacle := pins.obstacle(store, note):
                return f"{saved} It is not pinned. {obstacle}"
            pins.pin(store, note, is_shown=False)
            return f"{saved} It is pinned, so every session of this project is told it."

    def recall(self) -> str:
        size = _SHORT if self._arguments["format"] == "compact" else _LONG
        return self._search(size, self._arguments["token_budget"] * _CHARACTERS_A_TOKEN)

    def smart_search(self) -> str:
        if not (ids := self._list("expandIds")):
            return self._search(_SHORT, _EXPANDED)
        refuse_if_excluded(self._project, self._profile.name)
        with self._store() as store:
            records = forgetting.with_ids(store, self._project.id, ids)
        return frame(entry(each, excerpt(each.text, {}, _EXPANDED // len(ids))) for each in records)

    def sessions(self) -> str:
        refuse_if_excluded(self._project, self._profile.name)
        with self._store() as store:
            sessions = list_sessions(
                store, self._project.id, self._arguments["limit"], self._span()
            )
        lines = [
            f"- {each['started'][:10]} session {each['id']},"
            f" {plural(each['records'], 'record')}: {each['title']}"
            for each in sessions
        ]
        return (
            frame(map(escape_markup, lines))
            if lines
            else f"This project has no sessions {'then' if self._span() else 'yet'}."
        )

    def forget(self) -> str:
        ids, session = self._list("ids"), self._arguments.get("sessionId")
        if not ids and not session:
            raise HooklineError("memory_forget needs ids or a sessionId.")
        with self._store() as store:
            records = forgetting.with_ids(store, self._project.id, ids)
            lines = forgetting.forget(store, self._project, records, session=session or "")
        return "\n".join(lines)

    def _offer_to_other_packages(self, store: Store, note: Record) -> None:
        """The model is told of one way to save. Their next hook sends it to their backends."""
        with store.transaction():
            for name in sharing(FOLDER):
                rowid = store.rowid_of(note.project, note.id)
                if rowid and not Pauses(name, recover=True).covers(self._project):
                    Claims(store, name).add(rowid, UNDECIDED)

    def _search(self, size: int, room: int) -> str:
        refuse_if_off(self._project, self._profile.name)
        query = searched_part(clean(self._arguments.get("query", ""))).strip()
        if not query and not self._span():
            raise HooklineError("The query is empty; give some words to search for, or `since`.")
        weights = excerpt_weights(query)
        lines = []
        for record, whole in self._gather(query, self._arguments["limit"]):
            text = excerpt(whole, weights, min(size, room))
            lines.append(entry(record, text))
            if (room := room - len(lines[-1])) < _SHORT:
                break
        return frame(lines) if lines else "Nothing in this project's memory matches."

    def _gather(self, query: str, limit: int) -> list[tuple[Record, str]]:
        """A question about a time, or a time alone, gets that time's work."""
        span, work = self._span(), []
        asked = asked_span(query, may_pick_up=True) if query else span
        if asked:
            with self._store() as store:
                memories = recent_work(store, self._session, span or asked)
            work = [part for memory in memories for part in memory.parts]
            if not query or len(query.split()) <= PLAIN_REQUEST_WORDS:
                return work
        shown = {record.id for record, _ in work}
        hits = self._find(query, limit, span or ALWAYS)
        return [(hit, hit.text) for hit in hits if hit.id not in shown] + work

    def _span(self) -> Span | None:
        since, until = (self._arguments.get(name, "") for name in ("since", "until"))
        return between(since, until) if since or until else None

    def _find(self, query: str, limit: int, span: Span) -> list[Record]:
        backend, project = self._profile.backend(), self._project.id
        with self._store() as store:
            wait = backend.search(store, self._session, query, limit) if backend else tuple
            local = search(store, project, query, limit if span == ALWAYS else _DEPTH_IN_SPAN)
            known = {opening_fingerprint(record.text) for record in local}
            remote = [
                record
                for record in (as_remote(hit.record, project) for hit in wait())
                if opening_fingerprint(record.text) not in known
                and not is_forgotten_copy(store, record)
            ]
        if span != ALWAYS:
            local, remote = ([r for r in hits if _is_within(r, span)] for hits in (local, remote))
        return [each for pair in zip_longest(local, remote) for each in pair if each][:limit]

    @contextmanager
    def _store(self) -> Iterator[Store]:
        with Store() as store:
            follow(store, self._project)
            forgetting.follow_reverts(store)
            yield store

    def _list(self, name: str) -> list[str]:
        return [each.strip() for each in self._arguments.get(name, "").split(",") if each.strip()]


def _is_within(record: Record, span: Span) -> bool:
    return record.day is not None and span[0] <= record.moment <= span[1]
