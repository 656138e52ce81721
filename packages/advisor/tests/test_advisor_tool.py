import base64
import json
import os
import re
import subprocess
import sys
import threading
import time
import tomllib
from pathlib import Path

import pytest

from codex_advisor import cache, usage_log
from codex_advisor._hookline.core import activity
from codex_advisor.evidence import is_test_command
from rig import wait_for

TOKEN = "ghp_" + "Zq7" * 12


def code_of(result):
    return result.partition("[")[2].partition("]")[0] if "unavailable" in result else "ok"


def outcomes():
    return [(entry["model"], entry["outcome"]) for entry in usage_log.entries()]


def is_running(pid):
    stat = Path(f"/proc/{pid}/stat")
    return stat.exists() and stat.read_text().rpartition(") ")[2][0] != "Z"


def nothing_is_left(advisor):
    pids = [pid for call in advisor.calls for pid in call["pids"]]
    return not any(map(is_running, pids)) and not os.listdir(os.environ["TMPDIR"])


def test_the_reviewer_is_isolated_and_has_only_its_own_provider(advisor, home, monkeypatch):
    for name in ("ACME_TEAM", "OTHER_KEY", "OPENAI_API_KEY", "DATABASE_URL"):
        monkeypatch.setenv(name, "set")
    (home / ".codex/auth.json").write_text("{}")
    advisor.configure(effort="high")

    assert "1. Write the test first." in advisor.ask("plan")

    [call] = advisor.calls
    config = tomllib.loads(call["config"])
    assert " ".join(call["argv"]).startswith("exec --ephemeral --sandbox read-only --ignore-rules")
    assert list(config["model_providers"]) == ["acme"]
    assert config["model_reasoning_effort"] == "high"
    assert {name for name, value in call["env"].items() if value == "set"} == {"ACME_TEAM"}
    assert call["env"]["CODEX_ADVISOR_DEPTH"] == "1"
    assert str(home) not in (call["env"]["HOME"], str(Path(call["env"]["CODEX_HOME"]).parent))
    assert (call["workspace"], call["login"], call["catalog"][0]["tool_mode"]) == ([], None, None)


@pytest.mark.parametrize(
    ("settings", "code"),
    [
        ({"modelKey": None}, "no_model"),
        ({"modelKey": "nobody/big"}, "unknown_provider"),
        ({"modelKey": "other/big"}, "no_credentials"),
        ({"modelKey": "openai/big"}, "no_credentials"),
        ({"codexBin": "/nowhere/codex"}, "codex_missing"),
        ({"disabledForModels": ["acme/fast"]}, "executor_blocked"),
        ({"disabled_for_models": ["acme/fast"]}, "bad_config"),
        ({"disabledForModels": "acme/fast"}, "bad_config"),
        ({"disabledForModels": [{"model": "fast", "minEffort": "hihg"}]}, "bad_config"),
        ({"modelKey": "fails"}, "provider_error"),
        ({"modelKey": "mute"}, "empty_answer"),
        ({"modelKey": "meddles"}, "tool_use"),
        ({"modelKey": "hangs", "timeoutSeconds": 1}, "timeout"),
    ],
)
def test_a_failure_is_a_short_result_with_a_code(advisor, settings, code):
    advisor.configure(**settings)
    result = advisor.ask()
    assert code_of(result) == code
    assert len(result) < 500
    assert "acme-credential" not in result
    wait_for(lambda: nothing_is_left(advisor))


def test_a_providers_key_is_masked_even_when_it_looks_like_words(advisor, log):
    log.shell("echo $ACME_KEY", "acme-credential")
    advisor.ask()
    assert "acme-credential" not in advisor.calls[0]["prompt"]


def test_a_broken_config_names_the_line(advisor):
    advisor.config_file.write_text('{\n"modelKey": "big",\noops}')
    result = advisor.ask()
    assert code_of(result) == "bad_config"
    assert "line 3" in result


def test_a_reviewer_cannot_ask_for_a_review(advisor, monkeypatch):
    monkeypatch.setenv("CODEX_ADVISOR_DEPTH", "1")
    assert code_of(advisor.ask()) == "recursive_call"


def test_the_executor_is_blocked_from_its_present_effort_up(advisor):
    advisor.configure(disabledForModels=[{"model": "acme/fast", "minEffort": "high"}])
    assert code_of(advisor.ask(reasoning_effort="ultra")) == "executor_blocked"
    assert code_of(advisor.ask(reasoning_effort="medium")) == "ok"


def test_fallbacks_go_in_order_and_every_attempt_is_logged(advisor):
    fallbacks = ["other/big", "mute", {"modelKey": "big", "effort": "low"}, "unused"]
    advisor.configure(modelKey="fails", fallbackModels=fallbacks)
    result = advisor.ask()
    assert "by big (low), 1200 tokens in and 21 out" in result
    assert "Skipped fails: provider_error." in result
    assert outcomes() == [
        ("fails", "provider_error"),
        ("other/big", "no_credentials"),
        ("mute", "empty_answer"),
        ("mute", "empty_answer"),
        ("big", "ok"),
    ]
    assert len({call["prompt"] for call in advisor.calls}) == 1


def test_a_hanging_model_leaves_time_for_its_fallback(advisor):
    advisor.configure(modelKey="hangs", fallbackModels=["big"], timeoutSeconds=9)
    assert "Skipped hangs: timeout." in advisor.ask()


def test_a_prompt_that_overflows_the_model_is_sent_again_shorter(advisor, log):
    log.shell("cat big", "line\n" * 2000)
    advisor.configure(modelKey="small")
    assert code_of(advisor.ask()) == "ok"
    assert "Fix the login." in advisor.calls[-1]["prompt"]
    assert "too long to send whole" in advisor.calls[-1]["prompt"]


def test_advice_is_reused_until_something_happens(advisor, log):
    first = advisor.ask("plan")
    assert advisor.ask("plan").startswith(first + "\nReused")
    assert "Reused" not in advisor.ask("blocked")
    log.shell("ls")
    assert "Reused" not in advisor.ask("plan")
    assert [outcome for _, outcome in outcomes()] == ["ok", "reused", "ok", "ok"]
    assert activity.last_week("advisor") == {"reviews": 3}


def test_each_prompt_starts_with_the_transcript_of_the_last(advisor, log):
    advisor.ask("plan")
    log.shell("ls")
    advisor.ask("completion")
    first, second = (call["prompt"] for call in advisor.calls)
    assert second.startswith(first.partition("@@@ request")[0])


def test_budgets_hold_per_turn_and_per_session(advisor, log):
    advisor.configure(maxCallsPerTurn=1, maxCallsPerSession=2)
    advisor.ask("plan")
    assert "Raise maxCallsPerTurn" in advisor.ask("blocked")
    log.start_turn("turn-2")
    assert code_of(advisor.ask("blocked")) == "ok"
    log.start_turn("turn-3")
    assert "Raise maxCallsPerSession" in advisor.ask("completion")
    assert len(advisor.calls) == 2


def test_the_completion_review_checks_off_earlier_findings(advisor, log):
    advisor.answer_with("Verdict: plan\n1. Add a test.\n2. Keep the API.")
    advisor.ask("plan")
    advisor.answer_with("Verdict: correction\n**1.** Pin the version.")
    advisor.ask("blocked")
    advisor.answer_with("Verdict: correction\nFinding 1: dealt with - yes\nFinding 2: open - no")
    assert "stay open: 3." in advisor.ask("completion")
    log.shell("ls")
    advisor.ask("completion")

    first, second = (call["prompt"].partition("@@@ request")[2] for call in advisor.calls[2:])
    assert "Finding 1: Add a test.\nFinding 2: Keep the API.\nFinding 3: Pin the version." in first
    assert "Finding 1:" not in second
    assert "Number new findings from 4." in second


def test_evidence_is_attached_to_a_completion_review_on_request(advisor, log):
    def git(*arguments):
        subprocess.run(["git", *arguments], cwd=log.project, check=True, capture_output=True)

    for name in ("app.py", ".env"):
        (log.project / name).write_text("old\n")
    git("init")
    git("add", "--all")
    git("commit", "-m", "Start")
    (log.project / "app.py").write_text(f"new = '{TOKEN}'\n" + "pad\n" * 400_000)
    (log.project / ".env").write_text("unrecognisable\n")
    (log.project / "fresh.py").write_text("")
    log.shell("pytest -q", "1 failed", 1)
    log.shell("uv run pytest", "3 passed")
    log.shell("cat pytest.ini", "[pytest]")

    advisor.ask("completion")
    advisor.configure(includeDiff=True, includeTestResult=True)
    advisor.ask("plan")
    advisor.ask("completion")

    by_default, plan, completion = (call["prompt"] for call in advisor.calls)
    assert "@@@ evidence" not in by_default + plan
    evidence = completion.partition("@@@ evidence")[2]
    assert all(part in evidence for part in ("+new = '[redacted]'", "?? fresh.py", "3 passed"))
    assert not any(part in evidence for part in (TOKEN, "unrecognisable", "1 failed"))
    assert len(evidence) < 100_000


def test_a_folder_without_git_still_gets_its_review(advisor):
    advisor.configure(includeDiff=True)
    assert code_of(advisor.ask("completion")) == "ok"
    assert "No diff is available" in advisor.calls[0]["prompt"]


def test_test_commands_are_told_from_mentions_of_tests():
    runs = [
        "cd a && CI=1 npm run test:unit",
        ".venv/bin/python -m pytest x",
        "go test ./...",
        "sudo env A=1 pytest",
        "tox",
    ]
    mentions = ["cat pytest.ini", "pip install pytest", "rg 'cargo test'", "test -f a", "ls tests"]
    assert [command for command in runs + mentions if is_test_command(command)] == runs


def test_a_key_in_the_dotenv_file_of_codex_is_found(advisor, home):
    (home / ".codex/.env").write_text("OTHER_KEY='from the file'\nUNRELATED=1\n")
    advisor.configure(modelKey="other:big")
    advisor.ask()
    assert advisor.calls[0]["env"]["OTHER_KEY"] == "from the file"
    assert "UNRELATED" not in advisor.calls[0]["env"]


@pytest.mark.parametrize("store", ["keyring", "auto"])
def test_a_keyring_login_gets_the_fix(advisor, home, store):
    (home / ".codex/config.toml").write_text(f'cli_auth_credentials_store = "{store}"')
    advisor.configure(modelKey="openai/big")
    result = advisor.ask()
    assert code_of(result) == "keyring_login"
    assert 'cli_auth_credentials_store = "file"' in result


def cancel_once_started(advisor, then=lambda: None):
    cancelled = threading.Event()

    def cancel():
        wait_for(lambda: advisor.calls)
        cancelled.set()
        then()

    canceller = threading.Thread(target=cancel)
    canceller.start()
    result = advisor.ask(cancelled=cancelled)
    canceller.join()
    return result


def test_cancelling_ends_the_reviewer_and_skips_the_fallbacks(advisor):
    advisor.configure(modelKey="hangs", fallbackModels=["big"])
    assert code_of(cancel_once_started(advisor)) == "cancelled"
    assert outcomes() == [("hangs", "cancelled")]
    wait_for(lambda: nothing_is_left(advisor))


@pytest.mark.linux_only
def test_cancelling_lets_a_token_refresh_finish(advisor, home):
    login = home / ".codex/auth.json"
    expired = base64.urlsafe_b64encode(b'{"exp": 1}').decode()
    login.write_text(json.dumps({"tokens": {"access_token": f"a.{expired}.c"}}))
    advisor.configure(modelKey="openai/hangs")
    alive = []

    def refresh():
        time.sleep(0.3)
        alive.append(is_running(advisor.calls[0]["pids"][0]))
        login.write_text('{"tokens": {"access_token": "fresh"}}')

    cancel_once_started(advisor, refresh)
    assert alive == [True]
    assert advisor.calls[0]["login"] == str(login)


def test_a_child_of_a_finished_reviewer_is_ended(advisor):
    advisor.configure(modelKey="strays")
    assert code_of(advisor.ask()) == "ok"
    wait_for(lambda: nothing_is_left(advisor))


@pytest.mark.parametrize("ending", ["kill", "terminate", "communicate"])
def test_nothing_outlives_a_server_that_ends_in_mid_call(advisor, ending):
    advisor.configure(modelKey="hangs")
    params = {"name": "advisor", "_meta": advisor.meta()}
    request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
    command = [sys.executable, "-m", "codex_advisor", "serve"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as server:
        server.stdin.write(json.dumps(request).encode() + b"\n")
        server.stdin.flush()
        wait_for(lambda: advisor.calls)
        getattr(server, ending)()
        wait_for(lambda: nothing_is_left(advisor))


@pytest.mark.parametrize("source", ["setting", "catalog", "codex"])
def test_a_known_context_is_fitted_at_the_first_try(advisor, log, home, source):
    log.shell("cat big", "line\n" * 9000)
    config = home / ".codex/config.toml"
    advisor.configure(modelKey="small", contextTokens=2048 if source == "setting" else None)
    if source == "catalog":
        models = {"models": [{"slug": "small", "context_window": 2048}]}
        (home / ".codex/models_cache.json").write_text(json.dumps(models))
    elif source == "codex":
        config.write_text(f'model = "small"\nmodel_context_window = 2048\n{config.read_text()}')
    assert re.search(r"About 9\d% of the session was left out", advisor.ask())
    assert outcomes() == [("small", "ok")]


def test_a_context_with_no_room_is_a_failure(advisor):
    advisor.configure(contextTokens=300)
    assert code_of(advisor.ask()) == "context_overflow"
    assert advisor.calls == []


def test_forgetting_empties_the_stored_advice(advisor):
    advisor.ask()
    cache.forget()
    assert "Reused" not in advisor.ask()
