import json
import os
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

import gate_corpus
from codex_safety_gate.__main__ import INTEGRATION
from codex_safety_gate._hookline.core import dispatch
from codex_safety_gate._hookline.core.patch import is_patch
from codex_safety_gate._hookline.core.project import find_project
from codex_safety_gate.policy.verdict import judge
from codex_safety_gate.rules import layers


class Gate:
    """The guard in the corpus's home and project. Commands are judged and never run."""

    def __init__(self, home):
        self.home = home
        self.project = home / "project"
        self.calls = 0

    def git(self, *arguments, folder=None):
        gate_corpus.git(folder or self.project, *arguments)

    def write(self, name, content):
        path = self.project / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def project_rules(self, content):
        return self.write(".safety-gate/rules.toml", content)

    def user_rules(self, content):
        return self.write(Path(layers.user_file()), content)

    def rule(self, text, cwd="."):
        """The rule that denies a command or patch, or None."""
        project = find_project()
        verdict = judge(
            text, is_patch=is_patch(text), cwd=cwd, project=project, rules=layers.load(project)
        )
        return verdict.finding and verdict.finding.rule

    def hook(self, text, **fields):
        """The hook's answer: what the model is told, and what the user is shown."""
        self.calls += 1
        payload = {
            "hook_event_name": "PreToolUse",
            "session_id": "session",
            "turn_id": "turn",
            "cwd": os.getcwd(),
            "tool_name": "apply_patch" if is_patch(text) else "Bash",
            "tool_input": {"command": text},
            "tool_use_id": f"call-{self.calls}",
        }
        output = json.loads(dispatch.answer(INTEGRATION, payload | fields) or "{}")
        reason = output.get("hookSpecificOutput", {}).get("permissionDecisionReason")
        return reason, output.get("systemMessage", "")

    def cli(self, name, *arguments, stdin=None):
        command = INTEGRATION.resolve(INTEGRATION.commands[name])
        return CliRunner().invoke(command, arguments, input=stdin, catch_exceptions=False)


@pytest.fixture(scope="session")
def prepared_home(tmp_path_factory):
    home = tmp_path_factory.mktemp("setting")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
        gate_corpus.build_setting(home)
    return home


@pytest.fixture
def gate(home, prepared_home, monkeypatch):
    shutil.copytree(prepared_home, home, dirs_exist_ok=True)
    monkeypatch.chdir(home / "project")
    return Gate(home)
