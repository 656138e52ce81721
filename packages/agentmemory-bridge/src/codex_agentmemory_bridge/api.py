"""agentmemory's REST API, for release 0.9.29 and later ones alike."""

from __future__ import annotations

import re
from collections.abc import Sequence

from . import observations
from ._hookline.core import log
from ._hookline.core.rollout.fields import table, tables
from ._hookline.memory.model import NOTE, Record, Session, identities
from ._hookline.memory.replica.api import Api, Client, Found, Json
from ._hookline.memory.replica.errors import ConfigurationError, RejectedError
from ._hookline.memory.replica.outbox import END, START, Item, Outbox
from ._hookline.memory.text import both_ends, digest
from .project_collisions import ProjectCollisions
from .replica import INTENT
from .settings import NAME

# The server takes 500 observations in a session. These shares of them may go to routine calls
# and to pre_tool_use; the rest is for prompts, answers, edits and failures.
_SHARES = {"routine": 200, INTENT: 100}
# It filters by project only among the best ten times this many hits of all projects.
_WIDEST_SEARCH = 100
_QUERY_ENDS = 1000
_TAG = re.compile(r"hookline[0-9a-f]{16}")
_PART = re.compile(r"-part\d+\Z")
_ADVICE = "set AGENTMEMORY_SECRET, or run `agentmemory-bridge settings secret VALUE`"


class AgentmemoryApi(Api):
    def __init__(self, url: str, secret: str, timeout: float, *, named_by_user: bool) -> None:
        super().__init__(Client(url, "/agentmemory", secret, timeout, _ADVICE))
        # Projects that the user gave one name are meant to share.
        self._named_by_user = named_by_user

    def check(self) -> str:
        health = self.client.get("/health")
        if health.get("service") != "agentmemory":
            raise ConfigurationError(
                f"{self.client.place} is no agentmemory server; check the address."
            )
        return f"agentmemory {health.get('version', '')}".strip()

    def send(self, items: Sequence[Item], outbox: Outbox) -> str | None:
        item = items[0]
        if item.kind == START:
            self.client.post("/session/start", _whereabouts(item, item.session.id))
            return ""
        if item.kind == END:
            for part in range(outbox.counter(_parts(item)) + 1):
                self.client.post("/session/end", {"sessionId": _name(item, part), "final": True})
            return ""
        if item.record.role == NOTE:
            return self._remember(item)
        return self._observe_within_share(item, outbox)

    def find(self, items: Sequence[Item], outbox: Outbox) -> str | None:
        """0.9.29 knows a repeat for five minutes only, and not after a restart."""
        item = items[0]
        if item.kind in (START, END):
            return None  # Either can be repeated without harm.
        if item.record.role == NOTE:
            notes = self._search(item.label, item.record.text)
            copies = [each for each in notes if observations.text_of(each) == item.record.text]
            copies = [each for each in copies if _tag(item.record.project) in _tags_of(each)]
        else:
            session = _name(item, outbox.counter(_parts(item)))
            stored = self.client.get("/observations", sessionId=session).get("observations")
            copies = [each for each in tables(stored) if observations.is_copy(each, item)]
        return str(copies[0].get("id", "")) if copies else None

    def search(self, session: Session, label: str, query: str, limit: int) -> list[Found]:
        """`smart-search` would return other projects' hits, so this is always `search`."""
        hits = [each for each in self._search(label, query) if observations.text_of(each)]
        if hits and not self._named_by_user:
            sessions = {str(each["sessionId"]) for each in hits} - {"memory"}
            ours = set(map(_tag, identities(session)))
            foreign = ProjectCollisions(self.client, session, label).foreign_sessions(sessions)
            hits = [
                each for each in hits if each["sessionId"] not in foreign and _tags_of(each) <= ours
            ]
        return [_found(each) for each in hits[: 4 * limit]]

    def summary(self, session: Session, label: str) -> str:
        if not self._named_by_user and ProjectCollisions(self.client, session, label).exist():
            return ""
        reply = self.client.post("/context", {"sessionId": session.id, "project": label})
        text = re.sub(r"</?agentmemory-context[^>]*>", "", str(reply.get("context") or ""))
        return re.sub(r'\{"id":"[0-9a-f]{16}"\} \| ', "", text)

    def _search(self, label: str, query: str) -> list[Json]:
        body = {"query": both_ends(query, _QUERY_ENDS), "project": label, "limit": _WIDEST_SEARCH}
        results = tables(self.client.post("/search", body).get("results"))
        return [
            {**each["observation"], "sessionId": str(each.get("sessionId", ""))}
            for each in results
            if isinstance(each.get("observation"), dict)
        ]

    def _remember(self, item: Item) -> str:
        details = item.record.details
        body = {
            "content": observations.note_content(item, self._search(item.label, item.record.text)),
            "project": item.label,
            "type": str(details.get("type", "fact")),
            "concepts": [*_strings(details.get("concepts")), _tag(item.record.project)],
            "files": _strings(details.get("files")),
        }
        memory = table(self.client.post("/remember", body).get("memory"))
        if replaced := _strings(memory.get("supersedes")):  # It arrived after our search.
            log.error(NAME, f"The server replaced {', '.join(replaced)} by note {item.record.id}.")
        return str(memory.get("id", ""))

    def _observe_within_share(self, item: Item, outbox: Outbox) -> str | None:
        share = "routine" if observations.is_routine(item.record) else ""
        share = INTENT if item.kind == INTENT else share
        part = outbox.counter(_parts(item))
        if share and outbox.counter(f"{share} in {_name(item, part)}") >= _SHARES[share]:
            return None
        try:
            remote = self._observe(item, part)
        except RejectedError as error:
            if "observation limit" not in str(error):
                raise
            # The session is full, and goes on under a new name.
            outbox.increase(_parts(item))
            remote = self._observe(item, part := part + 1)
        if share:
            outbox.increase(f"{share} in {_name(item, part)}")
        return remote

    def _observe(self, item: Item, part: int) -> str:
        hook_type, data = observations.describe(item)
        body = {
            "hookType": hook_type,
            **_whereabouts(item, _name(item, part)),
            "timestamp": item.record.time,
            "eventId": f"hookline-{observations.key(item)}",
            "data": data,
        }
        return str(self.client.post("/observe", body).get("observationId", ""))


def _whereabouts(item: Item, session: str) -> dict[str, str]:
    folder = item.session.root or item.session.project
    return {"sessionId": session, "project": item.label, "cwd": folder}


def _parts(item: Item) -> str:
    """The counter of the times that the item's session has filled up."""
    return f"parts of {item.session.id}"


def _name(item: Item, part: int) -> str:
    return f"{item.session.id}-part{part + 1}" if part else item.session.id


def _tag(project: str) -> str:
    """A note has no session by which to tell two projects of one name apart."""
    return f"hookline{digest(project)}"


def _tags_of(observation: Json) -> set[str]:
    return set(filter(_TAG.fullmatch, _strings(observation.get("concepts"))))


def _strings(value: object) -> list[str]:
    return [str(each) for each in value] if isinstance(value, list) else []


def _found(observation: Json) -> Found:
    id, session = str(observation.get("id", "")), _PART.sub("", observation["sessionId"])
    role = NOTE if session == "memory" else observations.role_of(observation)
    time, text = str(observation.get("timestamp", "")), observations.text_of(observation)
    record = Record(id, session, time, role, text, details={"backend": "agentmemory"})
    return Found(record, marks=[id] if id else [], copy=True)
