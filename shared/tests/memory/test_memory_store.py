import os
import sqlite3
import stat
import subprocess
import sys
from contextlib import closing
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from hookline.core import files
from hookline.memory.model import Record
from hookline.memory.recall.selection import Recall
from hookline.memory.search import search
from hookline.memory.search.semantic import installed_model, model_path
from hookline.memory.store import Store, store_path
from hookline.memory.store.exchanges import file_versions
from hookline.memory.store.schema import MIGRATIONS
from hookline.memory.store.vectors import Vectors
from hookline.memory.text.words import split_words

SAMPLES = Path(__file__).parent / "samples"
WRITER = """
import sys
from hookline.memory.model import Record
from hookline.memory.store import Store
for number in range(25):
    with Store() as store, store.transaction():
        store.add(Record(f"{sys.argv[1]}{number}", "s", "2026-01-01", "user", "walrus", "p"))
"""


def test_a_store_of_version_1_opens_whole(bridge):
    Path(store_path()).parent.mkdir(parents=True)
    with closing(sqlite3.connect(store_path())) as db:
        db.executescript((SAMPLES / "store-1.sql").read_text(encoding="utf-8"))
    assert bridge.run("export") == (SAMPLES / "export-1.jsonl").read_text(encoding="utf-8")
    with Store() as store:
        assert store.version("store") == len(MIGRATIONS)
        assert "heron-7" in search(store, "git.example/team/shop", "staging databases", 1)[0].text


def test_file_versions_and_vectors_of_version_1_open_and_go_with_their_record(
    bridge, remember, project
):
    remember("walrus")
    files.write(model_path("model.json"), '{"format": 1, "source": "m", "checksum": "afdb6f1a"}')
    with Store() as store:
        store.db.executescript((SAMPLES / "recall-1.sql").read_text(encoding="utf-8"))
        rowid = store.rowid_of(str(project), "r1")
        vectors = Vectors(store, str(project), installed_model()["checksum"])
        assert (file_versions(store, rowid), vectors.get(rowid)) == (
            {"db.conf": "5f1c09"},
            b"\x7f\0\xff",
        )
        bridge.run("forget", "r1")
        assert (file_versions(store, rowid), vectors.get(rowid)) == ({}, None)


def test_an_export_of_version_1_imports_whole(bridge):
    bridge.run("import", SAMPLES / "export-1.jsonl")
    assert bridge.run("export") == (SAMPLES / "export-1.jsonl").read_text(encoding="utf-8")


def test_a_store_that_a_newer_release_has_migrated_still_works(remember, texts):
    remember("one")
    with Store() as store:
        store.migrate("store", [*MIGRATIONS, ["ALTER TABLE records ADD COLUMN mood TEXT"]])
    remember("two")
    assert texts() == ["one", "two"]
    with Store() as store:
        assert store.version("store") == len(MIGRATIONS) + 1


def test_processes_create_and_fill_one_store_at_once(texts):
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, name]) for name in "abcd"]
    assert [writer.wait() for writer in writers] == [0] * 4
    assert len(texts()) == 100


def test_the_store_is_private_and_keeps_the_files_that_a_sandbox_needs(remember):
    remember("walrus")
    for suffix in ("", "-wal", "-shm"):
        mode = stat.S_IMODE(os.stat(store_path() + suffix).st_mode)
        assert mode == 0o600 or sys.platform == "win32"
    with Store(read_only=True) as store:
        assert store.scalar("SELECT count(*) FROM records") == 1


def test_the_log_stays_small_over_many_short_visits(remember):
    for _ in range(60):
        remember("walrus " * 2000)
    assert os.path.getsize(store_path() + "-wal") <= 256 * 1024


@given(st.text(), st.text(), st.uuids())
def test_any_text_is_found_by_itself_and_any_query_is_safe(text, query, project):
    with Store() as store:
        with store.transaction():
            slot, _ = store.add(Record("a", "s", "2026-01-01", "user", text, str(project)))
        assert len(search(store, str(project), text, 5)) == bool(split_words(text))
        Recall(store, str(project), query, lambda record: False).local(5)
        with store.transaction():
            store.remove([slot])
        assert search(store, str(project), text, 5) == []
