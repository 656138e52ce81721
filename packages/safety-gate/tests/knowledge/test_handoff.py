import os
import shutil
from pathlib import Path

import pytest

from codex_safety_gate._hookline.core import files
from codex_safety_gate._hookline.core.events import PostToolUse, SessionEnd, SessionStart
from codex_safety_gate._hookline.core.project import find_project
from codex_safety_gate._hookline.core.rollout import Rollout, UserText
from codex_safety_gate.knowledge import handoff, hooks, search
from codex_safety_gate.knowledge.base import Entry
from codex_safety_gate.knowledge.sessions import Worklog, private_folder

FORMATS = Path(__file__).with_name("formats")


@pytest.fixture
def rollout(shop, captures, tmp_path):
    return Path(shutil.copy(captures / "rollouts/plain.jsonl", tmp_path))


def prompts(rollout):
    return [record.text for record in Rollout(rollout).read() if isinstance(record, UserText)]


def event(kind, session, rollout, **fields):
    payload = {"session_id": session, "transcript_path": rollout and str(rollout), **fields}
    return kind(payload, "safety-gate")


def start(session, rollout, source="startup"):
    reply = hooks.on_session_start(event(SessionStart, session, rollout, source=source))
    return reply.text if reply else ""


def end(session, rollout):
    hooks.on_session_end(event(SessionEnd, session, rollout))


def test_every_path_of_a_patch_is_recorded_once(shop, rollout):
    patch = "*** Add File: a\n+1\n*** Update File: b\n*** Move to: ../c\n*** Delete File: d\n"
    call = {"tool_name": "apply_patch", "tool_input": {"command": patch}, "tool_use_id": "1"}
    for _ in range(2):
        hooks.on_edit(event(PostToolUse, "s1", rollout, cwd=str(shop / "src"), **call))
    [recorded] = Worklog(find_project()).entries()
    assert recorded["paths"] == ["src/a", "src/b", "c", "src/d"]


def test_handoff_goes_to_a_new_session_of_the_same_worktree_only(rollout, git, monkeypatch):
    end("s1", rollout)
    assert prompts(rollout)[0] in start("s2", None)
    assert "stopped at" not in start("s3", None, source="resume")
    git("worktree", "add", "-q", "../second")
    monkeypatch.chdir("../second")
    assert "stopped at" not in start("s4", None)


def test_session_still_running_in_another_codex_is_left_open(rollout, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(os, "getppid", os.getpid)
        start("s1", rollout)
    assert "stopped at" not in start("s2", rollout)
    os.utime(rollout, (0, 0))
    assert "killed or left open" in start("s3", rollout)


def test_killed_session_that_cannot_be_read_is_given_up(rollout, tmp_path):
    (unreadable := tmp_path / "a folder.jsonl").mkdir()
    start("s1", unreadable)
    second = event(SessionStart, "s2", rollout, source="startup")
    assert hooks.on_session_start(second) is None
    assert "a folder.jsonl" in second.notices[0]
    assert prompts(rollout)[0] in start("s3", rollout)


def test_secret_in_a_prompt_is_masked(rollout):
    first = prompts(rollout)[0]
    rollout.write_text(rollout.read_text().replace(first, "export PAY_TOKEN=" + "f3Kq9" * 6))
    end("s1", rollout)
    assert "PAY_TOKEN" in str(handoff.current(find_project()))
    assert "f3Kq9" not in str(handoff.current(find_project()))


def test_paused_or_ephemeral_session_leaves_no_handoff(rollout, home):
    start("s1", None)
    end("s1", None)
    assert not os.path.exists(private_folder(find_project()))
    pauses = {"pauses": [{"from": 0, "until": None, "project": None}]}
    files.write_json(str(home / ".hookline/data/safety-gate/pauses.json"), pauses)
    end("s2", rollout)
    assert handoff.current(find_project()) == []


def test_only_the_last_five_handoffs_are_kept(rollout):
    for number in range(7):
        end(f"s{number}", rollout)
    assert len(os.listdir(Path(private_folder(find_project()), "handoffs"))) == 5


def test_handoff_follows_a_moved_project(shop, rollout, git, monkeypatch):
    end("s1", rollout)
    monkeypatch.chdir(shop.rename(shop.with_name("moved")))
    assert prompts(rollout)[0] in start("s2", None)
    git("init", "-q", str(shop))
    monkeypatch.chdir(shop)
    assert prompts(rollout)[0] not in start("s3", None)


def test_first_formats_open(shop):
    shutil.copytree(FORMATS, private_folder(find_project()))
    assert "- Its last answer: Coupons work; tests remain." in start("s1", None)
    assert Worklog(find_project()).edited_by("s0") == ["cart.py"]


def leave(session, prompt, **fields):
    empty = {"answer": "", "commands": [], "edited": [], "uncommitted": ["src/"], "branch": ""}
    when = {"session": str(session), "time": f"2026-01-{session:02}T00:00", "ended": True}
    handoff.store(find_project(), empty | when | {"prompts": [prompt]} | fields)


def test_quick_questions_do_not_displace_unfinished_work(shop):
    leave(1, "Add coupons", edited=["src/coupons.py"])
    for session in range(2, 9):
        leave(session, "what is 2+2", answer="4")
    assert "Add coupons" in start("a", None) and "2+2" not in start("b", None)
    leave(10, "Is the disk full?", commands=["`df` exit 0"])
    assert "Add coupons" in start("c", None) and "disk full" in start("d", None)
    leave(11, "Commit it", commands=["`git commit` exit 0"], uncommitted=[])
    assert "Add coupons" not in start("e", None)


def test_a_long_name_finds_its_short_form():
    entries = [Entry("decisions", name, name, "") for name in ("Use Postgres", "Use posters")]
    assert search.search(entries, "postgresql") == entries[:1]
