"""crosmos's REST API."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Sequence

from . import tags
from ._hookline.core.rollout.fields import tables
from ._hookline.memory.model import ASSISTANT, NOTE, Record, Session, identities
from ._hookline.memory.replica.api import Api, Client, Found, Json
from ._hookline.memory.replica.errors import BackendError, ConfigurationError, RateLimitError
from ._hookline.memory.replica.outbox import Item, Outbox
from .replica import CrosmosReplica
from .spaces import Space

# A hit comes back with its whole source, so a conversation stays well under the server's limits.
_BATCH_CHARS = 30_000
# The server counts UTF-16 units, of which a character may take two.
_MESSAGE_CHARS = 45_000
_QUERY_UNITS = 3000
_MOST_HITS = 50
# The reranker lets its best candidate through however poor it is. Above this, it means it.
_SURE_SCORE = 0.75
_FREE_PLAN_RPM = 10
_QUOTA_PAUSE_SECONDS = 6 * 3600
_KEY_ADVICE = "set CROSMOS_API_KEY, or enter a key with `crosmos-recall install --new-key`"


class CrosmosApi(Api):
    batch_limit = 100

    def __init__(self, url: str, key: str, timeout: float, replica: CrosmosReplica) -> None:
        super().__init__(Client(url, "/api/v1", key, timeout, _KEY_ADVICE))
        self._space = Space(self.client, replica)
        self._visibility = replica.visibility_of
        self._sent: deque[float] = deque()
        self._rpm: int | None = None

    def check(self) -> str:
        id = self._space.id(remember=False)
        if id is None:
            return "no space yet; the first capture creates one"
        try:
            return f"space {self.client.get(f'/spaces/{id}').get('name')} ({id})"
        except ConfigurationError as error:
            if error.status != 404:
                raise
            raise ConfigurationError(f"This key has no space {id}; fix spaceId.") from error

    def batch(self, items: Sequence[Item]) -> Sequence[Item]:
        """A note alone, or a run of one session's messages that ends with an answer if it can."""
        if items[0].record.role == NOTE:
            return items[:1]
        size, run = len(items[0].record.text), [items[0]]
        for item in items[1:]:
            if item.record.role == NOTE or not self._go_together(run[0], item):
                return run
            if (size := size + len(item.record.text)) > _BATCH_CHARS:
                break
            run.append(item)
        ends = [n + 1 for n, item in enumerate(run) if item.record.role == ASSISTANT]
        is_cut = len(run) < len(items) or len(run) == self.batch_limit
        return run[: ends[-1]] if is_cut and ends else run

    def pace(self) -> float:
        """Searches and ingests share one limit, and a backlog may have half of it."""
        while self._sent and self._sent[0] < time.monotonic() - 60:
            self._sent.popleft()
        if len(self._sent) < _FREE_PLAN_RPM // 2 or len(self._sent) < self._rate_limit() / 2:
            return 0
        return self._sent[0] + 60 - time.monotonic()

    def send(self, items: Sequence[Item], outbox: Outbox) -> str:
        first = items[0]
        meta = {
            "source": "codex:save" if first.record.role == NOTE else "codex:session",
            "project": first.label,
            "branch": first.record.branch,
            "hookline_project": tags.project_tag(first.record.project),
            "hookline_batch": first.batch,
        }
        common = {"visibility": self._visibility(first.record), "meta": meta}
        if first.record.role == NOTE:
            pieces = _pieces(first.record)
            sources = [{"content": text, "content_type": "text", **common} for text in pieces]
            reply = self._post("/sources", {"sources": sources}, create=True)
        else:
            reply = self._post("/conversations", _conversation(items) | common, create=True)
        self._sent.append(time.monotonic())
        return str(reply.get("source_id") or next(iter(reply.get("source_ids") or []), ""))

    def find(self, items: Sequence[Item], outbox: Outbox) -> str | None:
        """Ingest has no idempotency key, but the space's newest sources show their metadata."""
        if (space := self._space.id()) is None:
            return None
        newest = self.client.get("/sources", space_id=space, limit=100)
        for source in tables(newest.get("sources")):
            meta = source.get("meta")
            if isinstance(meta, dict) and meta.get("hookline_batch") == items[0].batch:
                return str(source.get("id", ""))
        return None

    def mark(self, record: Record, remote: str) -> str:
        return tags.record_tag(record)

    def search(self, session: Session, label: str, query: str, limit: int) -> list[Found]:
        # More than the limit, since other projects' hits are dropped only afterwards.
        wanted = min(_MOST_HITS, max(20, 4 * limit))
        body = {"query": _shortened(query), "limit": wanted, "include_source": True}
        ours, hits = set(map(tags.project_tag, identities(session))), []
        for candidate in tables(self._post("/search", body, create=False).get("candidates")):
            source = str(candidate.get("source") or "")
            project, marks = tags.read(source or str(candidate.get("content") or ""))
            # Without its source, nothing says that an untagged hit is not another project's.
            if project in ours or (source and project is None):
                hits.append(_found(candidate, marks))
        return [hit for hit in hits if hit.record.text]

    def _go_together(self, one: Item, other: Item) -> bool:
        """A request has one session and one visibility."""
        sessions = {(item.session.project, item.session.id) for item in (one, other)}
        return len(sessions) == 1 and self._visibility(one.record) == self._visibility(other.record)

    def _post(self, path: str, body: Json, *, create: bool) -> Json:
        """Post to the space, and look that up once more if it has gone."""
        for is_last_try in (False, True):
            if (space := self._space.id(create=create)) is None:
                break
            try:
                return self.client.post(path, {"space_id": space, **body})
            except RateLimitError as error:
                raise _as_quota(error) or error from None
            except ConfigurationError as error:
                if error.status != 404 or is_last_try:
                    raise
                self._space.forget(space)
        return {}

    def _rate_limit(self) -> float:
        if self._rpm is None:
            try:
                rpm = self.client.get("/usage").get("rate_limit_rpm")
            except BackendError:
                rpm = None  # The 429s will have to do.
            self._rpm = rpm if isinstance(rpm, int) else 0
        return self._rpm if self._rpm > 0 else float("inf")


def _as_quota(error: RateLimitError) -> ConfigurationError | None:
    detail = error.reply.get("detail")
    if not isinstance(detail, dict) or detail.get("error") != "quota_exceeded":
        return None
    return ConfigurationError(
        "The crosmos plan's quota is used up; run `crosmos-recall sync` once it is renewed.",
        wait=_QUOTA_PAUSE_SECONDS,
    )


def _conversation(items: Sequence[Item]) -> Json:
    messages = [
        {"role": item.record.role, "content": text}
        for item in items
        for text in _pieces(item.record)
    ]
    first = items[0]
    known = {"session_id": first.session.id[:127], "session_date": first.record.time}
    return {"messages": messages, **{name: value for name, value in known.items() if value}}


def _pieces(record: Record) -> list[str]:
    """The record's text as tagged messages. The server's database cannot store a NUL."""
    text = record.text.replace("\0", "\ufffd")
    if record.details.get("subagent"):
        text = f"(A subagent's report) {text}"
    starts = range(0, len(text) or 1, _MESSAGE_CHARS)
    return [tags.tagged(record, text[start : start + _MESSAGE_CHARS]) for start in starts]


def _shortened(query: str) -> str:
    """Keeps both ends, since a long prompt often has its question last."""
    units = query.replace("\0", " ").encode("utf-16-le", errors="replace")
    if len(units) > 2 * _QUERY_UNITS:
        half = _QUERY_UNITS - 2  # bytes
        units = units[:half] + " ".encode("utf-16-le") + units[-half:]
    return units.decode("utf-16-le", errors="ignore")


def _found(candidate: Json, marks: Sequence[str]) -> Found:
    when = str(candidate.get("event_time") or candidate.get("created_at") or "")
    text, score = tags.untagged(str(candidate.get("content") or "")), candidate.get("score")
    id, owner = str(candidate.get("memory_id", "")), str(candidate.get("owner_name") or "")
    record = Record(id, "", when, NOTE, text, author=owner, details={"backend": "crosmos"})
    return Found(record, marks, sure=isinstance(score, int | float) and score >= _SURE_SCORE)
