"""The crosmos API, with its validation, spaces, visibility, rate limit and quota.

Where the service has an LLM extract facts, each message here becomes one memory.
"""

import re
import time
import uuid
from datetime import UTC, datetime

from .server import Reply, Stub, words

_LARGEST_BODY = 10 * 1024 * 1024
_NOT_LISTED = ("content", "owner", "visibility")


class Crosmos(Stub):
    """`extract` turns a message into a memory's text. `pinned` ties the key to the first space.

    The organisation has two users. Each sees their own rows, and the other's `org` rows.
    """

    key = "csk_" + "0123456789abcdef" * 2
    teammate_key = "csk_" + "fedcba9876543210" * 2

    def __init__(self, spaces=("main",), *, rpm=300, pinned=False):
        self.rpm, self.window, self.pinned = rpm, 60, pinned
        self.quota_exceeded = False
        self.extract = str
        self._user = None  # whose request is being answered
        self.spaces = [_space({"name": name}) for name in spaces]
        self.sources, self.memories, self._counted = [], [], []
        super().__init__()

    @property
    def env(self):
        return {"CROSMOS_API_BASE_URL": self.url, "CROSMOS_API_KEY": self.key}

    def texts(self, space=None):
        """The messages and notes that were taken in, in order."""
        return [each["message"] for each in self.memories if space in (None, each["space_id"])]

    def plant(self, text):
        """Add a memory as another crosmos tool would."""
        with self.lock:
            self._user = "Ada"
            self._add_source(self.spaces[0]["id"], text, [text], {}, "private")

    def answer(self, request):
        if request.path == "/health":
            return Reply(200, {"status": "ok"})
        users = {f"Bearer {self.key}": "Ada", f"Bearer {self.teammate_key}": "Ben"}
        self._user = users.get(request.headers.get("authorization"))
        if self._user is None:
            return Reply(401, {"detail": "Invalid API key", "request_id": _id()})
        if len(request.raw) > _LARGEST_BODY:
            return Reply(413, {"detail": "Request body too large"})
        route = re.fullmatch(r"/api/v1/(\w+)(?:/([^/]+))?", request.path)
        handler = route and getattr(self, f"_{request.method.lower()}_{route[1]}", None)
        if not handler:
            return Reply(404, {"detail": "Not Found"})
        if request.method == "POST":
            _check(request.headers.get("content-type") == "application/json", "body")
            return handler(request.body)
        return handler(request.query, *filter(None, [route[2]]))

    def _get_spaces(self, query, id=None):
        if id:
            return Reply(200, self._find_space({"space_id": id}))
        self._refuse_if_pinned()
        spaces = [each for each in self.spaces if query.get("name") in (None, each["name"])]
        return Reply(200, {"spaces": spaces, "total": len(spaces)})

    def _post_spaces(self, body):
        self._refuse_if_pinned()
        _check_text(body, "name", 255)
        if len(self.spaces) >= 3:
            raise _quota_exceeded("max_memory_spaces")
        self.spaces.append(_space(body))
        return Reply(201, self.spaces[-1])

    def _get_usage(self, query):
        period = {"period_start": "2026-01-01", "period_end": "2026-01-31"}
        metric = {"limit": 5000, "used": 0, "remaining": 5000}
        metrics = dict.fromkeys(("tokens", "queries", "spaces"), metric)
        limits = {"rate_limit_rpm": self.rpm, "rate_limit_per_day": 100 * self.rpm}
        return Reply(200, {"plan": "pro", **period, **limits, **metrics})

    def _get_sources(self, query):
        space = self._find_space(query)["id"]
        newest = self._visible(reversed(self.sources), space)
        page = [
            {name: value for name, value in each.items() if name not in _NOT_LISTED}
            | {"content_preview": each["content"][:200]}
            for each in newest[: int(query.get("limit", 100))]
        ]
        return Reply(200, {"sources": page, "count": len(page), "total": len(newest)})

    def _post_conversations(self, body):
        messages = _checked_list(body, "messages", 500)
        for message in messages:
            _check_text(message, "role", 50)
            _check_text(message, "content", 100_000)
        for name in {"session_id", "session_date"} & body.keys():
            _check_text(body, name, 255)
        visibility = _visibility(body)
        space = self._admit_ingest(body)
        content = "\n".join(f"{each['role']}: {each['content']}" for each in messages)
        meta = {"session_id": body.get("session_id", _id()), **(body.get("meta") or {})}
        texts = [each["content"] for each in messages]
        source = self._add_source(space, content, texts, meta, visibility)
        return Reply(202, {"job_id": _id(), "status": "pending", "source_id": source})

    def _post_sources(self, body):
        sources = _checked_list(body, "sources", 100)
        for source in sources:
            _check_text(source, "content", 100_000)
            _check(source.get("content_type", "text") in ("text", "markdown"), "content_type")
            _visibility(source)
        space, job = self._admit_ingest(body), _id()
        ids = [
            self._add_source(
                space, each["content"], [each["content"]], each.get("meta"), _visibility(each)
            )
            for each in sources
        ]
        jobs = [{"job_id": job, "source_ids": ids}]
        return Reply(202, {"job_id": job, "status": "pending", "source_ids": ids, "jobs": jobs})

    def _post_search(self, body):
        """As with the real reranker, the best candidate comes back however poor it is."""
        _check_text(body, "query", 3000)
        limit, wanted = body.get("limit", 10), words(body["query"])
        _check(type(limit) is int and 1 <= limit <= 50, "limit")
        _check("recall_id" not in body or _is_uuid(body["recall_id"]), "recall_id")
        space = self._admit(body)
        candidates = [
            _candidate(memory, wanted, body.get("include_source", True))
            for memory in self._visible(self.memories, space)
        ]
        candidates.sort(key=lambda each: -each["score"])
        passed = [each for each in candidates if each["score"] >= 0.2] or candidates[:1]
        return Reply(200, {"query": body["query"], "candidates": passed[:limit]})

    def _visible(self, rows, space):
        in_space = (row for row in rows if row["space_id"] == space)
        return [row for row in in_space if row["visibility"] == "org" or row["owner"] == self._user]

    def _find_space(self, body):
        _check(_is_uuid(body.get("space_id")), "space_id")
        for space in self.spaces[: 1 if self.pinned else None]:
            if space["id"] == body["space_id"]:
                return space
        raise Reply(404, {"detail": f"Space {body['space_id']} not found"})

    def _refuse_if_pinned(self):
        if self.pinned:
            raise Reply(403, {"detail": "This API key is scoped to one space", "request_id": _id()})

    def _admit(self, body):
        """Searches and ingests share one rate limit."""
        space, now = self._find_space(body), time.time()
        self._counted = [moment for moment in self._counted if moment > now - self.window]
        if len(self._counted) >= self.rpm:
            detail = {"error": "rate_limited", "scope": "rpm", "limit": self.rpm}
            wait = int(self._counted[0] + self.window - now) + 1
            raise Reply(429, {"detail": detail}, {"Retry-After": wait})
        self._counted.append(now)
        return space["id"]

    def _admit_ingest(self, body):
        space = self._admit(body)
        if self.quota_exceeded:
            raise _quota_exceeded("monthly_tokens_ingested")
        return space

    def _add_source(self, space, content, messages, meta, visibility):
        if "\0" in content:
            raise Reply(500, {"detail": "Internal server error"}, {"x-should-retry": "false"})
        shared = {"space_id": space, "created_at": _now()}
        shared |= {"owner": self._user, "visibility": visibility}
        kind = {"content_type": "text", "extraction_status": "completed", "token_count": 0}
        self.sources.append(
            {"id": _id(), "content": content, "meta": meta, "updated_at": _now(), **shared, **kind}
        )
        self.memories += [
            {"id": _id(), "message": text, "fact": self.extract(text), "source": content, **shared}
            for text in messages
        ]
        return self.sources[-1]["id"]


def _candidate(memory, wanted, include_source):
    return {
        "memory_id": memory["id"],
        "content": memory["fact"],
        "memory_type": "semantic",
        "score": len(wanted & words(memory["message"])) / max(len(wanted), 1),
        "created_at": memory["created_at"],
        "event_time": None,
        "owner_name": memory["owner"],
        **({"source": memory["source"]} if include_source else {}),
    }


def _space(body):
    times = {"created_at": _now(), "updated_at": _now()}
    return {"id": _id(), "org_id": _id(), "description": None, "meta": None, **times, **body}


def _quota_exceeded(key):
    return Reply(429, {"detail": {"error": "quota_exceeded", "key": key, "limit": 1, "used": 1}})


def _check(condition, name):
    if not condition:
        fault = {"detail": "Validation failed", "code": "validation_error", "fields": [name]}
        raise Reply(400, {**fault, "request_id": _id()})


def _check_text(body, name, longest):
    """The server is JavaScript, and counts UTF-16 units."""
    text = body.get(name)
    _check(isinstance(text, str), name)
    _check(1 <= len(text.encode("utf-16-le", "surrogatepass")) // 2 <= longest, name)


def _visibility(body):
    visibility = body.get("visibility", "private")
    _check(visibility in ("private", "org"), "visibility")
    return visibility


def _checked_list(body, name, longest):
    _check(isinstance(body.get(name), list) and 1 <= len(body[name]) <= longest, name)
    return body[name]


def _is_uuid(value):
    return bool(re.fullmatch(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", str(value)))


def _id():
    return str(uuid.uuid4())


def _now():
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
