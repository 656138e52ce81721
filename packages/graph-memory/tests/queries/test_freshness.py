import contextlib
import json
import os
import shutil
import subprocess
import sys

import pytest

from codex_graph_memory import freshness
from codex_graph_memory.index import NotIndexed, stamps, storage
from codex_graph_memory.queries.targets import resolve
from codex_graph_memory.queries.uses import callers

NEW_CALLER = {"new.py": "from shop.money import add_tax\ndef newcomer(): add_tax(1)"}


@pytest.fixture
def in_server(shop, names, monkeypatch):
    """Asks for callers as the server does, with the full scan due only when a test says so."""
    monkeypatch.setattr(freshness, "SCAN_SECONDS", 1e9)

    def ask(target="add_tax"):
        answer = freshness.ask_in_server(shop.index, lambda g: callers(g, resolve(g, target)), 60)
        return names(answer["results"])

    ask()
    return ask


def test_index_reports_what_it_did(project, ask):
    project.write({"a.py": "def f(): ...", "b.py": "def (", "c.py": b"\0"})
    report = ask("index")
    assert (report["files"], report["with_errors"], report["skipped"]) == (2, 1, {"binary": 1})
    assert "2 files (0 parsed, 0 removed)" in ask.text("map", str(project.root))
    assert ask("map", "--full")["parsed"] >= 2
    assert ask.run("map", "--silent").stdout == ""
    assert sorted(os.listdir(project.root)) == ["a.py", "b.py", "c.py"]


def test_index_names_each_config_file_that_is_not_valid(project, ask):
    project.write(
        {
            "tsconfig.json": '/* two\nlines */ {\n"a": 1\n"b": 2}',
            "Cargo.toml": "[package",
            "jsconfig.json": "// Nothing yet.\n",
            "package.json": '\ufeff{"name": "a//b",}',
        }
    )
    cargo, tsconfig = ask.text("index").splitlines()[1:]
    assert cargo.startswith("Cargo.toml is not valid")
    assert tsconfig.startswith("tsconfig.json is not valid")
    assert "at line 4" in tsconfig
    project.write({"tsconfig.json": "{}", "Cargo.toml": ""})
    assert "not valid" not in ask.text("index")


def test_index_refuses_the_home_folder(ask, home):
    done = ask.process("index", str(home))
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "home folder" in done.stderr


@pytest.mark.linux_only
def test_index_shows_progress_on_a_terminal(project):
    project.write({f"m{n}.py": "x = 1" for n in range(45)})
    screen, terminal = os.openpty()
    command = [sys.executable, "-m", "codex_graph_memory", "index", project.root]
    subprocess.run(command, stderr=terminal, stdout=subprocess.DEVNULL, check=True)
    shown = b""
    os.close(terminal)
    with open(screen, "rb", buffering=0) as output, contextlib.suppress(OSError):
        while chunk := output.read(4096):
            shown += chunk
    assert b"Parsing" in shown
    assert b"45/45" in shown


def test_a_query_catches_up_first(shop, ask, names):
    shop.write({**NEW_CALLER, "tests/test_money.py": None})
    answer = ask("callers", "add_tax")
    assert names(answer["results"]) == ["newcomer", "Cart.total"]
    assert "stale" not in answer


def test_a_plain_folder_is_not_indexed_unasked(project, ask):
    project.write({"a.py": "def f(): ..."})
    answer = ask("locate", "f", exit_code=1)
    assert answer["error"] == "workspace_not_mapped"
    assert "graph-memory index" in answer["message"]


def test_a_repository_is_indexed_by_its_first_query(project, git, ask, monkeypatch):
    project.write({"a.py": "def f(): ...", "b.py": ""})
    for variable, value in (("AUTO_INDEX", "false"), ("AUTO_INDEX_MAX_FILES", "1")):
        with monkeypatch.context() as patch:
            patch.setenv(f"GRAPH_MEMORY_{variable}", value)
            assert ask("locate", "f", exit_code=1)["error"] == "workspace_not_mapped"
    assert ask("locate", "f")["resolvedTarget"]["path"] == "a.py"


def test_root_names_another_project(shop, ask, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    assert (
        ask("locate", "main", "--root", "project/shop")["resolvedTarget"]["path"] == "app/main.py"
    )


def test_an_index_that_cannot_be_updated_answers_and_says_so(shop, ask, names, monkeypatch):
    monkeypatch.setattr("codex_graph_memory.index._SHORT_UPDATE", 0)
    shop.write({**NEW_CALLER, "shop/money.py": "def other(): ..."})
    with storage.locked(shop.index, 0):
        result = ask.run("callers", "add_tax", "--format", "json")
        records = ask.text("callers", "add_tax", "--format", "llm")
        unknown = ask("locate", "newcomer", exit_code=1)
    answer = json.loads(result.stdout)
    assert names(answer["results"]) == ["Cart.total", "test_tax"]
    assert answer["staleFiles"] == unknown["staleFiles"] == ["shop/money.py", "./"]
    assert "stale" in result.stderr
    assert records.startswith('stale message="The index is stale')


def test_a_damaged_index_is_repaired_by_a_query(shop, ask, names):
    with open(shop.index.database, "r+b") as database:
        database.seek(20_000)
        database.write(b"\xff" * 60_000)
    assert names(ask("callers", "add_tax")["results"]) == ["Cart.total", "test_tax"]


def test_between_scans_the_server_looks_at_no_other_file(shop, in_server, monkeypatch):
    shop.write(NEW_CALLER)
    with monkeypatch.context() as patch:
        patch.delattr(stamps, "changes")
        assert "newcomer" not in in_server()
    monkeypatch.setattr(freshness, "SCAN_SECONDS", 0)
    assert "newcomer" in in_server()


def test_the_server_checks_the_files_in_its_answer(shop, in_server):
    shop.write({"tests/test_money.py": ""})
    assert in_server() == ["Cart.total"]


def test_the_server_heeds_the_mark_of_an_edit(shop, in_server):
    shop.write(NEW_CALLER)
    shop.index.mark_edited()
    assert "newcomer" in in_server()


def test_the_server_looks_again_for_a_name_that_it_lacks(shop, in_server):
    shop.write(NEW_CALLER)
    assert in_server("newcomer") == []


def test_the_server_says_so_when_its_index_is_deleted(shop, in_server):
    shutil.rmtree(shop.index.folder)
    with pytest.raises(NotIndexed, match="graph-memory index"):
        in_server()
