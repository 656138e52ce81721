"""A client for `codex app-server`, which keeps a session open and reports each hook's result."""

import itertools
import json
import queue
import subprocess
import threading

from .processes import TIMEOUT, kill_group
from .run import Run


class AppServer:
    def __init__(self, argv, cwd, env):
        self.notifications = []
        self._numbers = itertools.count(1)
        self._inbox = queue.Queue()
        self.process = subprocess.Popen(
            [*argv, "app-server"],
            cwd=cwd,
            env=env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        threading.Thread(target=self._read, daemon=True).start()
        client = {"name": "rig", "version": "1"}
        self.call("initialize", {"clientInfo": client, "capabilities": {"experimentalApi": True}})
        self._send({"method": "initialized"})

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.process.stdin.close()
        try:
            self.process.wait(30)
        except subprocess.TimeoutExpired:
            kill_group(self.process)

    def call(self, method, params):
        number = next(self._numbers)
        self._send({"id": number, "method": method, "params": params})
        reply = self.wait(lambda message: message.get("id") == number and "method" not in message)
        assert "error" not in reply, f"{method}: {reply['error']}"
        return reply["result"]

    def wait(self, wanted):
        while message := self._inbox.get(timeout=TIMEOUT):
            if "method" in message:
                self.notifications.append(message)
            if "method" in message and "id" in message:
                # Codex asks the user for approval, and nobody is there to give it.
                refusal = {"decision": "decline", "action": "decline"}
                self._send({"id": message["id"], "result": refusal})
            if wanted(message):
                return message
        raise AssertionError("codex app-server exited; is config.toml valid?")

    def _send(self, message):
        self.process.stdin.write(json.dumps(message).encode() + b"\n")
        self.process.stdin.flush()

    def _read(self):
        with self.process.stdout as lines:
            for line in lines:
                self._inbox.put(json.loads(line))
        self._inbox.put(None)


class Session:
    """One open thread, as in the interactive Codex: its MCP servers live from turn to turn."""

    def __init__(self, codex, app):
        self._codex = codex
        self.app = app
        self.thread_id = app.call("thread/start", {})["thread"]["id"]

    def run(self, *steps, prompt="go"):
        start = len(self.app.notifications)
        with self._codex.playing(steps) as requests:
            text = {"type": "text", "text": prompt}
            self.app.call("turn/start", {"threadId": self.thread_id, "input": [text]})
            self.app.wait(self._ends_turn)
        heard = self.app.notifications[start:]
        hooks = [note["params"]["run"] for note in heard if note["method"] == "hook/completed"]
        return Run(self.thread_id, self._codex.codex_home, requests, hooks=hooks)

    def _ends_turn(self, message):
        completed = message.get("method") == "turn/completed"
        return completed and message["params"]["threadId"] == self.thread_id
