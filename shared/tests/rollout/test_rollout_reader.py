import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import hookline
from hookline.core import rollout as r

FIXTURES = Path(__file__).parents[3] / "tests/fixtures/codex/rollouts"
THREAD = "01a2ae30-fe55-70a1-a485-de23bc0bc223"
LATER = "01a2ae31-3400-7000-8000-000000000000"


def place(home, fixture, ids, folder="sessions/2026/12/25"):
    path = home / folder / f"rollout-2026-12-25T17-12-56-{ids}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    return Path(shutil.copy(FIXTURES / f"{fixture}.jsonl", path))


def write(path, *events, **header):
    entries = [{"type": "session_meta", "payload": {"id": "t", **header}}]
    entries += [{"type": "event_msg", "payload": event} for event in events]
    lines = (json.dumps({"ordinal": n, **entry}) + "\n" for n, entry in enumerate(entries))
    path.write_text("".join(lines))
    return r.Rollout(path)


def item(kind, **fields):
    return {"type": "item_completed", "turn_id": "turn", "item": {"type": kind, **fields}}


def prompt(text):
    return item("UserMessage", content=[{"type": "text", "text": text}])


def typed(records):
    return [record.text for record in records if isinstance(record, r.UserText)]


def test_a_real_session_gives_its_records_and_no_injected_text():
    records = list(r.Rollout(FIXTURES / "plain.jsonl").read())
    context = [record for record in records if isinstance(record, r.HookContext)]
    assert context[0].text == "Context from a SessionStart hook."
    records = [record for record in records if record not in context]
    assert " ".join(type(record).__name__ for record in records) == (
        "TurnStarted UserText Answer ShellCall FileChange McpCall Answer Answer TurnEnded "
        "TurnStarted UserText Answer TurnEnded"
    )
    _, asked, note, shell, patch, call, *_ = records
    assert typed(records) == ["Add a file named a.txt.", "Second prompt."]
    assert asked.time == "2026-12-25T17:12:56.707Z"
    assert len({record.turn for record in records}) == 2
    assert note.commentary
    assert (shell.command, shell.cwd, shell.exit_code) == ("ls", "/home/user/project", 0)
    assert [(c.path, c.kind) for c in patch.changes] == [("/home/user/project/a.txt", "add")]
    assert (call.server, call.tool, call.output, call.ok) == ("demo", "ro", "hello", True)


def test_a_compaction_is_a_record_and_its_summary_is_not_an_answer():
    records = list(r.Rollout(FIXTURES / "compacted.jsonl").read())
    [compaction] = [record for record in records if isinstance(record, r.Compaction)]
    assert compaction.summary.endswith("ran echo one.")
    assert "Echo twice." in compaction.kept
    assert compaction.turn == records[0].turn
    assert [record.text for record in records if isinstance(record, r.Answer)] == ["Done."]


def test_a_half_written_line_waits_for_the_next_read(tmp_path):
    whole = (FIXTURES / "plain.jsonl").read_bytes()
    path = tmp_path / "live.jsonl"
    path.write_bytes(whole[: whole.rindex(b"Second prompt.")])
    first = r.Rollout(path)
    assert typed(first.read()) == ["Add a file named a.txt."]
    path.write_bytes(whole)
    second = r.Rollout(path)
    assert typed(second.read(first.offset)) == ["Second prompt."]
    assert second.offset == len(whole)


def test_an_offset_past_the_end_starts_over(tmp_path):
    assert typed(write(tmp_path / "a.jsonl", prompt("hi")).read(10**6)) == ["hi"]


def test_a_fork_continues_its_base_even_when_that_is_archived(tmp_path):
    place(tmp_path, "plain", THREAD, "archived_sessions")
    fork = r.Rollout(place(tmp_path, "fork", LATER))
    assert typed(fork.read()) == ["Fork prompt."]
    assert typed(fork.history()) == ["Add a file named a.txt.", "Second prompt.", "Fork prompt."]
    assert next(fork.history()).key.startswith(f"{THREAD}:")


def test_a_revert_is_the_live_file_and_drops_the_undone_turn(tmp_path):
    original = place(tmp_path, "plain", THREAD)
    assert r.find_live(str(tmp_path), THREAD) == str(original)
    reverted = place(tmp_path, "revert", f"{THREAD}_{LATER}", "sessions/2026/12/24")
    assert r.find_live(str(tmp_path), THREAD) == str(reverted)
    assert typed(r.Rollout(reverted).history()) == ["Add a file named a.txt.", "Third prompt."]


@pytest.mark.parametrize("thread_id", ["", "*", THREAD[:8], LATER])
def test_only_a_whole_thread_id_finds_a_file(tmp_path, thread_id):
    place(tmp_path, "revert", f"{THREAD}_{LATER}")
    assert r.find_live(str(tmp_path), thread_id) is None


@pytest.mark.parametrize("base_id", ["gone", "self"])
def test_a_missing_or_circular_base_ends_the_chain(tmp_path, base_id):
    base = {"thread_id": base_id, "end_byte_offset": 10**6}
    rollout = write(tmp_path / "rollout-self.jsonl", prompt("hi"), history_base=base)
    assert typed(rollout.history()) == ["hi"]


@pytest.mark.parametrize(
    "header",
    [{"thread_source": "subagent"}, {"source": {"subagent": "review"}}, {"thread_source": "title"}],
)
def test_a_machine_prompt_is_a_task(tmp_path, header):
    [record] = write(tmp_path / "a.jsonl", prompt("find it"), **header).read()
    assert isinstance(record, r.Task)


def test_history_copied_into_a_subagent_is_not_its_own(tmp_path):
    header = {"thread_source": "subagent", "subagent_history_start_ordinal": 2}
    child = write(tmp_path / "a.jsonl", prompt("parent's"), prompt("child's"), **header)
    assert [record.text for record in child.read()] == ["child's"]


def test_editor_context_is_not_typed_text(tmp_path):
    wrapped = (
        "# Context from my IDE setup:\n\n## Open tabs:\n- a.py\n\n## My request for Codex:\nfix\n"
    )
    own = "# AGENTS.md instructions are too long, shorten them"
    assert typed(write(tmp_path / "a.jsonl", prompt(wrapped), prompt(own)).read()) == ["fix", own]


def test_failures_and_interruptions(tmp_path):
    shell, call, end = write(
        tmp_path / "a.jsonl",
        item("CommandExecution", command=["ls", "a b"], cwd="file:///my%20dir", exit_code=3),
        item("McpToolCall", status="failed", error={"message": "timed out"}),
        {"type": "turn_aborted", "turn_id": "turn"},
    ).read()
    assert (shell.command, shell.cwd, shell.ok) == ("ls 'a b'", "/my dir", False)
    assert (call.ok, call.output) == (False, "timed out")
    assert end.interrupted


KINDS = ["UserMessage", "AgentMessage", "CommandExecution", "FileChange", "McpToolCall"]
KEYS = st.sampled_from(["content", "text", "command", "cwd", "changes", "result", "error", "id"])
ANYTHING = st.recursive(
    st.none() | st.integers() | st.sampled_from(["", "x", "\ud800", "file://"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=6,
)


@given(st.sampled_from(KINDS), st.dictionaries(KEYS, ANYTHING))
def test_an_item_of_any_shape_gives_storable_text(tmp_path_factory, kind, fields):
    path = tmp_path_factory.getbasetemp() / "shapes.jsonl"
    *others, last = write(path, item(kind, **fields), prompt("next")).read()
    assert last.text == "next"
    for record in others:
        assert not any("\ud800" in v for v in vars(record).values() if isinstance(v, str))


def test_the_import_is_light_enough_for_a_hook():
    root = str(Path(hookline.__file__).parents[1])
    code = (
        f"import sys; sys.path[:0] = [{root!r}]; import hookline.core.rollout; print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-I", "-S", "-c", code], text=True).split()
    assert not {"typing", "dataclasses", "pathlib", "subprocess", "contextlib"} & set(loaded)
