"""agentmemory without an LLM key, with the habits that lose a careless client's data.

The bridge's tests run against the published handlers too, which keeps this honest.
"""

import itertools
import json
import re
import time
from datetime import UTC, datetime

from .server import Reply, Request, Stub, words

_EVENT_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.:-]{7,127}")
_ITS_REDACTION = re.compile(
    r"""(?i)(?:api[_-]?key|secret|token|password|credential|auth)\s*[=:]\s*["']?[\w/.+-]{20,}["']?"""
)
_TYPES = {"prompt_submit": "conversation", "post_tool_failure": "error"}
_TOOL_TYPES = {"Bash": "command_run", "apply_patch": "file_edit"}
_REPEAT_SECONDS = 300


class AgentmemoryFront(Stub):
    """What a test can ask of any agentmemory server. None of it counts as a request."""

    secret = ""

    @property
    def env(self):
        return {"AGENTMEMORY_URL": self.url, "AGENTMEMORY_SECRET": self.secret}

    def call(self, route, body=None, **query):
        headers = {"authorization": f"Bearer {self.secret}", "content-type": "application/json"}
        method, raw = ("GET", b"") if body is None else ("POST", json.dumps(body).encode())
        with self.lock:
            return self.answer(Request(method, f"/agentmemory/{route}", query, headers, raw)).body

    def sessions(self):
        return self.call("sessions")["sessions"]

    def observations(self):
        lists = (self.call("observations", sessionId=each["id"]) for each in self.sessions())
        return [observation for listed in lists for observation in listed["observations"]]

    def notes(self):
        return self.call("export")["memories"]

    def texts(self):
        """All that the server has kept: observations in order, then notes."""
        kept = [observation["narrative"] for observation in self.observations()]
        return kept + [note["content"] for note in self.notes()]


class Agentmemory(AgentmemoryFront):
    """`version` is 0.9.29, or a later one that knows repeats by their `eventId`."""

    def __init__(self, version="0.9.29", *, secret="", cap=500):
        self.version, self.secret, self.cap = version, secret, cap
        self._sessions, self._observations, self._notes, self._seen = {}, {}, [], {}
        self._numbers = itertools.count(1)
        super().__init__()

    def forget_repeats(self):
        """As five minutes or a restart do to 0.9.29."""
        if self.version == "0.9.29":
            self._seen.clear()

    def answer(self, request):
        route = request.path.removeprefix("/agentmemory/").replace("/", "_")
        handler = getattr(self, f"_{request.method.lower()}_{route}", None)
        if not handler or not request.path.startswith("/agentmemory/"):
            return Reply(404, b"")
        is_open = not self.secret or route == "livez"
        if not is_open and request.headers.get("authorization") != f"Bearer {self.secret}":
            return Reply(401, {"error": "unauthorized"})
        is_json = request.headers.get("content-type") == "application/json"
        return handler(request.body if is_json and request.raw else request.query)

    def _get_livez(self, query):
        return Reply(200, {"status": "ok", "service": "agentmemory"})

    def _get_health(self, query):
        return Reply(200, {"status": "healthy", "service": "agentmemory", "version": self.version})

    def _get_sessions(self, query):
        return Reply(200, {"sessions": [*self._sessions.values()]})

    def _get_observations(self, query):
        _require(query, "sessionId")
        return Reply(200, {"observations": [*self._observations.get(query["sessionId"], [])]})

    def _get_export(self, query):
        stored = {"observations": self._observations, "memories": [*self._notes]}
        return Reply(200, {"sessions": [*self._sessions.values()], **stored})

    def _post_session_start(self, body):
        _require(body, "sessionId", "project", "cwd")
        session = self._sessions[body["sessionId"]] = _new_session(body)
        return Reply(200, {"session": session, **self._post_context(body).body})

    def _post_session_end(self, body):
        _require(body, "sessionId")
        self._sessions.get(body["sessionId"], {}).update(status="completed")
        return Reply(200, {"success": True})

    def _post_observe(self, body):
        _require(body, "hookType", "sessionId", "project", "cwd", "timestamp")
        key, lasts = self._repeat_key(body)
        if self._seen.get(key, 0) > time.time():
            status = 201 if self.version == "0.9.29" else 200
            return Reply(status, {"deduplicated": True, "sessionId": body["sessionId"]})
        stored = self._observations.setdefault(body["sessionId"], [])
        if len(stored) >= self.cap:
            error = f"Session observation limit reached ({self.cap})"
            return Reply(201, {"success": False, "error": error})
        self._seen[key] = time.time() + lasts
        stored.append({"id": f"obs_{next(self._numbers)}", **_compress(body)})
        self._sessions.setdefault(body["sessionId"], _new_session(body))["observationCount"] += 1
        return Reply(201, {"observationId": stored[-1]["id"]})

    def _repeat_key(self, body):
        if self.version != "0.9.29" and "eventId" in body:
            if not _EVENT_ID.fullmatch(body["eventId"]):
                raise Reply(400, {"error": "eventId is invalid"})
            return body["eventId"], float("inf")
        data = body.get("data", {})
        given = _as_text(data.get("tool_input", data))[:500]
        return (body["sessionId"], data.get("tool_name", body["hookType"]), given), _REPEAT_SECONDS

    def _post_remember(self, body):
        _require(body, "content")
        defaults = {"type": "fact", "concepts": [], "files": [], "createdAt": _now()}
        replaced = [note for note in self._notes if note["isLatest"] and _is_alike(note, body)][:1]
        for note in replaced:
            note["isLatest"] = False
        defaults |= {"isLatest": True, "supersedes": [note["id"] for note in replaced]}
        self._notes.append({"id": f"mem_{next(self._numbers)}", **defaults, **body})
        return Reply(201, {"success": True, "memory": self._notes[-1]})

    def _post_search(self, body):
        """The project filter sees only the best hits of all projects."""
        _require(body, "query")
        limit, wanted = min(body.get("limit", 20), 100), words(body["query"])
        scored = [(len(wanted & words(each["narrative"])), each) for each in self._searchable()]
        best = sorted((hit for hit in scored if hit[0]), key=lambda hit: -hit[0])
        results = [
            {"observation": each, "score": score, "sessionId": each["sessionId"]}
            for score, each in best[: max(100, 10 * limit)]
            if "project" not in body or self._project_of(each) in (None, body["project"])
        ]
        return Reply(200, {"format": "full", "results": results[:limit], "truncated": False})

    def _post_context(self, body):
        _require(body, "sessionId", "project")
        lines = [
            f"- [{each['type']}] {each['title']}: {each['narrative']}"
            for id, session in self._sessions.items()
            if session["project"] == body["project"] and id != body["sessionId"]
            for each in self._observations.get(id, [])[:5]
        ]
        opening = f'<agentmemory-context project="{body["project"]}">'
        context = "\n".join([opening, *lines, "</agentmemory-context>"]) if lines else ""
        return Reply(200, {"context": context})

    def _searchable(self):
        yield from itertools.chain(*self._observations.values())
        for note in (note for note in self._notes if note["isLatest"]):
            text = {"narrative": note["content"], "facts": [note["content"]]}
            yield {**note, **text, "sessionId": "memory", "timestamp": note["createdAt"]}

    def _project_of(self, observation):
        return self._sessions.get(observation["sessionId"], observation).get("project")


def _require(body, *names):
    if not all(isinstance(body.get(name), str) and body[name].strip() for name in names):
        raise Reply(400, {"error": f"{', '.join(names)} are required strings"})


def _is_alike(note, body):
    old, new = ({w for w in each["content"].lower().split() if len(w) > 2} for each in (note, body))
    return note.get("project") == body.get("project") and len(old & new) > 0.7 * len(old | new)


def _new_session(body):
    place = {"id": body["sessionId"], "project": body["project"], "cwd": body["cwd"]}
    return {**place, "startedAt": _now(), "status": "active", "observationCount": 0}


def _compress(body):
    try:
        data = json.loads(_ITS_REDACTION.sub("[REDACTED_SECRET]", _as_text(body.get("data", {}))))
    except ValueError:
        data = {}
    hook_type, parts, title, files = body["hookType"], [], body["hookType"], []
    if hook_type == "prompt_submit":
        parts = [data.get("prompt")]
    elif hook_type in ("post_tool_use", "post_tool_failure"):
        given = data.get("tool_input")
        parts = [given, data.get("tool_output") or data.get("error")]
        title = data.get("tool_name", title)
        files = [given["file_path"]] if isinstance(given, dict) and "file_path" in given else []
    narrative = " | ".join(_as_text(part) for part in parts if part)
    return {
        "sessionId": body["sessionId"],
        "timestamp": body["timestamp"],
        "type": _TYPES.get(hook_type) or _TOOL_TYPES.get(title, "other"),
        "title": title,
        "narrative": narrative if len(narrative) <= 400 else f"{narrative[:399]}…",
        "files": files,
    }


def _as_text(value):
    if isinstance(value, str):
        return value
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def _now():
    return datetime.now(UTC).isoformat()
