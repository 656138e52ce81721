import json
import os
import re
import stat
import subprocess
import threading

import pytest
from click.testing import CliRunner

from codex_safety_gate.__main__ import INTEGRATION
from codex_safety_gate._hookline.core import dispatch
from codex_safety_gate._hookline.core.errors import HooklineError
from codex_safety_gate._hookline.core.mcp.tools import Call
from codex_safety_gate._hookline.core.patch import is_patch
from codex_safety_gate.checkpoints import scan
from codex_safety_gate.checkpoints.tools import TOOLS


class Project:
    """A scratch project, and the user's side of it."""

    def __init__(self, root):
        self.root = root
        root.mkdir(exist_ok=True)

    def sh(self, script):
        return subprocess.run(
            ["bash", "-ec", script], cwd=self.root, check=True, capture_output=True, text=True
        ).stdout

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)

    def read(self, name):
        return (self.root / name).read_text() if os.path.lexists(self.root / name) else None

    def state(self, top=None):
        """The mode and bytes of all but git's own folders."""
        found = {}
        for folder, folders, names in os.walk(top or self.root):
            folders[:] = [name for name in folders if name != ".git"]
            for path in (os.path.join(folder, name) for name in folders + names):
                mode = os.lstat(path).st_mode
                data = None if stat.S_ISDIR(mode) else scan.read_bytes(path, mode)
                found[os.path.relpath(path, self.root)] = oct(mode), data
        return found

    def cli(self, name, *arguments, stdin=None):
        """The command's output, or its error."""
        command = INTEGRATION.resolve(INTEGRATION.commands[name])
        result = CliRunner().invoke(command, arguments, input=stdin)
        if isinstance(result.exception, HooklineError):
            return f"{result.output}Error: {result.exception}"
        if result.exception:
            raise result.exception
        return result.output

    def undo(self, *arguments):
        return self.cli("undo", "--yes", *arguments)

    def history(self):
        return json.loads(self.cli("history", "--json"))

    def tool(self, name, **arguments):
        tool = next(one for one in TOOLS if one.name == name)
        try:
            return tool.run(Call(tool.checked(arguments), {}, threading.Event()))
        except HooklineError as error:
            return f"Error: {error}"

    def session(self, name="one", **options):
        return Session(self, name, **options)


class Session:
    """Plays Codex: fires the hooks around calls. `first_hooks_only` leaves out added entries."""

    def __init__(self, project, name, first_hooks_only=False):
        self.project = project
        self.name = name
        self.first_hooks_only = first_hooks_only
        self.turn = 1
        self.calls = 0
        self.fields = {}
        self.notices = []
        self.context = []

    def fire(self, event, **fields):
        """The reason, if a hook denies the call."""
        payload = {"hook_event_name": event, "session_id": self.name, "cwd": os.getcwd()}
        payload |= {"turn_id": f"{self.name}-{self.turn}", **self.fields, **fields}
        reason = None
        for hook in INTEGRATION.hooks.values():
            if hook.event.__name__ != event or (hook.name and self.first_hooks_only):
                continue
            if hook.matcher and not re.search(hook.matcher, fields["tool_name"]):
                continue
            flags = [f"--entry={hook.name}"] if hook.name else []
            output = json.loads(dispatch.answer(INTEGRATION, payload, flags) or "{}")
            specific = output.get("hookSpecificOutput", {})
            reason = reason or specific.get("permissionDecisionReason")
            self.notices += [output["systemMessage"]] if "systemMessage" in output else []
            self.context += (
                [specific["additionalContext"]] if "additionalContext" in specific else []
            )
        return reason

    def begin(self, text, **fields):
        self.calls += 1
        fields |= {"tool_name": "apply_patch" if is_patch(text) else "Bash"}
        fields |= {"tool_input": {"command": text}, "tool_use_id": f"call-{self.calls}"}
        return fields, self.fire("PreToolUse", **fields)

    def end(self, call):
        self.fire("PostToolUse", **call, tool_response="")

    def denial(self, text):
        """The call is only judged, and then reported as having ended."""
        call, reason = self.begin(text)
        if reason is None:
            self.end(call)
        return reason

    def run(self, text, effect=None, **fields):
        """A call whose effect is that of the script `effect`, by default its own text."""
        call, reason = self.begin(text, **fields)
        assert reason is None
        effect() if callable(effect) else self.project.sh(effect or text)
        self.end(call)

    def program(self, effect, **fields):
        """A program that the guard cannot see into."""
        self.run("mytool", effect, **fields)

    def stop(self):
        self.fire("Stop")
        self.turn += 1

    def whole_turn(self, effect):
        self.program(effect)
        self.stop()


@pytest.fixture
def folder(home, monkeypatch):
    """A project without git."""
    project = Project(home / "project")
    (home / ".gitconfig").write_text(
        "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n"
        '[protocol "file"]\nallow = always\n'
    )
    monkeypatch.chdir(project.root)
    return project


@pytest.fixture
def project(folder):
    """With a committed, a changed, an untracked and an ignored file."""
    folder.sh(
        "git init -q; mkdir src; echo clean > src/clean.py; echo old > src/changed.py;"
        "printf '.env\\ndata/\\nbuild/\\nnode_modules/\\n' > .gitignore;"
        "git add -A; git commit -qm start; echo new > src/changed.py; echo mine > notes.md;"
        "mkdir data; echo only > data/upload.pdf"
    )
    return folder


@pytest.fixture
def agent(project):
    return project.session()


@pytest.fixture(params=["copied", "left to git"])
def either_size(request, monkeypatch):
    """A small repository's committed files are copied, and a large one's are left to git."""
    if request.param == "left to git":
        monkeypatch.setattr(scan, "COPY_ALL_FILES", 0)
