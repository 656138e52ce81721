"""What is saved and when, the store's limits, and its failures."""

import json
import os
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest

from codex_safety_gate._hookline.core import erasure
from codex_safety_gate._hookline.core.project import find_project
from codex_safety_gate.checkpoints import history, hooks, scan, store
from codex_safety_gate.settings import SETTINGS

MB = 1024 * 1024


def sql(query):
    with closing(sqlite3.connect(store.path())) as database, database:
        return database.execute(query).fetchall()


def saved():
    return {os.fsdecode(path) for (path,) in sql("SELECT path FROM files WHERE version != ''")}


@pytest.mark.parametrize(
    "command",
    [
        "git status --short && git diff | head -50",
        "cd src; rg -n foo . | sort | uniq -c; sed -n '1,80p' clean.py",
        "bash -lc 'find . -name \"*.py\" | xargs wc -l'",
        "echo x > /tmp/scratch-output",
        "find . -name __pycache__ -exec rm -rf {} +",
    ],
)
def test_a_call_known_to_leave_the_project_alone_saves_nothing(agent, command):
    assert agent.denial(command) is None
    agent.stop()
    assert not store.exists()


@pytest.mark.parametrize(
    "command",
    [
        "./ls",
        "sort -uo notes.md notes.md",
        "sed -n 'w out' notes.md",
        "awk '{print > \"out\"}' notes.md",
        "git commit -m x",
        "git diff --output=notes.md",
        "bash missing.sh",
        'eval "$(mytool)"',
        '"$(which ls)"',
        "env A=1 timeout 5 mytool",
        "python -c 'import app'",
        "task clean",
        "poe clean",
        "hatch run ls",
    ],
)
def test_any_other_call_saves_everything(agent, command):
    assert agent.denial(command) is None
    assert {"notes.md", "data/upload.pdf", "src/clean.py"} <= saved()


def test_a_call_that_names_its_paths_saves_only_those(project, agent):
    agent.run("sed -i 's/new/newer/' src/changed.py; mkdir -p a/b; touch a/b/c")
    assert saved() == {"src", "src/changed.py", "a", "a/b", "a/b/c"}
    project.undo()
    assert (project.read("src/changed.py"), project.read("a")) == ("new\n", None)


def test_the_store_is_private_and_holds_each_content_once(project, agent):
    data = os.urandom(MB)
    for name in "abc":
        project.write(name, data)
    agent.whole_turn("cp a d")
    assert os.path.getsize(store.path()) < 1.5 * MB
    assert (os.stat(store.path()).st_mode | os.stat(store.folder()).st_mode) & 0o077 == 0


def test_the_home_folder_is_never_copied_whole(folder, home, monkeypatch):
    folder.write("a.txt", "a")
    (home / "diary.txt").write_text("dear")
    monkeypatch.chdir(home)
    agent = folder.session()
    agent.program("true")
    assert "never copied whole" in agent.notices[0]
    assert not store.exists()
    agent.program("rm a.txt", cwd=str(folder.root))
    assert "diary.txt" not in saved()
    folder.undo()
    assert folder.read("a.txt") == "a"


def test_a_file_too_large_is_named_and_left_alone(project, agent):
    SETTINGS.save("checkpointFileMb", 1)
    project.write("video.mp4", bytes(2 * MB))
    agent.whole_turn("rm video.mp4 notes.md; head -c 2000000 /dev/zero > made.bin")
    assert "will not cover video.mp4 (too large" in agent.notices[0]
    assert "No copy is held of video.mp4" in agent.notices[1]
    assert project.history()[0]["not_saved"] == {"video.mp4": "too large to save"}
    output = project.undo()
    assert "made.bin (too large to save)" in output
    assert "video.mp4 (cannot be brought back" in output
    assert (project.root / "made.bin").exists()
    assert project.read("notes.md") == "mine\n"


def test_a_checkpoint_out_of_time_says_so_and_undo_removes_none_of_it(project, agent, monkeypatch):
    before = project.state()
    with monkeypatch.context() as patch:
        patch.setattr(hooks, "CPU_SECONDS", -1)
        call, _ = agent.begin("mytool")
    assert "not reached in time" in agent.notices[0]
    agent.end(call)
    agent.stop()
    assert "nothing to undo" in project.undo()
    assert project.state() == before


def test_in_a_tree_too_large_to_list_the_unsaved_work_is_still_saved(project, agent, monkeypatch):
    project.sh("mkdir -p src/a/b; echo deep > src/a/b/new.py")
    before = project.state()
    monkeypatch.setattr(scan, "MAX_PATHS", 36)
    project.sh("mkdir a{1..5}; touch a{1..5}/{1..7}; git add a?; git commit -qm a")
    agent.whole_turn("rm src/changed.py src/a/b/new.py")
    assert "not reached in time" in agent.notices[0]
    project.undo()
    assert before.items() <= project.state().items()


def test_the_oldest_turns_go_when_the_store_is_full(project, agent):
    SETTINGS.save("checkpointTotalMb", 2)
    for _ in range(12):
        agent.whole_turn(lambda: project.write("blob", os.urandom(300_000)))
    ids = [int(turn["id"]) for turn in project.history()]
    assert os.path.getsize(store.path()) <= 2 * MB
    assert ids == list(range(12, 12 - len(ids), -1))
    assert 2 < len(ids) < 12


def test_a_huge_ignored_folder_does_not_crowd_out_the_source(project, agent):
    SETTINGS.save("checkpointTotalMb", 2)
    for number in range(10):
        project.write(f"data/{number}.bin", os.urandom(300_000))
    agent.whole_turn("rm notes.md")
    assert "no room in the store" in agent.notices[0]
    assert os.path.getsize(store.path()) <= 2 * MB
    project.undo()
    assert project.read("notes.md") == "mine\n"


@pytest.mark.parametrize("doubt", [None, "settings", "clock"])
def test_old_turns_expire_unless_in_doubt(project, doubt):
    for name in ("old", "recent"):
        project.session(name).whole_turn(f"echo {name} > {name}")
    sql("UPDATE calls SET time = time - 20 * 86400 WHERE turn = 1")
    sql(f"UPDATE calls SET time = time - {20 if doubt == 'clock' else 2} * 86400 WHERE turn = 2")
    if doubt == "settings":
        project.write(Path(SETTINGS.path), '{"checkpointDays": 365,}')
    project.session("now").whole_turn("echo now > now")
    assert len(project.history()) == (3 if doubt else 2)


def test_a_failed_checkpoint_lets_the_call_run_and_is_told_once(project, agent):
    project.write(Path(store.folder()), "not a folder")
    agent.program("true")
    agent.program("true")
    assert ["a checkpoint failed" in notice for notice in agent.notices] == [True]
    assert "rule delete-unsaved" in agent.denial("rm -r data")


def test_a_damaged_store_is_kept_and_replaced(project, agent):
    agent.whole_turn("true")
    Path(store.path()).write_bytes(b"x" * 5000)
    agent.whole_turn("true")
    agent.whole_turn("rm notes.md")
    project.undo()
    assert project.read("notes.md") == "mine\n"
    assert os.path.exists(store.path() + ".damaged")


@pytest.mark.linux_only
def test_a_full_disk_loses_no_earlier_checkpoint(project, agent):
    agent.whole_turn("rm notes.md")
    project.write("big", os.urandom(2 * MB))
    payload = {"hook_event_name": "PreToolUse", "session_id": "s", "tool_name": "Bash"}
    payload["tool_input"] = {"command": "mytool"}
    hook = ["bash", "-c", 'ulimit -f 1024; exec "$0" -m codex_safety_gate hook', sys.executable]
    done = subprocess.run(
        hook, input=json.dumps(payload), capture_output=True, text=True, check=True
    )
    assert list(json.loads(done.stdout)) == ["systemMessage"]
    project.undo()
    assert project.read("notes.md") == "mine\n"


def test_checkpoints_can_be_switched_off(agent):
    SETTINGS.save("checkpoints", False)
    agent.whole_turn("true")
    assert not store.exists()
    assert "rule delete-unsaved" in agent.denial("rm -r data")


def test_a_store_of_the_first_format_opens(folder):
    os.makedirs(store.folder())
    script = (Path(__file__).parent / "checkpoints-1.sql").read_text()
    with closing(sqlite3.connect(store.path())) as database, database:
        database.executescript(script)
        database.execute("UPDATE worktrees SET root = ?", [os.fsencode(folder.root)])
    folder.undo()
    assert folder.read("notes.md") == "mine\n"


def test_diff_shows_changes_and_hides_secrets(project, agent):
    project.write(".env", "DB_PASSWORD=Blue-Heron-Lamp-71\n")
    project.write("id_rsa", "opaque\n")
    agent.whole_turn("echo more >> notes.md; cut -d= -f2 .env > leak; rm .env; mv id_rsa moved")
    output = project.cli("diff")
    assert " mine\n+more\n" in output
    assert "deleted .env\n(not shown: a secret file)" in output
    assert "Heron" not in output
    assert "opaque" not in output
    assert project.cli("diff", "1.1") == output


@pytest.fixture
def prompted(agent, home):
    text = "deploy with <private>Blue-Heron-Lamp</private> please"
    item = {"type": "UserMessage", "id": "m", "content": [{"type": "text", "text": text}]}
    lines = [
        {"type": "session_meta", "payload": {"id": "one", "source": "cli"}},
        {
            "type": "event_msg",
            "payload": {"type": "item_completed", "turn_id": "one-1", "item": item},
        },
    ]
    stamp = {"timestamp": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())}
    rollout = home / "rollout.jsonl"
    rollout.write_text("".join(json.dumps(stamp | line) + "\n" for line in lines))
    agent.fields["transcript_path"] = str(rollout)
    agent.run("mytool --login ann/Blue-Heron-Lamp", "rm notes.md")
    agent.stop()


def test_history_has_the_prompt_and_command_masked(project, prompted):
    (turn,) = project.history()
    assert turn["prompt"].startswith("deploy with")
    assert turn["calls"][0]["command"].startswith("mytool --login")
    assert turn["files"] == [{"path": "notes.md", "change": "deleted"}]
    assert b"Heron" not in Path(store.path()).read_bytes()
    assert "deleted notes.md" in project.cli("history")


@pytest.mark.parametrize(
    "what", [{"sessions": ["one"]}, {"turns": ["one-1"]}, {"everything": True}]
)
def test_a_forgotten_turn_loses_its_words_and_keeps_its_undo(project, prompted, what):
    with store.Store() as opened:
        assert history.erase(opened, erasure.Erasure(find_project(), **what)) == 1
    assert b"deploy" not in Path(store.path()).read_bytes()
    assert "deploy" not in project.undo()
    assert project.read("notes.md") == "mine\n"
