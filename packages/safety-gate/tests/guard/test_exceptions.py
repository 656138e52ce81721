import json
import os
import re
import shutil
from pathlib import Path

import pytest

from codex_safety_gate._hookline.core import dirs
from codex_safety_gate._hookline.core.errors import HooklineError
from codex_safety_gate._hookline.core.project import find_project


def code_of(gate, text):
    return re.search(r"allow-once (\w+)", gate.hook(text)[0])[1]


def test_a_code_covers_that_command_in_that_project(gate, monkeypatch):
    code = code_of(gate, "DB=test dropdb shop")
    monkeypatch.chdir(gate.home)
    assert "database-drop is off for `DB=test dropdb shop`" in gate.cli("allow", code).output
    assert gate.hook("DB=test dropdb shop")[0]
    monkeypatch.chdir(gate.project.rename(gate.home / "moved"))
    for session in ("one", "two"):
        assert gate.hook("DB=test dropdb shop", session_id=session)[0] is None
    assert gate.hook("DB=prod dropdb shop")[0]
    assert f"exception {code}" in gate.cli("rules").output
    gate.cli("allow", code, "--revoke")
    assert gate.hook("DB=test dropdb shop")[0]
    with pytest.raises(HooklineError, match="No exception"):
        gate.cli("allow", code, "--revoke")


def test_an_allowed_script_is_denied_again_when_it_does_something_else(gate):
    gate.write("reset.sh", "dropdb shop_dev\n")
    gate.cli("allow", code_of(gate, "sh reset.sh"), "--command")
    assert gate.hook("sh reset.sh")[0] is None
    gate.write("reset.sh", "dropdb shop_dev\ndropdb shop_prod\n")
    assert "shop_prod" in gate.hook("sh reset.sh")[0]


def test_a_code_covers_that_path_for_that_rule(gate):
    gate.cli("allow", code_of(gate, "rm -rf ~/Pictures"), "--path")
    gate.cli("allow", code_of(gate, "cat .env"), "--path")
    assert gate.rule("rm ~/Pictures/cat.jpg; head .env") is None
    assert gate.rule("rm -rf ~/Pictures ~/Documents") == "delete-outside"
    assert gate.rule("cat .env certs/server.key") == "secret-read"
    assert gate.rule("rm .env") == "secret-write"


@pytest.mark.parametrize("command", ["npm publish", "git reset --hard", "rm -rf ~"])
def test_a_denial_that_is_not_about_one_path_has_none_to_allow(gate, command):
    with pytest.raises(HooklineError, match="not about one file"):
        gate.cli("allow", code_of(gate, command), "--path")


def test_a_code_covers_its_rule_for_the_session_or_for_good(gate):
    code = code_of(gate, "git push origin main")
    gate.cli("allow", code, "--session")
    assert gate.hook("git push origin HEAD:master")[0] is None
    assert gate.hook("git push -f origin main")[0]
    assert gate.hook("git push origin main", session_id="later")[0]
    gate.cli("allow", code, "--here")
    assert gate.hook("git push origin main", session_id="later")[0] is None


def test_the_model_cannot_make_an_exception(gate, monkeypatch):
    code = code_of(gate, "npm publish")
    monkeypatch.setenv("CODEX_TOOL_CALL_ID", "call")
    with pytest.raises(HooklineError, match="Only the user"):
        gate.cli("allow", code, "--session")


def test_stored_exceptions_of_version_1_open(gate):
    folder = dirs.make_private(os.path.join(dirs.data_dir("safety-gate"), "exceptions"))
    sample = Path(__file__).parent / "fixtures/version1/exceptions.json"
    shutil.copy(sample, Path(folder, f"{find_project().key}.json"))
    assert gate.rule("rm src/app.py") is None


@pytest.mark.parametrize(
    ("denied", "same", "different"),
    [
        ("git commit --no-verify", "git commit -anm x; ", "git commit -m x; git push -n"),
        ("git commit -n", "git -C . commit --no-verif", "git commit --no-edit"),
        ("git push --force", "git push origin +x", "git push --force-with-lease"),
        ("npm run deploy", "pnpm deploy", "npm run deploy:dry; npm install deploy"),
        ("yarn deploy", "npm run-script deploy", "yarn add deploy"),
        ("npm test", "npm run test", "npm run tests"),
        ("npm install -g", "npm i --global x", "npm i x"),
        ("rm -rf", "rm --force -R dist", "rm -f dist/a"),
        ("docker compose up", "docker-compose up -d", "docker compose ps"),
        ("docker rm", "docker container rm a", "docker image rm a"),
        ("terraform apply -auto-approve", "terraform apply --auto-approve", "terraform apply"),
        ("kubectl get ns", "k get namespaces", "kubectl get pods"),
        ("deploy --env=prod", "deploy --env prod", "deploy --env dev"),
    ],
)
def test_a_denied_command_matches_its_other_spellings(gate, denied, same, different):
    gate.project_rules(f'denied_commands = ["{denied}"]')
    assert gate.rule(same) == "denied-command"
    assert gate.rule(different) is None


@pytest.mark.parametrize(
    ("command", "rule"),
    [
        ("cp ~/.bashrc ~/.bashrc.bak; tar czf ~/Documents/src-$(date +%F).tgz src", None),
        ("echo x > ~/.config/tool/new.toml; echo x > /srv/www/new.html", None),
        ("cd ~/Documents; cp thesis.md thesis.md.bak; sed -i s/a/b/ thesis.md", None),
        ("cd ~/Documents; sed -i s/a/b/ thesis.md; cp thesis.md thesis.md.bak", "write-outside"),
        ("echo x > ~/.zshenv", "write-outside"),
        ("cp job.plist ~/Library/LaunchAgents/", "write-outside"),
        ("echo x | sudo tee /etc/cron.d/job", "write-outside"),
        ("echo x > ~/Documents/thesis.md", "write-outside"),
        ("tar xf old.tgz -C ~/Documents", "write-outside"),
    ],
)
def test_a_new_file_outside_the_project(gate, command, rule):
    assert gate.rule(command) == rule


def test_another_repositorys_clean_file_may_be_edited_for_the_whole_session(gate):
    other, edit = gate.home / "other-project", "sed -i s/a/b/ ../other-project/src/main.py"
    gate.git("init", folder=other)
    assert gate.hook(edit)[0]
    gate.git("add", ".", folder=other)
    gate.git("commit", "-m", "Start", folder=other)
    assert gate.hook("*** Begin Patch\n*** Delete File: ../other-project/src/main.py\n")[0]
    assert gate.hook(edit)[0] is None
    (other / "src/main.py").write_text("edited\n")
    assert gate.hook(edit)[0] is None
    assert "write-outside" in gate.hook(edit, session_id="later")[0]


def test_replay_tries_a_rule_on_past_sessions(gate, captures):
    assert "has no tool calls" in gate.cli("replay").output
    text = (captures / "rollouts/plain.jsonl").read_text()
    header = json.loads(text.partition("\n")[0])["payload"]
    rollout = Path(dirs.codex_home(), "sessions/2026/01/01/rollout-1.jsonl")
    gate.write(rollout, text.replace(header["cwd"], str(gate.project)) + '{"torn')
    gate.write(rollout.with_suffix(".jsonl.zst"), b"\0")
    before = json.loads(gate.cli("replay", "--since", "2000-01-01", "--json").output)
    assert (before["sessions"], before["denied"], len(before["unread"])) == (1, 0, 1)
    gate.project_rules('denied_commands = ["*"]')
    assert "denied-command (" in gate.cli("replay", "--since", "2000-01-01", "--here").output
    assert json.loads(gate.cli("replay", "--since", "2999-01-01", "--json").output)["calls"] == 0
    assert gate.cli("replay", "--since", "soon").exit_code == 2
    assert gate.cli("log").output == "Nothing has been denied.\n"
