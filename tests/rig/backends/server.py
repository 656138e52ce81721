"""The HTTP side of a stub backend: it keeps every request, and fails as it is told to."""

import contextlib
import json
import re
import socket
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

HANG = "accept the request, do nothing and never answer"
LOSE_REPLY = "carry the request out, then close the connection"


@dataclass
class Request:
    method: str
    path: str
    query: dict = field(default_factory=dict)
    headers: dict = field(default_factory=dict, repr=False)  # with lower-case names
    raw: bytes = field(default=b"", repr=False)
    received: float = field(default_factory=time.time)

    @property
    def body(self):
        return json.loads(self.raw) if self.raw else None


@dataclass
class Reply(Exception):
    """A route returns one or raises one. A body of bytes is sent as it is."""

    status: int
    body: object = field(default_factory=dict)
    headers: dict = field(default_factory=dict)


class Stub:
    """`fault` is None, HANG, LOSE_REPLY, a Reply, or a function of the request that gives one."""

    def __init__(self):
        self.fault = None
        self.requests = []
        self.lock = threading.RLock()
        self.closing = threading.Event()
        self._server = self._placeholder = None
        self.port = 0
        self.accept_connections()
        self.url = f"http://127.0.0.1:{self.port}"

    def answer(self, request):
        raise NotImplementedError

    def received(self, route):
        """The bodies posted to a route, whether or not they were taken."""
        posts = [request for request in self.requests if request.method == "POST"]
        return [request.body for request in posts if request.path.endswith(f"/{route}")]

    @property
    def traffic(self):
        return b"\n".join(request.raw for request in self.requests).decode()

    def refuse_connections(self):
        """The port stays ours, so that no other test's server gets the requests."""
        self._stop_listening()
        self._placeholder = socket.socket()
        self._placeholder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self._placeholder.bind(("127.0.0.1", self.port))

    def accept_connections(self):
        self._stop_listening()
        self._server = ThreadingHTTPServer(("127.0.0.1", self.port), _Handler)
        self._server.stub = self
        self.port = self._server.server_port
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self.closing.set()
        self._stop_listening()

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.close()

    def _stop_listening(self):
        if self._server:
            self._server.shutdown()
            self._server.server_close()
        if self._placeholder:
            self._placeholder.close()
        self._server = self._placeholder = None


class _Handler(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def do_POST(self):
        stub, address = self.server.stub, urlsplit(self.path)
        length = int(self.headers.get("Content-Length", 0))
        raw = self.rfile.read(length)
        if len(raw) < length:
            return  # The client was killed while it wrote.
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(self.command, address.path, dict(parse_qsl(address.query)), headers, raw)
        with stub.lock:
            stub.requests.append(request)
            fault = stub.fault(request) if callable(stub.fault) else stub.fault
            reply = _answer(stub, request) if fault in (None, LOSE_REPLY) else fault
        if fault is HANG:
            stub.closing.wait()
        elif fault is not LOSE_REPLY:
            self._send(reply)

    do_GET = do_DELETE = do_POST

    def _send(self, reply):
        body = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        headers = {"Content-Type": "application/json", "Content-Length": len(body)}
        with contextlib.suppress(ConnectionError):
            self.send_response(reply.status)
            for name, value in (headers | reply.headers).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *args):
        pass


def _answer(stub, request):
    try:
        return stub.answer(request)
    except Reply as refusal:
        return refusal


def words(text):
    return set(re.findall(r"\w{3,}", text.lower()))
