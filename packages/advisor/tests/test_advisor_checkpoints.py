import json

import pytest

from codex_advisor import stop
from codex_advisor.__main__ import INTEGRATION
from codex_advisor._hookline.core import dispatch


@pytest.fixture
def fire(advisor, log):
    advisor.configure(checkpoints="all")

    def fire(event, **fields):
        payload = {
            "hook_event_name": event,
            "session_id": log.thread,
            "turn_id": log.turn,
            "transcript_path": str(log.path),
            "model": "fast",
            "tool_name": "apply_patch" if event == "PreToolUse" else "Bash",
            "tool_input": {"command": "x"},
        }
        return dispatch.answer(INTEGRATION, {**payload, **fields})

    return fire


def make_trouble(log):
    log.event("FileChange", status="completed")
    log.shell("make", exit_code=2)
    log.shell("make", exit_code=2)


def fired(fire, **fields):
    events = ("PreToolUse", "PostToolUse", "Stop")
    return [event for event in events if "Advisor checkpoint" in fire(event, **fields)]


def test_each_checkpoint_fires_once_a_turn_and_runs_no_reviewer(fire, log, advisor):
    for turn in ("turn-1", "turn-2"):
        log.start_turn(turn)
        make_trouble(log)
        assert fired(fire) == ["PreToolUse", "PostToolUse", "Stop"]
        assert fired(fire) == []
    assert advisor.calls == []


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, []),
        ({"checkpoints": "stuck"}, ["PostToolUse"]),
        ({"checkpoints": "all", "modelKey": None}, []),
        ({"checkpoints": "all", "disabledForModels": ["acme/fast"]}, []),
    ],
)
def test_checkpoints_follow_the_settings(fire, log, advisor, settings, expected):
    advisor.configure(**settings)
    make_trouble(log)
    assert fired(fire) == expected


@pytest.mark.parametrize("settings", [{"modelKey": "fails"}, {"maxCallsPerSession": 1}])
def test_checkpoints_let_go_when_a_call_would_fail(fire, log, advisor, settings):
    advisor.configure(checkpoints="all", **settings)
    advisor.ask("plan")
    log.start_turn("turn-2")
    make_trouble(log)
    assert fired(fire) == []


def test_a_checkpoint_is_shown_once_and_names_its_switch(fire, log):
    make_trouble(log)
    outputs = [fire(event) for event in ("PreToolUse", "PostToolUse", "Stop")]
    assert ["systemMessage" in output for output in outputs] == [False, True, False]
    assert all(output.count("advisor-config checkpoints off") == 1 for output in outputs)


def test_a_session_without_a_rollout_has_no_checkpoints(fire):
    assert fired(fire, transcript_path=None) == fired(fire, transcript_path="/nowhere") == []


def test_an_executor_that_asks_by_itself_is_not_held(fire, log, advisor):
    make_trouble(log)
    advisor.ask("completion")
    assert fired(fire) == []


def test_stop_is_held_only_for_edits_of_this_turn(fire, log):
    log.event("FileChange", status="completed")
    log.start_turn("turn-2")
    log.event("FileChange", status="failed")
    assert fire("Stop") == ""
    log.event("FileChange", status="completed")
    log.shell("cat big", "x" * 1_000_000)
    assert fire("Stop", stop_hook_active=True) == ""
    assert json.loads(fire("Stop"))["decision"] == "block"


@pytest.mark.parametrize(
    ("steps", "stuck"),
    [
        ("a1", False),
        ("a1 a0 a1", False),
        ("a1 b1 c0 d1", False),
        ("a1 b0 a1", True),
        ("a1 b1 c1", True),
    ],
)
def test_what_counts_as_stuck(fire, log, steps, stuck):
    for command, exit_code in steps.split():
        log.shell(command, exit_code=int(exit_code))
    assert bool(fire("PostToolUse")) == stuck


def test_a_broken_config_warns_once_and_holds_nothing(fire, advisor):
    advisor.config_file.write_text("{")
    assert list(json.loads(fire("PreToolUse"))) == ["systemMessage"]
    assert fire("PreToolUse") == ""


def test_the_user_is_shown_the_findings(fire, advisor):
    response = {"content": [{"type": "text", "text": advisor.ask()}]}
    output = fire("PostToolUse", tool_name="mcp__advisor__advisor", tool_response=response)
    assert json.loads(output)["systemMessage"].endswith("Verdict: plan\n1. Write the test first.")


@pytest.mark.parametrize("level", ["stuck", "all"])
def test_a_stop_holds_edits_until_the_user_speaks(fire, log, advisor, level):
    advisor.configure(checkpoints=level, maxCallsPerSession=1)
    advisor.answer_with("Verdict: stop\n1. This drops the table.")
    assert "ask the user" in advisor.ask("plan")
    make_trouble(log)
    assert fire("PostToolUse") == fire("Stop") == ""
    log.start_turn("a turn that the user did not begin")
    assert all("verdict was stop" in fire("PreToolUse", agent_id=who) for who in (None, "child"))
    assert "verdict was stop" not in fire("PreToolUse", session_id="another")
    log.event("UserMessage", content=[{"type": "text", "text": "go on"}])
    assert fire("PreToolUse") == ""


def test_without_checkpoints_a_stop_only_says_to_ask(fire, advisor):
    advisor.configure()
    advisor.answer_with("Verdict: stop")
    result = advisor.ask()
    assert ("ask the user" in result, "Follow them" in result) == (True, False)
    assert fire("PreToolUse") == ""


def test_only_commands_that_read_pass_a_stop():
    reading = ["git -C a diff | head", "cd a && rg x 2>/dev/null", "sed -n 1,9p a", "ls 2>&1"]
    writing = ["echo a > b", "sed -Ei s/a/b/ c", "cat $(rm a)", "find . -delete", "git stash"]
    writing += ["python fix.py", "ls | xargs rm", "bash -c 'touch a'", "cat 'a"]
    assert [line for line in reading + writing if stop.only_reads(line, "/")] == reading
