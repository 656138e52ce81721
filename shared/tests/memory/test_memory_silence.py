"""Recall stays silent unless it helps, and what it tells is still true."""

import os
import subprocess
import time

import pytest

from hookline.memory.recall.prompts import needs_no_memory

PORT = "Which port does the test database use?"


def entries(block):
    return [line.partition("] ")[2] for line in block.splitlines() if line.startswith("- [")]


@pytest.mark.parametrize(
    "prompt",
    [
        "Commit and push",
        "yep let's do it",
        "lgtm, ship it",
        "yesss go ahead",
        "run the tests again",
        "rebase on origin/main and force push",
        "merge ann/shop-12-cart-totals, then open a draft PR",
        "address the review comments on #412",
        "ja, mach das",
        "да, давай",
        "好的，继续",
    ],
)
def test_a_go_ahead_or_routine_order_recalls_nothing(thread, bridge, prompt):
    thread().exchange(f"{prompt} please", "Committed as 06e93767 and pushed.")
    backend, codex = bridge.connect(), thread()
    codex.exchange("Rename the walrus module.")
    assert codex.ask(prompt) == ""
    assert prompt not in backend.queries


@pytest.mark.parametrize(
    "prompt",
    [
        "and make that one smaller too",
        "no, use the other color",
        "yeah but in the header",
        "I think B), with jemalloc",
    ],
)
def test_a_follow_up_is_silent_only_inside_a_thread(prompt):
    assert needs_no_memory(prompt, follow_up=True)
    assert not needs_no_memory(prompt)


@pytest.mark.parametrize(
    "prompt",
    [
        "How do I run the tests?",
        "The checkout test is failing again",
        "yes, and fix parse_chunk_size too",
        "deploy to staging",
        "Commit the jemalloc change",
        "also, why did we drop that cache earlier?",
        "Wo liegt die Sicherung?",
    ],
)
def test_a_prompt_with_a_subject_is_searched_for(prompt):
    assert not needs_no_memory(prompt, follow_up=True)


def test_a_remark_on_the_way_is_no_memory(thread):
    first = thread()
    first.ask("Why is the zanzibar export slow?")
    first.say("Let me check the zanzibar export's indexes.", phase="commentary")
    first.say("It sorts in memory.")
    first.fire("Stop")
    assert entries(thread().ask("Check the zanzibar export's indexes")) == [
        "Why is the zanzibar export slow?",
        "It sorts in memory.",
    ]


def test_a_routine_prompt_is_left_out_of_its_exchange(thread):
    answer = "Committed the jemalloc allocator switch as 06e93767."
    thread().exchange("commit this", answer)
    assert entries(thread().ask("When did we switch the allocator to jemalloc?")) == [answer]


def test_an_entry_is_short_and_its_id_gives_the_rest(thread, bridge, remember):
    remember(text := "The canary port is 7741. " + "Nothing else is of any note. " * 100)
    block = thread().ask("Which is the canary port?")
    assert len(entries(block)[0]) < 450
    assert "`agentmemory-bridge search`" in block
    assert text.strip() in bridge.run("search", "r1")


@pytest.mark.parametrize(
    "turns",
    [
        [("still failing. revert that", "The real cause is the timezone.")],
        [("run the tests", "Two fail."), ("That didn’t help", "It is the timezone.")],
        [("no, it is not that", "Perhaps DNS."), ("same error", "It is the timezone.")],
        [("CI is red on Mondays only", "I was wrong about the lock: it is the timezone.")],
    ],
)
def test_an_overturned_exchange_comes_with_its_outcome(thread, turns):
    first = thread()
    claim = "It is a race in the Redis lock. I added a sleep, which fixes it."
    for turn in [("The checkout test is flaky", claim), *turns, ("Rename the cart", "Renamed.")]:
        first.exchange(*turn)
    told = entries(thread().ask("The checkout test is flaky again"))
    assert f"{claim} [Note: a later turn overturned this.]" in told
    assert turns[-1][1] in told
    assert "Renamed." not in told


def test_a_rejection_of_later_work_overturns_nothing(thread):
    first = thread()
    first.exchange(PORT, "5433.")
    first.exchange("Make the walrus banner purple", "It is purple now.")
    first.exchange("revert that", "Reverted.")
    assert entries(thread().ask(f"{PORT} I forgot."))[1:] == ["5433."]


@pytest.mark.parametrize(
    ("path", "command", "answer"),
    [
        ("db.conf", "", "Port 5433, set in db.conf."),
        ("etc/db.conf", "", "Port 5433, set in `db.conf`."),
        ("etc/db.conf", "cat etc/db.conf", "Port 5433."),
    ],
)
def test_an_answer_says_when_its_files_have_changed(thread, project, path, command, answer):
    (file := project / path).parent.mkdir(exist_ok=True)
    file.write_text("port = 5433\n")
    subprocess.run(["git", "add", "."], check=True)
    first = thread()
    first.ask(PORT)
    if command:
        first.shell(command, "...")
    first.say(answer)
    first.fire("Stop")
    file.write_text("port = 5433\n")
    assert entries(thread().ask(PORT)) == [answer]
    for change in (lambda: file.write_text("port = 6000\n"), file.unlink):
        change()
        assert entries(thread().ask(PORT)) == [f"{answer} [Note: {path} has changed since.]"]


def test_a_note_goes_by_the_time_of_its_files(thread, bridge, project):
    (project / "db.conf").write_text("port = 5433\n")
    os.utime(project / "db.conf", (0, 0))
    bridge.run("save", "--text", "The test database uses port 5433, set in db.conf.")
    assert "changed since" not in thread().ask(PORT)
    os.utime(project / "db.conf", (0, time.time() + 60))
    assert "db.conf has changed since" in thread().ask(PORT)


@pytest.mark.parametrize(
    ("note", "prompt"),
    [
        ("Резервную копию базы храним в отдельном бакете.", "Где резервная копия?"),
        (
            "Die Sicherungen der Datenbanken liegen im Keller.",
            "Wo liegt die Sicherung der Datenbank?",
        ),
        ("Las migraciones se ejecutan por la noche.", "¿Cuándo se ejecuta la migración?"),
        (
            "Les sauvegardes sont chiffrées avec age.",
            "Comment est-ce qu'on chiffre une sauvegarde ?",
        ),
        ("Order statuses are cached for an hour.", "How long is an order status cached?"),
    ],
)
def test_words_match_by_the_stems_of_their_language(thread, remember, note, prompt):
    remember(note, "Lunch is at noon.", role="note")
    assert entries(thread().ask(prompt)) == [note]


@pytest.mark.parametrize(
    ("note", "prompt"),
    [
        ("Die Preisliste darf nicht geändert werden.", "Das darf nicht so langsam werden"),
        ("Это нельзя делать, пока идёт миграция.", "Это нельзя делать так медленно"),
        ("Il ne faut pas que le tarif change.", "Il ne faut pas que ce soit si lent"),
    ],
)
def test_stop_words_of_another_language_recall_nothing(thread, remember, note, prompt):
    remember(note, role="note")
    assert thread().ask(prompt) == ""
