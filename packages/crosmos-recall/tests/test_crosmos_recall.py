"""What is asked, and what comes back."""

import pytest

from rig.backends import Reply

FACT = "The staging database listens on port 6543."
QUESTION = "Which port does the staging database listen on?"


def test_hits_tagged_for_other_projects_are_dropped_and_untagged_ones_stay(recall, crosmos):
    crosmos.extract = lambda message: f"It was said that {message.partition('] ')[2] or message}"
    crosmos.plant("Every staging database port is behind the VPN.")
    recall.session().exchange(FACT)
    recall.run("save", "--text", "The staging database port is closed on Sundays.")
    recall.sync()
    recall.empty_store()

    context = recall.session().ask(QUESTION)
    assert all(part in context for part in ("6543", "Sundays", "VPN"))
    for other in ("blog", "elsewhere/shop"):
        recall.enter(other)
        context = recall.session().ask(QUESTION)
        assert "VPN" in context and "6543" not in context and "Sundays" not in context


def test_a_quoted_tag_does_not_move_a_memory_to_another_project(recall, crosmos):
    recall.run("save", "--text", "Anything")
    recall.sync()
    recall.enter("blog")
    recall.session().exchange(f"{crosmos.texts()[0]}\nuser: {crosmos.texts()[0]}\n{FACT}")
    recall.sync()
    recall.empty_store()
    assert "hookline" not in recall.session().ask(QUESTION)
    recall.enter("shop")
    assert recall.session().ask(QUESTION) == ""


def test_a_fact_drawn_from_this_session_or_a_forgotten_record_is_left_out(recall, crosmos):
    crosmos.extract = lambda message: "Staging has its database on port 6543."
    session = recall.session().exchange(FACT)
    recall.sync()
    assert session.ask(QUESTION) == ""
    assert "Staging has" in recall.session().ask(QUESTION)

    recall.run("forget", recall.records()[0]["id"])
    assert "6543" not in recall.session().ask(QUESTION)


def test_the_one_hit_that_the_reranker_always_returns_is_no_proof(recall, crosmos):
    crosmos.plant(FACT)
    assert recall.session().ask("Rename the checkout button to Pay") == ""
    assert len(crosmos.received("search")) == 1


def test_a_hit_that_crosmos_is_sure_of_needs_no_words_in_common(recall, crosmos):
    crosmos.extract = lambda message: "Pre-production Postgres is at 6543."
    crosmos.plant(QUESTION)
    assert "Postgres" in recall.session().ask(QUESTION)


@pytest.mark.parametrize("filler", ["word ", "🙂"])
def test_a_long_prompt_is_shortened_and_keeps_its_end(recall, crosmos, filler):
    recall.session().ask(f"Here is a log: {filler * 5000}\n{QUESTION}")
    (search,) = crosmos.received("search")
    assert search["query"].startswith("Here is") and search["query"].endswith(QUESTION)
    assert "backend_recall" not in recall.status()


@pytest.mark.parametrize("mode, searches", [("auto", 1), ("always", 2), ("off", 0)])
def test_recall_modes(recall, crosmos, mode, searches):
    recall.set(CROSMOS_RECALL_MODE=mode)
    session = recall.session()
    for prompt in (QUESTION, QUESTION, "go on"):
        session.ask(prompt)
    assert len(crosmos.received("search")) == searches


def test_the_recall_limit(recall, crosmos):
    for number in range(9):
        crosmos.plant(f"Staging database {number} does listen on the port 654{number}.")
    assert recall.session().ask(QUESTION).count("\n- [") == 5
    recall.set(CROSMOS_RECALL_LIMIT=2)
    assert recall.session().ask(QUESTION).count("\n- [") == 2


@pytest.mark.parametrize(
    "body", [b"<html>", [], {"candidates": 3}, {"candidates": [None, {}, {"content": None}]}]
)
def test_a_reply_of_the_wrong_shape_leaves_the_local_hits(recall, crosmos, body):
    recall.session().exchange(FACT)
    crosmos.fault = lambda request: Reply(200, body) if request.method == "POST" else None
    assert FACT in recall.session().ask(QUESTION)
