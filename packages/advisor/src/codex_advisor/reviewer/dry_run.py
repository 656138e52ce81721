"""Proves that a reviewer's requests carry no tools, by having Codex send one to a stand-in."""

from __future__ import annotations

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import Any

from .._hookline.core.rollout.fields import tables
from ..failures import Code, Failure
from .client import Reviewer
from .scratch import Deadline

_SECONDS = 30
_ANSWER = {
    "type": "message",
    "role": "assistant",
    "content": [{"type": "output_text", "text": "Verdict: plan"}],
}
_USAGE = {"input_tokens": 0, "output_tokens": 0, "total_tokens": 0}
_EVENTS: list[dict[str, Any]] = [
    {"type": "response.created", "response": {"id": "dry-run"}},
    {"type": "response.output_item.done", "item": _ANSWER},
    {"type": "response.completed", "response": {"id": "dry-run", "usage": _USAGE}},
]


def dry_run(reviewer: Reviewer) -> None:
    """Raise a Failure unless the answer comes back, from a request with no tools."""
    requests: list[dict[str, Any]] = []
    with HTTPServer(("127.0.0.1", 0), _handler_for(requests)) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            stand_in = reviewer.redirected(f"http://127.0.0.1:{server.server_port}/v1")
            answer = stand_in.ask("Answer.", "Ready?", Deadline.after(_SECONDS), "dry run")
        finally:
            server.shutdown()
    if not answer.text:
        raise Failure(Code.EMPTY_ANSWER, "Codex passed no answer on. Check codexBin.")
    holders = [
        holder for request in requests for holder in (request, *tables(request.get("input")))
    ]
    if any(holder.get("tools") for holder in holders):
        raise Failure(
            Code.TOOL_USE,
            "This Codex gives the reviewer tools. Check its system-wide config for MCP servers,"
            " or upgrade the advisor.",
        )


def _handler_for(requests: list[dict[str, Any]]) -> type[BaseHTTPRequestHandler]:
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            for event in _EVENTS:
                self.wfile.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())

        def log_message(self, format: str, *args: object) -> None:
            pass

    return Handler
