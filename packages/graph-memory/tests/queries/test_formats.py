import json
import re
from pathlib import Path

import pytest

from codex_graph_memory.__main__ import INTEGRATION
from codex_graph_memory.catalog import QUERIES
from codex_graph_memory.render import llm

# A question for each query, and something that its answer shows in every format.
QUESTIONS = [
    (["explore", "How is tax added?"], "100 + RATE"),
    (["locate", "add_tax"], "shop/money.py"),
    (["text", "RATE"], "add_tax"),
    (["read", "add_tax"], "100 + RATE"),
    (["inventory", "--kind", "class"], "Gateway"),
    (["overview", "Cart"], "checkout"),
    (["overview", "refund"], "charge"),
    (["explain", "Card.charge"], "Gateway.charge"),
    (["contains", "Cart"], "def total(self)"),
    (["callers", "Cart.total"], "report"),
    (["callees", "checkout"], "Card.charge"),
    (["imports", "money.py"], "decimal"),
    (["imported-by", "money.py"], "shop/cart.py"),
    (["depends", "add_tax"], "Cart.checkout"),
    (["trace", "add_tax"], "round_cents"),
    (["trace", "main", "--to", "add_tax"], "Cart.total"),
    (["trace", "add_tax", "--to", "main"], "No known path"),
    (["tests-for", "add_tax"], "test_tax"),
    (["impact", "money.py", "--depth", "2"], "Cart.checkout"),
    (["impact", "add_tax", "refund"], "Cart.total"),
    (["impact", "--diff"], "added"),
    (["rank"], "round_cents"),
    (["subsystems"], "shop/pay"),
    (["subsystems", "--explain"], "shop/pay/base.py"),
    (["subsystems", "--list"], "health"),
    (["subsystems", "app"], "app/main.py"),
    (["smells"], "tools/lonely.py"),
    (["routes"], "oute"),
    (["unused"], "countdown"),
    (["stats"], "python"),
    (["briefing"], "new.py"),
]
RECORD = re.compile(r'[\w-]+( \w+=([^\s="\\]+|"([^"\\]|\\.)+"))*')


def test_every_query_is_a_command_and_has_a_question():
    assert {question[0] for question, _ in QUESTIONS} == set(QUERIES) <= set(INTEGRATION.commands)


@pytest.mark.parametrize("format", ["text", "json", "llm"])
def test_every_answer_in_every_format(committed_shop, ask, format):
    committed_shop.write({"new.py": "def added(): ..."})
    for question, expected in QUESTIONS:
        output = ask.text(*question, "--format", format)
        assert expected in output, question
        if format == "llm" and question[0] not in ("read", "explore"):
            assert all(map(RECORD.fullmatch, output.splitlines())), output


@pytest.mark.parametrize("format", ["text", "json", "llm"])
def test_an_empty_project_has_empty_answers(project, ask, format):
    project.build()
    for query in ("inventory", "rank", "subsystems", "smells", "stats", "briefing"):
        assert ask.text(query, "--format", format).strip()


def test_callers_as_text(shop, ask):
    assert ask.text("callers", "Cart.total", "--limit", "1") == (
        "method Cart.total  shop/cart.py:9\n"
        "\n"
        "Known callers (1 of 2)\n"
        "  shop/cart.py:16  Cart.checkout\n"
        "\n"
        "Possible callers (1 of 2)\n"
        "  app/main.py:10  report  same name, unknown receiver\n"
    )


def test_callers_as_records(shop, ask, monkeypatch):
    monkeypatch.setenv("IX_FORMAT", "llm")
    assert ask.text("callers", "round_cents", "--limit", "2").splitlines() == [
        "callers",
        "target name=round_cents kind=function path=shop/money.py line=6",
        "caller name=add_tax kind=function path=shop/money.py line=10 at=11 via=scope",
        "caller name=discount kind=function path=shop/money.py line=14 at=15,16 via=scope",
        "more of=caller shown=2 total=3",
        "reference name=Cart.rounded kind=method path=shop/cart.py line=12 at=13 via=import",
    ]


def test_a_tree_is_flat_records_with_parents(shop, ask):
    records = ask.text("depends", "add_tax", "--format", "llm").splitlines()
    assert re.fullmatch(r"node name=Cart.checkout .* parent=Cart.total depth=2", records[3])


@pytest.mark.parametrize("value", ["a b", "a=b", 'a"b', "a\\b", "a\nb", "a\u2028b"])
def test_a_value_cannot_break_its_record(value):
    (line,) = llm.render("word", {"key": value}).splitlines()
    assert json.loads(line.removeprefix("word key=")) == value


def test_the_project_cannot_steer_the_terminal(project, ask):
    project.build({"a\x1b[2J.py": 'def f(): "\x1b]0;x\x07"'})
    for format in ("text", "llm", "json"):
        printed = ask.process("read", "f", "--format", format).stdout
        assert "]0;x" in printed
        assert not re.search("[\x1b\x07]", printed)


def test_a_failure_is_exit_1_on_stderr_for_people(shop, ask):
    done = ask.process("callers", "charge")
    assert (done.returncode, done.stdout) == (1, "")
    assert "--pick 2  Card.charge" in done.stderr


def test_the_manual_names_every_query():
    manual = Path(__file__).parents[2].joinpath("README.md").read_text(encoding="utf-8")
    assert [name for name in QUERIES if f"`{name}`" not in manual] == []
