"""A thread's history, and the rollout file that records it."""

import json
import os
import time
from datetime import UTC, datetime

from . import CodexError

METADATA = "internal_chat_message_metadata_passthrough"


def new_id(prefix=""):
    """A version 7 UUID, which sorts by time as Codex's do."""
    time_part, rest = f"{time.time_ns() // 1_000_000:012x}", os.urandom(9).hex()
    return f"{prefix}{time_part[:8]}-{time_part[8:]}-7{rest[:3]}-8{rest[3:6]}-{rest[6:]}"


def now():
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


class Rollout:
    def __init__(self, config, thread_id, resume):
        self.thread_id = thread_id
        self.turn_id = None
        self.items = []
        self._ordinal = 0
        name = time.strftime(f"%Y/%m/%d/rollout-%Y-%m-%dT%H-%M-%S-{thread_id}.jsonl")
        self.path = None if config.ephemeral else config.home / "sessions" / name
        if resume:
            self._load(config.home / "sessions")

    def record(self, kind, payload, **extra):
        if self.path:
            line = {"timestamp": now(), "ordinal": self._ordinal, "type": kind, "payload": payload}
            text = json.dumps(line | extra, ensure_ascii=False, separators=(",", ":"))
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self.path.open("ab") as file:
                file.write(text.encode() + b"\n")
        self._ordinal += 1

    def event(self, kind, **fields):
        self.record("event_msg", {"type": kind, "turn_id": self.turn_id, **fields})

    def completed(self, kind, **fields):
        item = {"type": kind, "id": new_id(), **fields}
        self.event("item_completed", thread_id=self.thread_id, item=item)

    def add(self, item, kind=None, **extra):
        """Put an item in the history that the model is sent."""
        item = self.stamped(item, kind)
        self.items.append(item)
        self.record("response_item", item, **extra)
        return item

    def add_message(self, role, kind, text):
        return self.add(message(role, text), kind)

    def stamped(self, item, kind):
        metadata = {"turn_id": self.turn_id, **({"content_item_kinds": [kind]} if kind else {})}
        prefix = "msg_" if item["type"] == "message" else "fc_"
        return {"type": item["type"], "id": new_id(prefix), **item, METADATA: metadata}

    def replace(self, summary, items):
        self.items = items
        self.record("compacted", {"message": summary, "replacement_history": items})
        self.completed("ContextCompaction")

    def for_model(self):
        return [{key: item[key] for key in item if key != METADATA} for item in self.items]

    def typed_messages(self):
        return [i for i in self.items if i[METADATA].get("content_item_kinds") == ["user.text"]]

    def _load(self, sessions):
        self.path = next(sessions.glob(f"*/*/*/rollout-*-{self.thread_id}.jsonl"), None)
        if not self.path:
            raise CodexError(f"no rollout found for thread id {self.thread_id}")
        for record in map(json.loads, self.path.read_bytes().splitlines()):
            self._ordinal += 1
            if record["type"] == "response_item":
                self.items.append(record["payload"])
            elif record["type"] == "compacted":
                self.items = record["payload"]["replacement_history"]


def message(role, text):
    return {"type": "message", "role": role, "content": [{"type": "input_text", "text": text}]}
