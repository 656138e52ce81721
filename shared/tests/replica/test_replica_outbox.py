"""What waits, what is taken back, and where it may go."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

from rig.backends import LOSE_REPLY, Reply

FACT = "The staging database listens on port 6543."
QUESTION = "Which port does the staging database listen on?"


def test_forget_reaches_the_outbox_and_says_what_remains(package, backend):
    session = package.session().exchange(FACT)
    package.sync()
    session.exchange("The door code is purple elephant.", "I will keep the door shut.")
    sent, _, waiting, _ = (record["id"] for record in package.records())

    output = package.run("forget", sent, waiting)
    assert f"{backend.url} still holds 1 of them, as " in output
    stored = b"".join(
        path.read_bytes() for path in package.home.glob(".hookline/data/memory/*.db*")
    )
    assert b"purple elephant" not in stored
    package.sync()
    assert "purple" not in backend.traffic and "door shut" in backend.traffic
    assert "6543" not in package.session().ask(QUESTION)


def test_a_waiting_record_that_a_merge_renames_keeps_one_id_to_forget_it_by(package, backend):
    package.run("save", "--text", "The door code is purple elephant.")
    [note] = package.records()
    other = note | {"project": "git.example/other", "text": FACT}
    Path("other.jsonl").write_text(json.dumps(other))
    package.run("import", "other.jsonl")
    package.run("projects", "merge", ".", "git.example/other")
    [renamed] = [each["id"] for each in package.records() if "purple" in each["text"]]
    assert renamed != note["id"]
    assert package.sql("SELECT id FROM outbox WHERE record LIKE '%purple%'") == [(renamed,)]


def test_forget_reaches_what_was_set_aside_or_is_in_doubt(package, backend):
    def fault(request):
        return Reply(400) if b"first" in request.raw else b"second" in request.raw and LOSE_REPLY

    package.session().exchange("The first secret plan.").exchange("The second secret plan.")
    backend.fault = lambda request: fault(request) or None
    package.run("sync")
    assert package.status()["set_aside"] == 1
    assert "may hold" in package.run("forget", "--all", "--yes")
    assert package.sql("SELECT record FROM outbox WHERE id != ''") == []


def test_an_excluded_project_causes_no_request_even_from_its_backlog(package, backend, monkeypatch):
    monkeypatch.setattr(package.module("_hookline.memory.replica.worker"), "_LINGER", 0)
    package.session().exchange(FACT)
    package.run("exclude")
    session = package.session()
    session.ask(QUESTION)
    session.fire("SessionEnd")
    assert "is excluded" in package.run("sync")
    package.enter("blog")
    package.integration.jobs["deliver"]()
    assert backend.requests == []
    assert "excluded" in package.status()["set_aside_because"][0]


def test_a_backlog_never_goes_to_another_projects_backend(package, backend, other_backend):
    session = package.session().exchange("Said to the client's server.")
    package.sync()
    session.exchange("Meant for the client's server.")
    session.type("The client's last words, before Codex was killed.")
    package.enter("hobby")
    package.set(**other_backend.env)
    package.session().exchange("Meant for the server at home.")
    package.sync()
    assert "client" not in other_backend.traffic
    assert package.status()["backlog_for_other_settings"] == 2

    package.enter("shop")  # Now it is this project whose backend has changed.
    package.sync()
    assert "Meant for the client" in other_backend.traffic


def test_past_the_cap_the_oldest_go_and_sync_all_brings_them_back(package, backend, monkeypatch):
    monkeypatch.setattr(package.module("_hookline.memory.replica.outbox"), "CAP", 40)
    session = package.session()
    for number in range(50):
        session.type(f"Prompt number {number}")
        session.say(f"Answer number {number}")
    session.fire("Stop")
    status = package.status()
    assert status["backlog"] <= 41 and status["dropped"] == 60

    package.sync()
    assert "Prompt number 0" not in backend.traffic
    package.sync("--all")
    assert len(set(backend.texts())) == len(backend.texts()) == 100


def test_what_is_set_aside_has_a_cap(package, backend, monkeypatch):
    monkeypatch.setattr(package.module("_hookline.memory.replica.outbox"), "ASIDE_CAP", 3)
    package.session().exchange("Odd one", "Odd two").exchange("Odd three", "Odd four")
    backend.fault = lambda request: Reply(400) if b"Odd" in request.raw else None
    package.sync()
    assert (package.status()["set_aside"], package.status()["dropped"]) == (3, 1)


def test_an_outbox_of_version_1_is_delivered(package, backend):
    path = Path(package.module("_hookline.memory.store").store_path())
    package.sql("SELECT 1")
    with closing(sqlite3.connect(path)) as db:
        db.executescript((Path(__file__).parent / "outbox-1.sql").read_text())
    assert "2 items of other projects" in package.sync() and backend.texts() == []
    package.sync("--all", "--all-projects", "--yes")
    assert ["6543" in text for text in backend.texts()] == [True, False]


def test_a_failing_backend_is_left_alone_for_a_growing_interval(package, backend):
    package.session().exchange(FACT)
    backend.fault = Reply(500)
    pauses = []
    for _ in range(3):
        for _ in range(2):
            assert FACT in package.session().ask(QUESTION)
        pauses += package.sql("SELECT round(until - since) FROM backoffs WHERE lane = 'recall'")[0]
        package.sql("UPDATE backoffs SET until = 0, since = 0")
    assert (pauses, len(backend.requests)) == ([30, 60, 120], 3)

    backend.fault = None
    package.session().ask(QUESTION)
    assert "backend_recall" not in package.status()


def test_a_turn_that_is_both_here_and_there_is_recalled_once(package, backend):
    package.session().exchange(FACT + " It has its own disk." * 30)
    package.sync()
    assert package.session().ask(QUESTION).count("6543") == 1
    assert backend.received("search")


def test_repair_keeps_the_backlog_and_sends_nothing_twice(package, backend):
    session = package.session().exchange(FACT)
    package.sync()
    session.exchange("The door is purple.", "I will keep the door shut.")
    package.sql("PRAGMA wal_checkpoint(TRUNCATE)")
    with open(package.module("_hookline.memory.store").store_path(), "r+b") as file:
        file.write(bytes(4096))
    assert "Saved 4 records" in package.run("repair")
    package.sync("--all")
    assert len(backend.texts()) == 4


def test_a_value_that_is_learned_while_a_record_waits_is_not_sent(package, backend):
    value = "quince-Marmot-41"
    session = package.session().exchange(f"The staging box opens with {value} now.")
    Path(".env").write_text(f"BOX_PASSWORD={value}\n")
    session.exchange("I put it in the env file.")
    package.sync()
    assert "opens with [redacted] now" in backend.traffic
    assert not any(value.encode() in r.raw for r in backend.requests if "search" not in r.path)


def test_a_pause_that_a_wrong_clock_set_does_not_hold_the_backlog(package, backend, monkeypatch):
    monkeypatch.setattr(package.module("_hookline.memory.replica.worker"), "_LINGER", 0)
    package.session().exchange(FACT)
    backend.fault = lambda request: Reply(503)
    package.run("sync")
    backend.fault = lambda request: None
    package.sql("UPDATE backoffs SET until = until + 365 * 86400")
    package.integration.jobs["deliver"]()
    assert package.status()["backlog"] == 0
