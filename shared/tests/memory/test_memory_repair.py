import os
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hookline.core.pause import Pauses
from hookline.core.project import find_project
from hookline.memory import extension
from hookline.memory.store import Store, store_path
from hookline.memory.store.captures import Claims
from hookline.memory.store.salvage import surviving_rows

VALUES = st.one_of(
    st.integers(-(2**63), 2**63 - 1),
    st.floats(allow_nan=False),
    st.binary(),
    st.builds(str.__mul__, st.text(max_size=9), st.integers(0, 2000)),
)


def cut(share, *, log=False):
    if not log:
        with Store() as store:
            store.empty_log()
    os.truncate(store_path(), int(os.path.getsize(store_path()) * share))


@pytest.mark.parametrize("share", [0, 0.5, 0.9])
def test_a_store_that_was_cut_is_reported_and_repaired(bridge, thread, stored, texts, share):
    codex = thread()
    for number in range(40):
        codex.exchange(f"Prompt {number}", f"Answer {number} " * 500)
    bridge.run("forget", stored()[4].id, stored()[5].id)
    Pauses("agentmemory-bridge").start()
    codex.exchange("Said in a pause.")
    Pauses("agentmemory-bridge").end()
    before = texts()
    assert bridge.run("repair") == "The store is not damaged.\n"

    cut(share)
    size = os.path.getsize(store_path())
    assert "`repair`" in extension.store_rows(find_project())["memory_error"]
    backend = bridge.connect()
    assert bridge.run("repair").startswith("Saved 0 ") == (share == 0)
    assert sorted(texts()) == sorted(before)
    assert "memory_error" not in extension.store_rows(find_project())
    (kept,) = Path(store_path()).parent.glob("*.damaged-*[0-9]")
    assert kept.stat().st_size == size
    codex.exchange("And now?")
    assert [each.text for each in backend.records] == ["And now?", "Noted."]


def test_the_log_beside_an_emptied_store_is_saved_too(bridge, thread, texts):
    bridge.run("save", "--text", "A note that is only in the log.")
    cut(0, log=True)
    codex = thread()
    codex.exchange("Said while it was damaged.")
    assert "is damaged (it is empty)" in codex.warnings[0]
    bridge.run("repair")
    assert texts() == ["A note that is only in the log.", "Said while it was damaged.", "Noted."]
    with Store() as store:
        assert Claims(store, "agentmemory-bridge").count_unqueued(find_project().id) == 3


def test_a_resumed_session_is_read_into_each_of_its_projects(bridge, thread, repository, stored):
    codex, other = thread(), repository("blog")
    codex.exchange("Said in the shop.")
    codex.write("event_msg", {"type": "task_started"})
    codex.write("turn_context", {"cwd": str(other)})
    codex.begin("Said in the blog.")
    cut(0)
    bridge.run("repair")
    assert [os.path.basename(each.project) for each in stored()] == ["shop", "shop", "blog"]


@given(st.lists(st.tuples(VALUES, VALUES), max_size=30), st.booleans(), st.binary(max_size=50))
def test_salvage_reads_what_sqlite_wrote(tmp_path_factory, rows, keyed, noise):
    path = tmp_path_factory.mktemp("salvage") / "db"
    rows = [[number, *row] for number, row in enumerate(rows)]
    with closing(sqlite3.connect(path)) as db, db:
        db.execute(f"CREATE TABLE t (n INTEGER PRIMARY KEY, a, b) {'WITHOUT ROWID' * keyed}")
        db.executemany("INSERT INTO t VALUES (?, ?, ?)", rows)
    found = list(surviving_rows(path))
    assert all(row in found for row in rows)
    with path.open("r+b") as file:
        file.seek(4097)
        file.write(noise)
    assert all(isinstance(row, list) for row in surviving_rows(path))
