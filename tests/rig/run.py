"""What reached the model during one turn."""

import itertools
import json
from dataclasses import dataclass, field
from pathlib import Path

from .model import text_of
from .script import OWN_CALL


@dataclass
class Thread:
    """One thread's share of a turn: the main thread's, or a subagent's."""

    thread_id: str
    codex_home: Path = field(repr=False)
    all_requests: list = field(repr=False)

    @property
    def requests(self):
        return [request for request in self.all_requests if request.thread_id == self.thread_id]

    @property
    def outputs(self):
        """The result of each scripted call, in order, as the model saw it."""
        return [
            text_of(item["output"])
            for item in self._new_items()
            if item["type"].endswith("_call_output") and not item["call_id"].startswith(OWN_CALL)
        ]

    @property
    def context(self):
        """Each text that a hook added and the model then received, in order."""
        added = {item["id"] for item in self._recorded_items() if _is_hook_context(item)}
        return [text_of(item["content"]) for item in self._new_items() if item.get("id") in added]

    @property
    def text(self):
        """Every message and tool result that the model first saw in this turn."""
        items = self._new_items()
        return "\n".join(text_of(item.get("content") or item.get("output")) for item in items)

    @property
    def rollout(self):
        return max(self.codex_home.glob(f"sessions/*/*/*/rollout-*{self.thread_id}*.jsonl"))

    @property
    def gaps(self):
        """Seconds from each answer to the next request: a tool call and its hooks."""
        pairs = itertools.pairwise(self.requests)
        return [after.received - before.answered for before, after in pairs]

    def _new_items(self):
        return [item for request in self.requests for item in request.new_items]

    def _recorded_items(self):
        records = [json.loads(line) for line in self.rollout.read_bytes().splitlines()]
        return [record["payload"] for record in records if record["type"] == "response_item"]


@dataclass
class Run(Thread):
    """A turn. `codex exec` fills `events` and `stderr`; a session's turn fills `hooks`."""

    returncode: int = 0
    stderr: str = ""
    events: list = field(default_factory=list, repr=False)
    hooks: list = field(default_factory=list, repr=False)

    @property
    def subagents(self):
        threads = dict.fromkeys(request.thread_id for request in self.all_requests)
        children = [thread for thread in threads if thread != self.thread_id]
        return [Thread(child, self.codex_home, self.all_requests) for child in children]

    @property
    def warnings(self):
        """The `systemMessage` texts that the user was shown. Only a session's turn has them."""
        entries = [entry for hook in self.hooks for entry in hook["entries"]]
        return [entry["text"] for entry in entries if entry["kind"] == "warning"]

    @property
    def failed_hooks(self):
        """The hooks that Codex counted as failed. Only a session's turn has them."""
        return [hook for hook in self.hooks if hook["status"] == "failed"]


def _is_hook_context(item):
    metadata = item.get("internal_chat_message_metadata_passthrough") or {}
    return "hooks.additional_context" in (metadata.get("content_item_kinds") or [])
