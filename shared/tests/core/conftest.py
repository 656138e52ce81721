import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import hookline.core

BARE_PATH = os.pathsep.join([os.path.dirname(shutil.which("git")), os.defpath])
# What conda's Python lacks.
OLD_LIBC = """\
import os
def refuse(*arguments, **options):
    raise NotImplementedError
os.posix_spawn = refuse
vars(os).pop("pidfd_open", None)
"""


class Sample:
    """A copy of the sample integration, laid out as a wheel installs it, and its user."""

    def __init__(self, name, folder, home):
        self.name = name
        self.home = home
        self.package = folder / "site" / name
        self.script = folder / "bin" / name
        self.codex_home = home / ".codex"
        self.hooks_file = self.codex_home / "hooks.json"
        self.config_file = self.codex_home / "config.toml"
        self.agents_file = self.codex_home / "AGENTS.md"
        self.data = home / ".hookline/data"
        self.project = home / "project"
        self.env = {**os.environ, "PATH": BARE_PATH}
        self.project.mkdir(exist_ok=True)
        self.codex_home.mkdir(exist_ok=True)
        self._lay_out()

    def _lay_out(self):
        shutil.copytree(Path(__file__).with_name("sample"), self.package)
        (self.package / "_hookline").mkdir()
        (self.package / "_hookline/core").symlink_to(hookline.core.__path__[0])
        if self.name != "sample":  # Two integrations cannot have the same skill or agent.
            shutil.rmtree(self.package / "assets/skills")
            shutil.rmtree(self.package / "assets/agents")
        self.script.parent.mkdir(exist_ok=True)
        self.script.write_text(
            f"import sys\nsys.path.append({str(self.package.parent)!r})\n"
            f"from {self.name}.__main__ import main\nmain()\n"
        )

    def use_python_built_on_an_old_libc(self):
        self.script.write_text(OLD_LIBC + self.script.read_text())

    @property
    def argv(self):
        return [sys.executable, str(self.script)]

    def run(self, *arguments, status=0, cwd=None):
        """Run a subcommand, and return all that it printed."""
        done = self.start(*arguments, cwd=cwd)
        output = done.communicate(timeout=300)[0]
        assert done.returncode == status, output
        assert "Traceback" not in output
        assert "Unexpected error" not in output
        return output

    def start(self, *arguments, cwd=None):
        return subprocess.Popen(
            [*self.argv, *map(str, arguments)],
            cwd=cwd or self.project,
            env=self.env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )

    def status(self):
        return json.loads(self.run("status", "--json"))

    def hooks(self, path=None):
        return json.loads((path or self.hooks_file).read_bytes())["hooks"]

    def send(self, content, command=None, env=None, cwd=None):
        """Give bytes to a hook command as Codex does, by default to `sample hook`."""
        argv = ["/bin/sh", "-c", command] if command else [*self.argv, "hook"]
        return subprocess.run(
            argv,
            input=content,
            env=env or self.env,
            cwd=cwd or self.project,
            capture_output=True,
            timeout=60,
        )

    def fire(self, event, *, command=None, env=None, cwd=None, **fields):
        """Send an event, and return the hook's output as JSON, or None."""
        payload = {"hook_event_name": event, "session_id": "s1", "turn_id": os.urandom(4).hex()}
        content = json.dumps(payload | fields).encode()
        done = self.send(content, command, env, cwd)
        assert done.returncode == 0, done.stderr
        assert b"Traceback" not in done.stderr
        return json.loads(done.stdout) if done.stdout else None

    def shell(self, line, **options):
        return self.fire("PreToolUse", tool_name="Bash", tool_input={"command": line}, **options)

    def context(self, prompt, **options):
        output = self.fire("UserPromptSubmit", prompt=prompt, **options)
        return output and output["hookSpecificOutput"]["additionalContext"]


@pytest.fixture
def make_sample(tmp_path, home):
    return lambda name: Sample(name, tmp_path, home)


@pytest.fixture
def sample(make_sample):
    return make_sample("sample")


@pytest.fixture
def snapshot():
    """A function that gives all that is in a folder: contents, modes, links and empty folders."""

    def describe(path):
        if path.is_symlink():
            return os.readlink(path)
        return (path.stat().st_mode, path.read_bytes()) if path.is_file() else "folder"

    return lambda folder: {str(p.relative_to(folder)): describe(p) for p in folder.rglob("*")}
