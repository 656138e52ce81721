"""State as version 1 of each format has it. These samples never change."""

import json
from pathlib import Path

from codex_safety_gate._hookline.core import dirs, files
from codex_safety_gate._hookline.core.project import find_project
from codex_safety_gate.rules.stored import worktree_key


def store(name, content):
    path = Path(dirs.data_dir("safety-gate"), name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content) + "\n")


def test_last_good_rules(gate):
    gate.project_rules("denied_commands = [")
    assert gate.rule("terraform apply") is None
    rules = {"denied_commands": [{"value": "terraform apply"}]}
    sample = {"format": 1, "content": 'denied_commands = ["terraform apply"]\n', "rules": rules}
    store(f"last-good/{worktree_key(find_project())}.json", sample)
    assert gate.rule("terraform apply") == "denied-command"


def test_the_owner_of_a_table_and_its_trust(gate):
    gate.user_rules('[projects."/moved/away"]\ntrusted = true\n')
    gate.project_rules('disabled_rules = ["publish", "system"]\n')
    assert gate.rule("npm publish") == "publish"
    project = find_project()
    sample = {"format": 1, "table": "/moved/away", "key": project.key, "id": project.id}
    name = f"owners/{files.fingerprint('/moved/away')}.json"
    store(name, sample | {"trusted": ['disabled_rules "publish"']})
    assert (gate.rule("npm publish"), gate.rule("reboot")) == (None, "system")


def test_files_that_got_a_secret(gate):
    gate.write("build/login.txt", "text")
    assert gate.rule("cat build/login.txt") is None
    sample = {"format": 1, "project": find_project().key, "path": "build/login.txt"}
    store("secret-files.jsonl", sample)
    assert gate.rule("cat build/login.txt") == "secret-read"


def test_work_that_was_set_aside(gate):
    sample = {"format": 1, "time": 1798700000.0, "key": "gone", "root": str(gate.project)}
    store("checkpoints/aside/0badc0/aside.json", sample | {"reason": "", "left": {"a/b.md": None}})
    store("checkpoints/aside/0badc0/files/a/b.md", "mine\n")
    gate.cli("aside", "restore", "0badc0")
    assert (gate.project / "a/b.md").read_text() == "mine\n"
