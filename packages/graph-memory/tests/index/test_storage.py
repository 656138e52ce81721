"""Freshness, several processes at once, and repair."""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from codex_graph_memory import index as index_module
from codex_graph_memory.index import Busy, Index, NotIndexed, ReadOnly, find_root, stamps, storage

CODE = {"lib.py": "def f(): ...\ndef g(): ...\n", "app.py": "import lib\ndef main(): lib.f()\n"}
EDIT = {"app.py": "import lib\ndef main(): lib.g()\n"}
STOPPING_WRITER = """
import sys
from codex_graph_memory.index import Index

def progress(stage, done, total):
    if stage == sys.argv[2]:
        print(flush=True)
        sys.stdin.read()

Index(sys.argv[1]).update(progress=progress)
"""


@contextmanager
def writer_stopped_at(project, stage):
    """An update that waits in the middle of a stage, and is killed afterwards."""
    command = [sys.executable, "-c", STOPPING_WRITER, project.root, stage]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as writer:
        assert writer.stdout.readline()
        try:
            yield
        finally:
            writer.kill()


@pytest.mark.parametrize("change", [EDIT, {"new/deep/a.py": ""}, {"lib.py": None}])
def test_a_change_makes_the_index_stale_until_it_catches_up(project, change):
    project.build(CODE)
    assert not project.index.is_stale()
    project.write(change)
    assert project.index.is_stale()
    assert project.index.catch_up()
    assert not project.index.is_stale()


def test_other_files_leave_it_fresh(project):
    project.build(CODE)
    project.write({"notes.txt": "", "__pycache__/a.py": ""})
    for mounted_by_the_sandbox in (".git", ".codex", ".agents", ".aws"):
        (project.root / mounted_by_the_sandbox).mkdir()
    assert not project.index.is_stale()


def test_an_edit_within_one_tick_of_the_clock_is_seen(project, monkeypatch):
    monkeypatch.setattr(stamps, "stamp", lambda path: "30 1000000000 1000000000")
    monkeypatch.setattr(stamps.time, "time_ns", lambda: 1_500_000_000)
    project.build(CODE)
    project.write(EDIT)
    assert project.index.is_stale(["app.py"])
    project.build()
    assert project.callees("main") == {"lib.py:g"}


def test_checking_some_paths_sees_those_and_marked_edits(project):
    project.build(CODE)
    project.write(EDIT)
    assert project.index.is_stale(["app.py"])
    assert not project.index.is_stale(["lib.py"])
    project.index.mark_edited()
    assert project.index.is_stale(["lib.py"])


def test_a_mark_made_during_an_update_stays(project):
    project.write(CODE)
    project.index.update(progress=lambda *_: project.index.mark_edited())
    assert project.index.is_stale([])


def test_a_child_can_do_the_catching_up(project):
    project.build(CODE)
    project.write(EDIT)
    assert project.index.catch_up(child_timeout=60)
    assert project.callees("main") == {"lib.py:g"}


def test_a_child_imports_nothing_from_the_project(project, monkeypatch):
    project.write({"sqlite3.py": "raise SystemExit(1)"})
    monkeypatch.chdir(project.root)
    monkeypatch.setattr(sys, "path", ["", str(project.root), *sys.path])
    assert project.index.catch_up(child_timeout=60)


@pytest.mark.parametrize("stage", ["parsing", "resolving"])
def test_readers_get_the_old_graph_during_an_update_and_a_killed_one_is_finished(project, stage):
    project.build(CODE)
    project.write(EDIT)
    with writer_stopped_at(project, stage):
        assert project.callees("main") == {"lib.py:f"}
        assert project.index.is_stale()
        with pytest.raises(Busy):
            project.index.update(wait=0)
    assert project.index.catch_up()
    assert project.callees("main") == {"lib.py:g"}


@pytest.mark.parametrize("stage", ["parsing", "resolving"])
def test_a_killed_first_run_with_workers_is_finished_by_the_next(project, stage):
    project.write(CODE | {f"m{n}.py": "" for n in range(50)})
    with writer_stopped_at(project, stage), pytest.raises(NotIndexed):
        project.index.open()
    assert project.index.update(wait=30).files == 52
    assert project.callees("main") == {"lib.py:f"}


def test_an_open_reader_keeps_its_snapshot_and_does_not_stop_a_writer(project):
    project.build(CODE)
    with closing(project.index.open()) as db:
        project.build({"new.py": ""})
        assert db.execute("SELECT count(*) FROM files").fetchone() == (2,)
    assert project.index.status()["files"] == 3
    assert not project.index.is_stale()


def test_parallel_updates_all_succeed(project):
    project.write(CODE)
    children = [subprocess.Popen(project.index.update_command()) for _ in range(3)]
    assert [child.wait() for child in children] == [0, 0, 0]
    assert project.callees("main") == {"lib.py:f"}


DAMAGE = {
    "garbage": lambda data: b"not a database" * 500,
    "emptied": lambda data: b"",
    "cut short": lambda data: data[: len(data) // 2],
    "zeroed pages": lambda data: data[:8192] + bytes(len(data) - 8192),
    "changed text": lambda data: data.replace(b"main", b"mail"),
}


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_a_damaged_database_is_repaired(project, damage):
    project.build(CODE)
    database = Path(project.index.database)
    database.write_bytes(damage(database.read_bytes()))
    assert project.index.catch_up()
    assert project.callees("main") == {"lib.py:f"}


def test_damage_after_a_killed_run_is_repaired(project):
    project.build(CODE)
    database = Path(project.index.database)
    os.unlink(f"{database}{stamps.SEAL}")
    database.write_bytes(DAMAGE["zeroed pages"](database.read_bytes()))
    assert project.index.catch_up()
    assert project.callees("main") == {"lib.py:f"}


def test_another_release_reads_every_file_again(project, monkeypatch):
    project.build(CODE)
    monkeypatch.setattr(index_module, "__version__", "99")
    monkeypatch.setattr("codex_graph_memory.index.update.__version__", "99")
    assert project.index.is_stale()
    assert project.build().parsed == 2


def test_an_index_of_format_1_is_built_anew_and_removed(project):
    project.write(CODE)
    os.makedirs(project.index.folder)
    with closing(sqlite3.connect(Path(project.index.folder, "graph-1.db"))) as db:
        db.execute("PRAGMA journal_mode = wal")
        db.executescript(Path(__file__).with_name("format-1.sql").read_text("utf-8"))
    assert find_root(project.root / "below") == project.index.root
    assert project.index.exists() and project.index.catch_up()
    assert project.callees("main") == {"lib.py:f"}
    assert not list(Path(project.index.folder).glob("graph-1.*"))


def test_the_side_files_that_a_sandboxed_reader_needs_stay(project):
    project.build(CODE)
    project.edges()
    assert os.path.getsize(project.index.database + "-wal") == 0
    assert os.path.exists(project.index.database + "-shm")


def test_a_folder_that_cannot_be_written_is_named(project):
    Path(project.index.folder).parent.mkdir(parents=True)
    Path(project.index.folder).touch()
    with pytest.raises(ReadOnly, match="HOOKLINE_HOME"):
        project.index.update()
    assert not project.index.catch_up()


def test_each_worktree_has_its_own_index_until_it_vanishes(project, tmp_path):
    project.build(CODE)
    other = Index(shutil.copytree(project.root, tmp_path / "other" / "project"))
    Path(other.root, "app.py").unlink()
    with storage.locked(project.index, 0):
        assert other.update(wait=0).files == 1
    assert project.build().files == 2
    assert other.exists()
    shutil.rmtree(other.root)
    project.build()
    assert not os.path.exists(other.folder)


def test_reading_imports_nothing_heavy(project):
    project.build(CODE)
    code = "import sys; from codex_graph_memory.index import Index\n"
    code += "assert not Index(sys.argv[1]).is_stale(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code, project.root], text=True).split()
    assert not {"tree_sitter", "pathspec", "filelock", "subprocess", "dataclasses"} & set(loaded)
