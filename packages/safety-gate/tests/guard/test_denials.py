import json
import os
import re
import shutil
from pathlib import Path

import pytest

from codex_safety_gate._hookline.core import dirs
from codex_safety_gate._hookline.core.errors import HooklineError
from codex_safety_gate.guard import denials
from codex_safety_gate.rules.catalog import RULES

PATCH = "*** Begin Patch\n*** Update File: .env\n@@\n+PIN=zebra-crossing\n*** End Patch\n"
SAMPLES = Path(__file__).parent / "fixtures" / "version1"

SERVER = '[mcp_servers.safety-gate]\ncommand = "safety-gate"\n'


def allow_once(gate, text):
    code = re.search(r"safety-gate allow-once (\w+)", gate.hook(text)[0])[1]
    return gate.cli("allow-once", code).output


def test_allow_once_lets_one_exact_call_through(gate):
    assert "git reset --hard" in allow_once(gate, "git reset --hard")
    assert gate.hook("git reset --hard HEAD~1")[0]
    assert gate.hook("git reset --hard", cwd=str(gate.project / "src"))[0]
    assert gate.hook("git reset --hard")[0] is None
    assert gate.hook("git reset --hard")[0]


def test_a_code_releases_only_the_call_that_it_was_shown_for(gate):
    code = re.search(r"allow-once (\w+)", gate.hook("dropdb shop_test")[0])[1]
    assert code not in gate.hook("dropdb shop_prod")[0]
    gate.cli("allow-once", code)
    assert gate.hook("dropdb shop_prod")[0]
    assert gate.hook("dropdb shop_test")[0] is None


def test_a_code_that_fits_two_calls_is_refused(gate, monkeypatch):
    monkeypatch.setattr(denials, "code_of", lambda key: "0badc0de")
    gate.hook("dropdb shop_test")
    gate.hook("dropdb shop_prod")
    with pytest.raises(HooklineError, match="fits 2 calls") as refusal:
        gate.cli("allow-once", "0badc0de")
    assert gate.hook("dropdb shop_test")[0]
    gate.cli("allow-once", re.search(r"\b\w{32}\b", str(refusal.value).partition("\n")[2])[0])
    assert gate.hook("dropdb shop_prod")[0]
    assert gate.hook("dropdb shop_test")[0] is None


def test_allow_once_survives_a_hook_that_is_registered_twice(gate):
    allow_once(gate, "npm publish")
    assert gate.hook("npm publish", tool_use_id="same")[0] is None
    assert gate.hook("npm publish", tool_use_id="same")[0] is None
    assert gate.hook("npm publish", tool_use_id="same", turn_id="later")[0]


def test_allow_once_covers_the_second_event_of_a_patch_sent_through_the_shell(gate):
    command = f"apply_patch <<'EOF'\n{PATCH}EOF"
    allow_once(gate, command)
    assert gate.hook(command)[0] is None
    assert gate.hook(PATCH)[0] is None
    assert gate.hook(PATCH.replace("PIN", "PUK"))[0]


def test_an_allowance_expires(gate):
    allow_once(gate, "npm publish")
    for path in Path(dirs.data_dir("safety-gate"), "allowances").iterdir():
        os.utime(path, (0, 0))
    assert gate.hook("npm publish")[0]


def test_an_unknown_code(gate):
    with pytest.raises(HooklineError, match="safety-gate log"):
        gate.cli("allow-once", "12345678")


def test_no_secret_reaches_the_log_or_the_denial(gate):
    answers = [
        gate.hook("PAY_TOKEN=zebra-crossing-41 npm publish"),
        gate.hook("dropdb postgres://ann:zebra-crossing@db/shop"),
        gate.hook("echo PIN=zebra-crossing > .env"),
        gate.hook("echo zebra-crossing > certs/server.key"),
        gate.hook("cat > .env <<E\nzebra-crossing\nE"),
        gate.hook(PATCH),
    ]
    stored = Path(dirs.data_dir("safety-gate"), "denials.jsonl").read_text()
    assert "zebra" not in stored + str(answers)
    assert len(json.loads(gate.cli("log", "--json").output)) == len(answers)
    assert "npm publish" in gate.cli("log", "--here").output


def test_a_call_is_listed_once_however_often_its_hook_fired(gate):
    for _ in range(2):
        gate.hook("npm publish", tool_use_id="same")
    assert gate.cli("log").output.count("npm publish") == 1


def test_a_denial_holds_when_nothing_can_be_stored(gate, home):
    gate.project_rules('denied_commands = ["make"]')
    (home / ".hookline").write_text("a file in the way")
    reason, notice = gate.hook("make")
    assert "denied-command" in reason
    assert "cannot log denials" in notice


def test_files_of_version_1_open(gate):
    gate.user_rules((SAMPLES / "rules.toml").read_text())
    shutil.copy(SAMPLES / "denials.jsonl", dirs.make_private(dirs.data_dir("safety-gate")))
    assert gate.hook("npm publish") == (None, "")
    assert gate.rule("make deploy") == "denied-command"
    assert "git reset --hard" in gate.cli("allow-once", "0badc0de").output


def test_check_explains_and_logs_nothing(gate):
    denied = gate.cli("check", "cd src && git checkout .")
    assert denied.exit_code == 1
    assert "Denied by rule git-discard." in denied.output
    assert "discard modified files in src" in denied.output
    allowed = gate.cli("check", "--json", "-", stdin="rm -rf build")
    assert allowed.exit_code == 0
    assert json.loads(allowed.output)["effects"] == ["delete build"]
    assert gate.cli("log").output == "Nothing has been denied.\n"


def test_rules_lists_what_is_off(gate):
    gate.cli("allow", "publish", "--here")
    assert re.search(r"publish +off", gate.cli("rules").output)


def test_the_manual_shows_what_the_gate_does(gate):
    manual = (Path(__file__).parents[2] / "README.md").read_text(encoding="utf-8")
    assert [name for name in RULES if f"`{name}`" not in manual] == []
    assert gate.cli("check", "cd src && git checkout .").output in manual
    gate.write(".codex/config.toml", SERVER)
    denial = re.sub(r"\b[0-9a-f]{8}\b", "907712ef", gate.hook("git reset --hard")[0])
    assert denial in manual.replace("~/.local/share/hookline/bin/", "")
    gate.user_rules(manual.partition("```toml\n")[2].partition("```")[0])
    assert gate.hook("npm publish") == (None, "")
    assert "CI deploys." in gate.hook("make deploy-prod")[0]


def test_a_denial_names_only_a_tool_that_the_model_has(gate):
    without = gate.hook("git reset --hard")[0]
    assert "ask the user to stash it" in without
    assert "set_aside" not in without
    gate.write(".codex/config.toml", SERVER)
    assert "set_aside tool" in gate.hook("git reset --hard")[0]
