import sqlite3
import subprocess
from contextlib import closing

import pytest

from hookline.core import files, jobs, sqlite
from hookline.core.shell.argv import Options, unwrap, unwrap_once


def test_options_are_read_as_getopt_reads_them():
    options = Options(["-rne", "a", "x", "--max=3", "-eb", "--", "-y"], "-e --max")
    assert (options.values("-e"), options.value("--max")) == (["a", "b"], "3")
    assert (options.has("-n"), options.has("-y")) == (True, False)
    assert (options.operands, options.before_dashes) == (["x", "-y"], 1)


@pytest.mark.parametrize(
    "wrappers",
    [
        "",
        "sudo -u ann env -u B A=1 nice -n 5",
        "/usr/bin/timeout -s KILL 5",
        "uv --directory app run --with x python3.12 -X dev -m",
        "pnpm --filter web exec",
        "aws-vault exec prod --",
        "dotenv -e .env run --",
        "xargs -n 1",
        "bwrap --bind / /",
    ],
)
def test_the_command_behind_wrappers_is_found(wrappers):
    command = ["pytest", "-m", "slow"]
    assert unwrap(wrappers.split() + command, lambda word: word == "pytest")[1] == command


@pytest.mark.parametrize("line", ["uv sync", "command -v rm", "python a.py -m x", "npm test"])
def test_a_wrapper_with_another_job_is_the_command_itself(line):
    assert unwrap(line.split()) == ([], line.split())


def test_a_wrapper_gives_its_folder_variables_and_script():
    env = unwrap_once(["env", "-C", "app", "A=1", "npx", "rimraf@5", "x"])
    assert (env.folder, env.variables) == ("app", {"A": "1"})
    assert unwrap_once(env.command).command == ["rimraf", "x"]
    assert unwrap_once(["flock", "file", "-c", "rm x"]).script == "rm x"


def test_a_closed_database_keeps_its_side_files(tmp_path):
    path = str(tmp_path / "a #1?.db")
    db = sqlite.connect(path)
    sqlite.enable_wal(db)
    db.executescript("CREATE TABLE t (n); INSERT INTO t VALUES (1); BEGIN; DELETE FROM t")
    sqlite.close(db, path)
    assert {file.name[-4:] for file in tmp_path.glob("a *")} == {"?.db", "-wal", "-shm"}
    with closing(sqlite.connect_read_only(path)) as reader:
        assert reader.execute("SELECT n FROM t").fetchall() == [(1,)]
        with pytest.raises(sqlite3.OperationalError):
            reader.execute("DELETE FROM t")


def test_each_kind_of_lock_has_one_holder(tmp_path):
    first, second = (sqlite.Lock(str(tmp_path / "new/a")) for _ in range(2))
    assert (first.acquire(0), second.acquire(0), second.is_held()) == (True, False, True)
    first.release()
    assert not second.is_held()

    path = tmp_path / "newer/b"
    with files.locked(path, 0), pytest.raises(files.Busy, match="Taken"):
        files.locked(path, 0, "Taken.")
    with files.locked(path, 0):
        assert path.exists()


def test_our_python_imports_nothing_from_the_current_folder(tmp_path, monkeypatch):
    (tmp_path / "json.py").write_text("raise SystemExit('taken from the project')")
    monkeypatch.chdir(tmp_path)
    child = jobs.spawn(jobs.python_command("hookline.core.files:timestamp"), stderr=subprocess.PIPE)
    assert child.communicate()[1].endswith(b"Z\n")  # A text result is the exit message.
