"""One conversation: its turns, hooks, servers and subagents."""

import http.client
import json
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from html import escape
from urllib.parse import urlsplit

from . import DIRECT_MODEL, VERSION, hooks, instructions, registry, tools
from .mcp import start_servers
from .rollout import Rollout, message, new_id, now

FIELDS_LEFT_OUT = {
    "SessionStart": ["turn_id"],
    "SessionEnd": ["turn_id", "model", "permission_mode"],
    "PreCompact": ["permission_mode"],
    "PostCompact": ["permission_mode"],
}


class ModelError(Exception):
    pass


class Thread:
    def __init__(self, config, *, resumed=None, parent=None, agent_type=None):
        self.config = config
        self.parent = parent
        self.agent_type = agent_type
        self.id = resumed or new_id()
        self.session_id = parent.session_id if parent else self.id
        self.model = config.get("model", default="gpt-6.3-astra")
        self.on_hook = parent.on_hook if parent else lambda hook, reply: None
        self.rollout = Rollout(config, self.id, resume=bool(resumed))
        self.servers = start_servers(config)
        self._hooks = registry.runnable(config)
        self._start_source = "resume" if resumed else "startup"
        self._context = []
        self._subagents = []
        self._tokens = 0
        if not resumed:
            self.rollout.record("session_meta", self._describe())

    def __enter__(self):
        return self

    def __exit__(self, *error):
        for child, _ in self._subagents:
            child.__exit__()
        if not self.parent:
            self.fire("SessionEnd", ["other"], reason="other")
        for server in self.servers.values():
            server.close()

    def turn(self, prompt):
        """Run one turn, and return the last answer."""
        self.rollout.turn_id = new_id()
        self.rollout.event("task_started")
        if not self.rollout.items:
            for role, kind, text in self._opening():
                self.rollout.add_message(role, kind, text)
        settings = {"turn_id": self.rollout.turn_id, "cwd": str(self.config.cwd)}
        self.rollout.record("turn_context", {**settings, "model": self.model})
        answer = self._work_until_stopped() if self._start() and self._submit(prompt) else None
        self.rollout.event("task_complete", last_agent_message=answer)
        return answer

    def fire(self, event, names=(), **fields):
        """Run the matching hooks side by side, and return their replies in configured order."""
        payload = self._payload(event, fields)
        matching = [hook for hook in self._hooks if hook.event == event and hook.matches(names)]
        waited = []
        for hook in matching:
            if hook.handler.get("async") and hook.handler["type"] == "command":
                threading.Thread(target=hooks.run, args=(hook, payload, self), daemon=True).start()
            else:
                waited.append(hook)
        with ThreadPoolExecutor() as pool:
            replies = list(pool.map(lambda hook: hooks.run(hook, payload, self), waited))
        for hook, reply in zip(waited, replies, strict=True):
            self.on_hook(hook, reply)
        self._context += [reply.context for reply in replies if reply.context]
        return replies

    def spawn(self, agent_type, task):
        child = Thread(self.config, parent=self, agent_type=agent_type)
        self._subagents.append((child, task))
        return child.id

    def wait_for_subagents(self):
        """A subagent here does its work only once it is waited for."""
        waiting = [(child, task) for child, task in self._subagents if not child.rollout.items]
        return {child.id: {"completed": child.turn(task)} for child, task in waiting}

    def _describe(self):
        meta = {
            "session_id": self.session_id,
            "id": self.id,
            "timestamp": now(),
            "cwd": str(self.config.cwd),
            "originator": "codex_exec",
            "cli_version": VERSION,
            "source": "exec",
            "thread_source": "user",
            "model_provider": self.config.get("model_provider"),
            "history_mode": "paginated",
        }
        if self.parent:
            spawn = {"parent_thread_id": self.parent.id, "depth": 1, "agent_role": self.agent_type}
            meta["source"] = {"subagent": {"thread_spawn": spawn}}
            meta |= {"parent_thread_id": self.parent.id, "thread_source": "subagent"}
        return meta

    def _opening(self):
        if self.parent and (text := instructions.agents(self.config)[self.agent_type]):
            yield "developer", "generic.developer_instructions", text
        yield from instructions.opening(self.config)

    def _payload(self, event, fields):
        payload = {
            "session_id": self.session_id,
            "turn_id": self.rollout.turn_id,
            "transcript_path": self.rollout.path and str(self.rollout.path),
            "cwd": str(self.config.cwd),
            "hook_event_name": event,
            "model": self.model,
            "permission_mode": "default",
        }
        if self.parent:
            payload |= {"agent_id": self.id, "agent_type": self.agent_type}
        for name in FIELDS_LEFT_OUT.get(event, []):
            del payload[name]
        return payload | fields

    def _start(self):
        source, self._start_source = self._start_source, None
        replies = []
        if self.parent and source == "startup":
            self.fire("SubagentStart", [self.agent_type])
        elif source and not self.parent:
            replies = self.fire("SessionStart", [source], source=source)
        self._add_context()
        return not any(reply.stop for reply in replies)

    def _submit(self, prompt):
        # A code-mode subagent gets its task as a message from its parent, and not as a prompt.
        is_prompt = not self.parent or self.model == DIRECT_MODEL
        replies = self.fire("UserPromptSubmit", prompt=prompt) if is_prompt else []
        if any(reply.block or reply.stop for reply in replies):
            return False
        self.rollout.add_message("user", "user.text", prompt)
        self.rollout.completed("UserMessage", content=[{"type": "text", "text": prompt}])
        self._add_context()
        for skill in instructions.mentioned_skills(self.config, prompt):
            self.rollout.add_message("user", "skills.selected_skill_instructions", skill)
        return True

    def _add_context(self):
        while self._context:
            self.rollout.add_message("developer", "hooks.additional_context", self._context.pop(0))

    def _work_until_stopped(self):
        continued = False
        while True:
            answer = self._work()
            replies = self._fire_stop(stop_hook_active=continued, last_assistant_message=answer)
            reasons = [reply.block for reply in replies if reply.block]
            if not reasons or any(reply.stop for reply in replies):
                return answer
            continued = True
            for reason in reasons:
                text = f'<hook_prompt hook_run_id="stop">{escape(reason, False)}</hook_prompt>'
                self.rollout.add_message("user", "unknown", text)
                self.rollout.completed("HookPrompt", fragments=[{"text": reason}])

    def _fire_stop(self, **fields):
        if not self.parent:
            return self.fire("Stop", **fields)
        fields["transcript_path"] = str(self.parent.rollout.path)
        fields["agent_transcript_path"] = str(self.rollout.path)
        return self.fire("SubagentStop", [self.agent_type], **fields)

    def _work(self):
        while True:
            answer, calls = None, []
            for item in self._ask_model(self.rollout.for_model()):
                if item["type"] == "message":
                    answer = self._record_answer(item)
                else:
                    calls.append(self.rollout.add(item))
            if not calls:
                return answer
            outputs = [tools.run(self, call) for call in calls]
            self._add_context()
            for call, output in zip(calls, outputs, strict=True):
                kind = f"{call['type']}_output"
                self.rollout.add({"type": kind, "call_id": call["call_id"], "output": output})
            if self._tokens >= self.config.get("model_auto_compact_token_limit", default=244_800):
                self._compact()

    def _record_answer(self, item):
        text = item["content"][0]["text"]
        shown = {"id": new_id("msg_"), **({"phase": item["phase"]} if "phase" in item else {})}
        self.rollout.completed("AgentMessage", content=[{"type": "Text", "text": text}], **shown)
        self.rollout.add(item | shown, "unknown")
        return text

    def _compact(self):
        self.fire("PreCompact", ["auto"], trigger="auto")
        rollout = self.rollout
        (answer,) = self._ask_model([*rollout.for_model(), message("user", "Summarise the work.")])
        rollout.add(answer, "unknown", metadata={"compaction_output": True})
        summary = f"Another language model summarised the work:\n{answer['content'][0]['text']}"
        items = [rollout.stamped(message(role, text), kind) for role, kind, text in self._opening()]
        items += rollout.typed_messages()
        items.append(rollout.stamped(message("user", summary), "compaction.summary"))
        rollout.replace(summary, items)
        self.fire("PostCompact", ["auto"], trigger="auto")
        self._start_source = "compact"
        self._start()

    def _ask_model(self, items):
        ids = {"thread_id": self.id, "session_id": self.session_id}
        effort = self.config.get("model_reasoning_effort", default="medium")
        body = {"model": self.model, "input": items, "reasoning": {"effort": effort}}
        stream = _post(self.config, {**body, "tools": [], "client_metadata": ids})
        events = [json.loads(line[6:]) for line in stream.split("\n") if line.startswith("data: ")]
        self._tokens = events[-1]["response"]["usage"]["total_tokens"]
        return [event["item"] for event in events if "item" in event]


def _post(config, body):
    provider = config.get("model_providers", config.get("model_provider"), default={})
    url = urlsplit(provider.get("base_url", ""))
    if url.hostname != "127.0.0.1":
        raise ModelError("the stub talks only to a model on 127.0.0.1")
    headers = dict(provider.get("http_headers", {}))
    if variable := provider.get("env_key"):
        if variable not in os.environ:
            raise ModelError(f"Missing environment variable: `{variable}`.")
        headers["Authorization"] = f"Bearer {os.environ[variable]}"
    connection = http.client.HTTPConnection(url.netloc)
    try:
        connection.request("POST", f"{url.path}/responses", json.dumps(body).encode(), headers)
        response = connection.getresponse()
        text = response.read().decode()
    except OSError as error:
        raise ModelError(f"error sending request: {error}") from error
    if response.status != 200:
        raise ModelError(f"unexpected status {response.status} {response.reason}: {text}")
    return text
