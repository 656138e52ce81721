import json
import sys
import threading
from pathlib import Path

import pytest

from codex_advisor import config
from codex_advisor._hookline.core.mcp.tools import Call
from codex_advisor.tool import TOOLS
from codex_advisor.transcript import session as sessions
from codex_advisor.transcript.fitting import fit
from codex_advisor.transcript.session import Session
from rig import hosts

THREAD = "01a2ae30-fe55-70a1-a485-de23bc0bc223"
PROVIDERS = """\
model_provider = "acme"

[model_providers.acme]
name = "Acme"
base_url = "http://127.0.0.1:1/v1"
env_key = "ACME_KEY"
env_http_headers = { "X-Team" = "ACME_TEAM" }

[model_providers.other]
name = "Other"
base_url = "http://127.0.0.1:1/v1"
env_key = "OTHER_KEY"
"""


class Log:
    """Writes a rollout as Codex does."""

    thread = THREAD

    def __init__(self, home):
        self.path = home / f".codex/sessions/2026/01/02/rollout-2026-01-02T03-04-05-{THREAD}.jsonl"
        self.path.parent.mkdir(parents=True)
        self.project = home / "project"
        self.project.mkdir()
        self.restart()

    def restart(self):
        self.path.write_text("")
        self._calls = 0
        header = {"id": THREAD, "model_provider": "acme", "history_mode": "paginated"}
        self.add("session_meta", cwd=str(self.project), **header)
        self.start_turn("turn-1")

    def add(self, line_type, **payload):
        line = {"timestamp": "2026-01-02T03:04:05.000Z", "type": line_type, "payload": payload}
        with self.path.open("a", encoding="utf-8") as file:
            file.write(json.dumps(line, separators=(",", ":"), ensure_ascii=False) + "\n")

    def start_turn(self, turn):
        self.turn = turn
        self.add("event_msg", type="task_started", turn_id=turn)

    def event(self, item_type, **item):
        item = {"type": item_type, **item}
        self.add("event_msg", type="item_completed", turn_id=self.turn, item=item)

    def say(self, role, text):
        content = [{"type": "input_text", "text": text}]
        self.add("response_item", type="message", role=role, content=content)

    def call(self, name, **fields):
        self._calls += 1
        call_id = f"call_{self._calls}"
        kind = "custom_tool_call" if "input" in fields else "function_call"
        self.add(
            "response_item", type=kind, id=f"id_{call_id}", name=name, call_id=call_id, **fields
        )
        return call_id

    def output(self, call_id, output):
        self.add("response_item", type="function_call_output", call_id=call_id, output=output)

    def shell(self, command, output="", exit_code=0):
        call_id = self.call("exec_command", arguments=json.dumps({"cmd": command}))
        self.event(
            "CommandExecution",
            command=["bash", "-c", command],
            exit_code=exit_code,
            aggregated_output=output,
        )
        self.output(call_id, output)

    def start_asking(self):
        return self.call("advisor", namespace="mcp__advisor", arguments="{}")

    def finish_asking(self, call_id, result, mode=""):
        content = [{"type": "text", "text": result}]
        details = {"arguments": {"mode": mode}, "result": {"content": content}}
        self.event("McpToolCall", id=call_id, server="advisor", tool="advisor", **details)
        self.output(call_id, result)

    def transcript(self, limit=900_000, **caller):
        return fit(Session(sessions.Caller(THREAD, **caller)), limit).text


class Advisor:
    """The tool, with a stand-in for the reviewer's Codex."""

    def __init__(self, folder, log):
        self._folder = folder
        self._log = log
        command = [
            sys.executable,
            "-S",
            str(Path(__file__).with_name("fake_codex.py")),
            str(folder),
        ]
        self.codex = str(hosts.write_launcher(folder / "bin", command))
        self.config_file = Path(config.config_path())
        self.config_file.parent.mkdir(parents=True)
        self.configure()
        self.answer_with("Verdict: plan\n1. Write the test first.")

    def configure(self, **settings):
        self.config_file.write_text(
            json.dumps({"modelKey": "big", "codexBin": self.codex, **settings})
        )

    def answer_with(self, text):
        (self._folder / "answer.txt").write_text(text)

    def meta(self, **turn):
        turn = {"turn_id": self._log.turn, "model": "fast", **turn}
        return {"threadId": THREAD, "x-codex-turn-metadata": turn}

    def ask(self, mode="", cancelled=None, **turn):
        call_id = self._log.start_asking()
        meta = {**self.meta(**turn), "itemId": f"id_{call_id}"}
        result = TOOLS[0].run(Call({"mode": mode}, meta, cancelled or threading.Event()))
        self._log.finish_asking(call_id, result, mode)
        return result

    @property
    def calls(self):
        path = self._folder / "calls.jsonl"
        return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


@pytest.fixture
def log(home, monkeypatch):
    monkeypatch.setattr(sessions, "WAIT_SECONDS", 0.1)
    return Log(home)


@pytest.fixture
def advisor(home, log, tmp_path, monkeypatch):
    (home / ".codex/config.toml").write_text(PROVIDERS)
    (tmp_path / "temp").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "temp"))
    monkeypatch.setenv("ACME_KEY", "acme-credential")
    log.say("user", "Fix the login.")
    return Advisor(tmp_path, log)
