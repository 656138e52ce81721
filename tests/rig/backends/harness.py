"""Drives a memory package inside the test's own process, where a Codex would be too slow.

Scenarios do not use this: they must not import the product.
"""

import contextlib
import io
import json
import subprocess
import uuid
from datetime import UTC, datetime
from importlib import import_module

from .stores import empty_store


class Package:
    """`jobs` lists the workers that hooks asked for. None starts until `allow_workers`."""

    def __init__(self, name, home, monkeypatch):
        self.name, self.home, self._monkeypatch = name, home, monkeypatch
        self.import_name = f"codex_{name.replace('-', '_')}"
        self.integration = self.module("__main__").INTEGRATION
        self.jobs = []
        jobs = self.module("_hookline.core.jobs")
        self._start_job = jobs.start
        monkeypatch.setattr(jobs, "start", lambda integration, *job: self.jobs.append(job))
        self.enter("shop")

    def module(self, name):
        return import_module(f"{self.import_name}.{name}")

    def allow_workers(self):
        self._monkeypatch.setattr(self.module("_hookline.core.jobs"), "start", self._start_job)

    def set(self, **variables):
        for name, value in variables.items():
            self._monkeypatch.setenv(name, str(value))

    def enter(self, folder):
        """Work in this repository under the home from now on."""
        self.project = self.home / folder
        if not self.project.exists():
            subprocess.run(["git", "init", "-q", "-b", "main", self.project], check=True)
        self._monkeypatch.chdir(self.project)

    def run(self, *arguments):
        """A command's output. An expected failure is part of it, from `Error:` on."""
        output = io.StringIO()
        with contextlib.redirect_stdout(output), contextlib.redirect_stderr(output):
            try:
                group = self.module("_hookline.core.cli.app").command_group(self.integration)
                self.module("_hookline.core.main").run_cli(
                    self.integration, group, [*map(str, arguments)]
                )
            except SystemExit as ending:
                output.write(ending.code if isinstance(ending.code, str) else "")
        assert "Unexpected error" not in output.getvalue(), output.getvalue()
        return output.getvalue()

    def sync(self, *flags):
        output = self.run("sync", *flags)
        assert "Error" not in output, output
        return output

    def status(self):
        extension = self.module("_hookline.core.extension").extension_of(self.integration)
        return extension.status(self.module("_hookline.core.project").find_project())

    def records(self):
        return [json.loads(line) for line in self.run("export").splitlines()]

    def sql(self, statement, *parameters):
        with self.module("_hookline.memory.store").Store() as store:
            return store.db.execute(statement, parameters).fetchall()

    def empty_store(self):
        """This also ends any worker."""
        empty_store(self.home)

    def session(self):
        session = Session(self)
        session.opening = session.fire("SessionStart", source="startup")
        return session


class Session:
    """Writes a rollout as Codex does, and fires its hooks."""

    def __init__(self, package):
        self.id, self.turn, self.warnings = str(uuid.uuid4()), "", []
        self._package = package
        self.path = package.home / f".codex/sessions/rollout-{self.id}.jsonl"
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self._write("session_meta", {"id": self.id, "cwd": str(package.project)})

    def payload(self, event, **fields):
        ids = {"session_id": self.id, "turn_id": self.turn, "transcript_path": str(self.path)}
        return {"hook_event_name": event, **ids, **fields}

    def fire(self, event, **fields):
        """The context that the hook adds."""
        answer = self._package.module("_hookline.core.dispatch").answer
        output = json.loads(
            answer(self._package.integration, self.payload(event, **fields)) or "{}"
        )
        self.warnings += filter(None, [output.get("systemMessage")])
        assert not any("a hook failed" in warning for warning in self.warnings), self.warnings
        return output.get("hookSpecificOutput", {}).get("additionalContext", "")

    def ask(self, prompt):
        self.turn = str(uuid.uuid4())
        context = self.fire("UserPromptSubmit", prompt=prompt)
        self.type(prompt)
        return context

    def exchange(self, prompt, answer="I have taken note of that."):
        """A whole turn, without the recall."""
        self.turn = str(uuid.uuid4())
        self.type(prompt)
        self.say(answer)
        self.fire("Stop")
        return self

    def type(self, text):
        self._item("UserMessage", content=[{"type": "text", "text": text}])

    def say(self, text, **fields):
        self._item("AgentMessage", content=[{"type": "Text", "text": text}], **fields)

    def shell(self, command, output="", exit_code=0):
        argv = ["/bin/bash", "-c", command]
        self._item("CommandExecution", command=argv, aggregated_output=output, exit_code=exit_code)

    def edit(self, path, diff):
        changes = {path: {"type": "update", "unified_diff": diff}}
        self._item("FileChange", changes=changes, status="completed", stdout="Success.")

    def _item(self, kind, **fields):
        item = {"type": kind, "id": str(uuid.uuid4()), **fields}
        self._write("event_msg", {"type": "item_completed", "turn_id": self.turn, "item": item})

    def _write(self, kind, payload):
        entry = {"timestamp": datetime.now(UTC).isoformat(), "type": kind, "payload": payload}
        with self.path.open("a", encoding="utf-8") as file:
            file.write(json.dumps(entry) + "\n")
