"""Records go only where the user chose for their project, and nowhere while that is in doubt."""

import subprocess
from pathlib import Path

import pytest

FACT = "The staging database listens on port 6543."
QUESTION = "Which port does the staging database listen on?"
OFF = {"agentmemory-bridge": '{"useBackend": false}', "crosmos-recall": '{"captureTurns": 0}'}
DOUBTFUL = [
    '{"captureTurns": 0,}',
    '{"captureTurns": false}',
    '{"use_backend": false}',
    '{"recallLimit": 3',
    "",
]


@pytest.fixture(autouse=True)
def work(package, monkeypatch):
    """Runs the worker in this process."""
    monkeypatch.delenv("CROSMOS_CAPTURE_TURNS")
    monkeypatch.setattr(package.module("_hookline.memory.replica.worker"), "_LINGER", 0)
    return package.integration.jobs["deliver"]


@pytest.fixture
def settings(package):
    path = Path(package.module("settings").SETTINGS.path)
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def talk(package, text=FACT):
    session = package.session()
    session.ask(text)
    session.say("I have taken note of that.")
    session.fire("Stop")
    session.fire("SessionEnd")
    return session


@pytest.mark.parametrize("text", DOUBTFUL)
def test_nothing_is_sent_in_doubt_nor_once_the_file_says_no(package, backend, settings, work, text):
    settings.write_text(text)
    session = talk(package)
    work()
    assert "Nothing is sent" in session.warnings[-1] and "Nothing is sent" in package.run("sync")
    assert settings.name in package.status()["sending"]
    assert FACT in package.session().ask(QUESTION)

    settings.write_text(OFF[package.name])
    talk(package, "Later on.")
    package.run("sync")
    settings.write_text("{}")
    package.sync()
    assert "6543" not in backend.traffic and "Later" not in backend.traffic


def test_what_was_captured_in_doubt_is_sent_once_the_file_says_yes(package, backend, settings):
    settings.write_text('{"recallLimit": 3,}')
    talk(package)
    settings.write_text('{"recallLimit": 3}')
    package.sync()
    assert ["6543" in text for text in backend.texts()] == [True, False]


@pytest.mark.parametrize("name", ["config/memory/projects.json", "data/{}/pauses.json"])
def test_a_backlog_waits_while_pauses_or_exclusions_are_in_doubt(package, backend, work, name):
    talk(package)
    backend.requests.clear()
    path = package.home / ".hookline" / name.format(package.name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text('{"form')
    work()
    assert path.name in package.run("sync") and backend.requests == []


def test_sync_covers_this_project_and_a_wider_run_asks(package, backend, other_backend, work):
    backend.refuse_connections()
    talk(package, "For the client's server, which was never reached.")
    package.enter("diary")
    package.set(AGENTMEMORY_URL="", CROSMOS_API_KEY="")
    talk(package, "For no server at all.")
    package.enter("hobby")
    package.set(**other_backend.env)
    talk(package, "For the server at home.")
    package.sync()
    package.sync("--all")
    package.sync("--all-projects", "--yes")
    work()
    listed = package.run("sync", "--all", "--all-projects")
    assert f"meant for {backend.url} -> {other_backend.url}" in listed
    assert "diary: 2 so far only on this machine" in listed and "add --yes" in listed
    assert "at home" in other_backend.traffic
    assert "client" not in other_backend.traffic and "no server" not in other_backend.traffic

    package.sync("--all", "--all-projects", "--yes")
    assert "client" in other_backend.traffic and "no server" in other_backend.traffic


def test_a_backlog_from_before_a_new_remote_needs_sync_all(package, backend, other_backend, work):
    subprocess.run(["git", "remote", "add", "origin", "git@one.invalid:a/shop"], check=True)
    talk(package)
    subprocess.run(["git", "remote", "set-url", "origin", "git@two.invalid:b/shop"], check=True)
    package.set(**other_backend.env)
    talk(package, "Said to the new team.")
    work()
    assert "`sync --all` sends them" in package.sync()
    assert "new team" in other_backend.traffic and "6543" not in other_backend.traffic
    package.sync("--all")
    assert "6543" in other_backend.traffic


def test_the_backends_copies_are_recalled_after_a_new_remote(package, backend):
    package.run("save", "--text", FACT)
    package.sync()
    package.empty_store()
    subprocess.run(["git", "remote", "add", "origin", "git@one.invalid:a/shop"], check=True)
    assert FACT in package.session().ask(QUESTION)
