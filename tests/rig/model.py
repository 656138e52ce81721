"""A Responses API server on loopback that plays a script and keeps what it was sent."""

import contextlib
import itertools
import json
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from .script import Script
from .steps import HttpError, say


def text_of(content):
    """The text of a message's content or a tool's output: a string, or a list of parts."""
    if isinstance(content, str):
        return content
    return "\n".join(part.get("text", "") for part in content or [])


@dataclass
class Request:
    """One request to the model. `new_items` are those that no earlier request held."""

    body: dict = field(repr=False)
    headers: dict = field(repr=False)
    received: float
    answered: float = 0.0
    new_items: list = field(default_factory=list, repr=False)

    @property
    def items(self):
        return self.body["input"]

    @property
    def thread_id(self):
        return self.body["client_metadata"]["thread_id"]

    @property
    def session_id(self):
        return self.body["client_metadata"]["session_id"]

    @property
    def text(self):
        """Every message and tool result in the request."""
        return "\n".join(text_of(item.get("content") or item.get("output")) for item in self.items)

    def messages(self, role):
        return [text_of(item["content"]) for item in self.items if item.get("role") == role]


class Model(ThreadingHTTPServer):
    """Plays the loaded script to the first session that asks.

    Any other session, such as a reviewer that an integration starts, gets `outsider`: one step,
    or a function of the request. Those requests are kept in `outside_requests`.
    """

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.origin = f"http://127.0.0.1:{self.server_port}"
        self.url = f"{self.origin}/v1"
        self.outsider = say("done")
        self.outside_requests = []
        self.errors = []
        self._numbers = itertools.count(1)
        self._seen = set()
        self.load(None)
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def load(self, steps):
        """Start a new script; with None, every session is an outsider. Returns its requests."""
        self._script = None if steps is None else Script(steps)
        self._requests = []
        return self._requests

    def close(self):
        self.shutdown()
        self.server_close()

    def answer(self, request):
        request.new_items = [item for item in request.items if item.get("id") not in self._seen]
        self._seen.update(item["id"] for item in request.new_items if "id" in item)
        first = self._requests[0] if self._requests else request
        if self._script is None or request.session_id != first.session_id:
            self.outside_requests.append(request)
            return Script([self.outsider]).answer(request)
        self._requests.append(request)
        if request.thread_id == first.thread_id:
            return self._script.answer(request)
        return self._script.answer_for_subagent(request)

    def events(self, answer):
        response = {"id": f"resp_{next(self._numbers)}"}
        tokens = 0
        yield {"type": "response.created", "response": response}
        for item in answer if isinstance(answer, list) else [answer]:
            if item["type"] == "usage":
                tokens = item["tokens"]
                continue
            if item["type"].endswith("_call"):
                item = {"call_id": f"call_{next(self._numbers)}", **item}
            yield {"type": "response.output_item.done", "item": item}
        usage = {"input_tokens": tokens, "output_tokens": 0, "total_tokens": tokens}
        yield {"type": "response.completed", "response": {**response, "usage": usage}}


class _Handler(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def do_POST(self):
        raw = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        received = time.monotonic()
        if self.path != "/v1/responses":
            self.send_error(404)
            return
        if not raw:
            self.send_error(400)
            return
        request = Request(json.loads(raw), dict(self.headers), received)
        try:
            answer = self.server.answer(request)
        except BaseException as error:  # a step's failed assertion, raised again in the test
            self.server.errors.append(error)
            answer = HttpError(400, repr(error))
        request.answered = time.monotonic()
        if isinstance(answer, HttpError):
            body = json.dumps({"error": {"message": answer.message}})
            self._send(answer.status, "application/json", body)
        else:
            events = self.server.events(answer)
            body = "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events)
            self._send(200, "text/event-stream", body)

    def _send(self, status, content_type, text):
        body = text.encode()
        with contextlib.suppress(ConnectionError):
            self.send_response(status)
            self.send_header("Content-Type", content_type)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *args):
        pass
