"""A memory package and Codex threads to drive it with, on real files and the core's dispatch."""

import json
import re
import subprocess
import uuid
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

from hookline.core import dispatch
from hookline.core.errors import HooklineError
from hookline.core.project import find_project
from hookline.memory import handler
from hookline.memory import package as memory_package
from hookline.memory.model import Record
from hookline.memory.profile import Backend, Options, Profile
from hookline.memory.store import Store, store_path


class Listener(Backend):
    """Notes down all that the engine tells a backend."""

    def __init__(self):
        self.heard = []
        self.records = []
        self.queries = []
        self.hits = []

    def open_session(self, store, session):
        self.heard.append("open")

    def queue(self, store, session, records):
        assert store.db.in_transaction
        self.records += records
        self.heard += [record.text for record in records]

    def close_session(self, store, session):
        self.heard.append("close")

    def search(self, store, session, query, limit):
        self.queries.append(query)
        return lambda: self.hits


class Package:
    def __init__(self, name, *, tools):
        self.backend = None
        self.options = Options()
        self.jobs = []
        self.profile = Profile(
            name,
            captures_tools=tools,
            options=lambda: self.options,
            backend=lambda: self.backend,
            servers=("agentmemory",),
        )
        self.profile.catch_up_later = lambda *arguments: self.jobs.append(arguments)
        self.integration = memory_package.declare(
            self.profile, package="hookline", version="0", summary=""
        )

    def connect(self):
        self.backend = Listener()
        return self.backend

    def run(self, name, *arguments, stdin=None):
        """A command's output. Its expected failures are raised."""
        command = self.integration.resolve(memory_package.COMMANDS[name].removeprefix("_hookline."))
        package = SimpleNamespace(resolve=lambda reference: self.profile)
        words = [str(each) for each in arguments]
        result = CliRunner().invoke(command, words, stdin, obj=package, catch_exceptions=False)
        if result.exit_code:
            raise HooklineError(result.output)
        return result.output


class Thread:
    """Writes a rollout as Codex does, and fires its hooks at the packages."""

    def __init__(self, folder, packages, *, session=None, ephemeral=False, **header):
        self.id = header.get("id") or str(uuid.uuid4())
        self.session = session or self.id
        self.packages = packages
        self.path = folder / f"rollout-2026-01-01T00-00-00-{self.id}.jsonl"
        self.ephemeral = ephemeral
        self.turn = ""
        self.warnings = []
        header = {"id": self.id, "session_id": self.session, "cwd": find_project().root, **header}
        self.write("session_meta", header)

    def write(self, kind, payload):
        entry = {"timestamp": datetime.now(UTC).isoformat(), "type": kind, "payload": payload}
        with self.path.open("a", encoding="utf-8") as file:
            file.write(json.dumps(entry) + "\n")

    def item(self, kind, **fields):
        item = {"type": kind, "id": str(uuid.uuid4()), **fields}
        self.write("event_msg", {"type": "item_completed", "turn_id": self.turn, "item": item})

    def fire(self, event, **fields):
        """The context that the packages add, less the standing line on how to save a note."""
        payload = {
            "hook_event_name": event,
            "session_id": self.session,
            "turn_id": self.turn,
            "transcript_path": None if self.ephemeral else str(self.path),
            **fields,
        }
        texts = []
        for package in self.packages:
            is_added = event == "PostToolUse" and not package.profile.captures_tools
            flags = ["--entry=errors"] * is_added
            output = json.loads(dispatch.answer(package.integration, payload, flags) or "{}")
            self.warnings += filter(None, [output.get("systemMessage")])
            texts += filter(None, [output.get("hookSpecificOutput", {}).get("additionalContext")])
        return re.sub(r"(?m)^When asked to remember .*\n?", "", "\n".join(texts)).strip()

    def begin(self, prompt):
        self.turn = str(uuid.uuid4())
        self.write("event_msg", {"type": "task_started", "turn_id": self.turn})
        self.item("UserMessage", content=[{"type": "text", "text": prompt}])

    def ask(self, prompt):
        self.turn = str(uuid.uuid4())
        self.write("event_msg", {"type": "task_started", "turn_id": self.turn})
        context = self.fire("UserPromptSubmit", prompt=prompt)
        self.item("UserMessage", content=[{"type": "text", "text": prompt}])
        if context:
            self.message("developer", context, "hooks.additional_context")
        return context

    def message(self, role, text, kind):
        notes = {"turn_id": self.turn, "content_item_kinds": [kind]}
        content = [{"type": "input_text", "text": text}]
        message = {"type": "message", "role": role, "content": content}
        self.write("response_item", message | {"internal_chat_message_metadata_passthrough": notes})

    def shell(self, command, output="", exit_code=0):
        argv = ["/bin/bash", "-c", command]
        self.item("CommandExecution", command=argv, aggregated_output=output, exit_code=exit_code)

    def say(self, text, **fields):
        self.item("AgentMessage", content=[{"type": "Text", "text": text}], **fields)

    def exchange(self, prompt, answer="Noted."):
        context = self.ask(prompt)
        self.say(answer)
        self.fire("Stop")
        return context

    def compact(self, *kept):
        self.fire("PreCompact")
        history = [
            {"type": "message", "role": "user", "content": [{"type": "input_text", "text": text}]}
            for text in kept
        ]
        self.write("compacted", {"message": "A summary.", "replacement_history": history})
        self.fire("SessionStart", source="compact")

    def history_base(self):
        return {"thread_id": self.id, "end_byte_offset": self.path.stat().st_size}


@pytest.fixture
def repository(home):
    def create(name):
        subprocess.run(["git", "init", "-q", "-b", "trunk", home / name], check=True)
        return home / name

    return create


@pytest.fixture(autouse=True)
def project(repository, monkeypatch):
    folder = repository("shop")
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture(autouse=True)
def unhurried(monkeypatch):
    """On a busy machine a hook would leave its reading to a job."""
    monkeypatch.setattr(handler, "_READING_SECONDS", 600)


@pytest.fixture
def bridge():
    return Package("agentmemory-bridge", tools=True)


@pytest.fixture
def crosmos(home):
    (folder := home / ".hookline/data/crosmos-recall").mkdir(parents=True)
    (folder / "install.json").write_text('{"scopes": {}, "shares": ["memory"]}')
    return Package("crosmos-recall", tools=False)


@pytest.fixture
def thread(home, bridge):
    """Starts a thread, by default with the package that captures everything."""
    folder = home / ".codex" / "sessions"
    folder.mkdir(parents=True)
    return lambda *packages, **options: Thread(folder, packages or [bridge], **options)


@pytest.fixture
def stored():
    def records():
        with Store() as store:
            return [record for _, record in store.select("1 ORDER BY arrival")]

    return records


@pytest.fixture
def texts(stored):
    return lambda: [record.text for record in stored()]


@pytest.fixture
def remember(project):
    """Stores each text as a session of its own, each a second after the last."""
    count = 0

    def add(*texts, role="user", session=None, project=str(project)):
        nonlocal count
        with Store() as store, store.transaction():
            for text in texts:
                count += 1
                time = datetime.fromtimestamp(1_770_000_000 + count, UTC).isoformat()
                store.add(Record(f"r{count}", session or f"s{count}", time, role, text, project))

    return add


@pytest.fixture
def on_disk(home):
    """Every byte that Hookline has written."""
    assert store_path().startswith(str(home / ".hookline"))
    files = (home / ".hookline").rglob
    return lambda: b"".join(path.read_bytes() for path in files("*") if path.is_file())
