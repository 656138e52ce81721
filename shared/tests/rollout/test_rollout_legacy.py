"""Threads of older releases, and what the apps add to a prompt."""

import json
from pathlib import Path

import pytest

from hookline.core.rollout import Answer, Choice, FileChange, Rollout, ShellCall, typed_text

NAMES = ["0.40.0", "0.63.0", "0.98.0", "0.139.0", "plan", "code-mode"]


@pytest.fixture
def legacy(captures):
    return lambda name: Rollout(captures / "rollouts" / f"legacy-{name}.jsonl")


@pytest.mark.parametrize("name", NAMES)
def test_commands_and_patches_are_read_once(legacy, name):
    records = list(legacy(name).read())
    (failed,) = [r for r in records if isinstance(r, ShellCall) and "echo hi; exit 3" in r.command]
    assert (failed.exit_code, failed.output) == (3, "hi\n")
    (patch,) = [record for record in records if isinstance(record, FileChange)]
    assert patch.ok and patch.changes[0].path.endswith("a.txt") and "hi" in patch.changes[0].diff


@pytest.mark.parametrize("name", NAMES)
def test_reading_can_go_on_from_any_line(legacy, name):
    rollout = legacy(name)
    whole, parts, end = (
        [repr(vars(each).get("output")) + each.key for each in rollout.read()],
        [],
        0,
    )
    with open(rollout.path, "rb") as file:
        for line in file:
            start, end = end, end + len(line)
            parts += [
                repr(vars(each).get("output")) + each.key for each in rollout.read(start, end)
            ]
    assert parts == whole


def test_a_command_that_was_polled_has_all_its_output(legacy):
    slow = [record for record in legacy("0.98.0").read() if isinstance(record, ShellCall)][-1]
    assert (slow.output, slow.exit_code) == ("early\nlate\n", 2) and "sleep 1" in slow.command


def test_a_plan_and_the_answer_to_a_question_are_read(legacy):
    records = list(legacy("plan").read())
    assert [record.text for record in records if isinstance(record, Choice)] == [
        'To "Which message bus?" I answer: Use NATS, never Redis'
    ]
    assert "1. Add NATS\n" in [record.text for record in records if isinstance(record, Answer)]


@pytest.mark.parametrize(
    "wrapper",
    [
        '<in-app-browser-context source="ui">\nTab\n</in-app-browser-context>\n\n## My request:\n',
        "<in-app-browser-context>## My request: in a page</in-app-browser-context>",
        "<some-new-context>x</some-new-context>\n## My request for Codex:\n",
        "\n# Files mentioned by the user:\n\n## a.py: /a.py\n\n## My request:\n",
        "# Context from my IDE setup:\n\n## Open tabs:\n- a.py\n\n## My request for Codex:\n",
    ],
)
def test_an_apps_context_is_not_the_users_text(wrapper):
    assert typed_text(f"{wrapper}Fix the header.") == "Fix the header."


@pytest.mark.parametrize(
    "prompt", ["<my-button>Go</my-button> is grey", "# Background\nSlow.\n## My request:\nFix it"]
)
def test_the_users_own_markup_stays(prompt):
    assert typed_text(prompt) == prompt


def test_a_command_with_an_event_is_not_read_from_its_cell_too(legacy, tmp_path):
    lines = Path(legacy("code-mode").path).read_text().splitlines(keepends=True)
    item = {"type": "CommandExecution", "id": "exec-1", "command": "echo hi; exit 3"}
    event = {"type": "event_msg", "payload": {"type": "item_completed", "item": item}}
    output = next(n for n, line in enumerate(lines) if "custom_tool_call_output" in line)
    lines.insert(output, json.dumps(event) + "\n")
    (tmp_path / "rollout.jsonl").write_text("".join(lines))
    records = Rollout(tmp_path / "rollout.jsonl").read()
    assert [record.id for record in records if isinstance(record, ShellCall)] == ["exec-1"]
