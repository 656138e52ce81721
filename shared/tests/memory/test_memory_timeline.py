import json
import shlex
from pathlib import Path

import pytest

FACT = "The staging database listens on port 6543."


@pytest.fixture
def view(bridge, browser):
    return lambda: browser.open(Path(bridge.run("view").strip()))


def shown(page):
    return page.evaluate("[...document.querySelectorAll('article')].map((a) => a.dataset.id)")


def follow(page, selector):
    changed = "new Promise((done) => addEventListener('hashchange', () => done()))"
    page.evaluate(f"{{const changed = {changed}; {selector}; changed}}")


def test_the_timeline_is_searchable_and_keeps_text_as_text(view, remember):
    markup = "</script><img src=x onerror=\"document.title='run'\"><!-- $title"
    remember(*(f"filler {number}" for number in range(400)), session="long")
    remember(FACT, markup)
    remember("ls\nwalrus.txt", role="tool")
    page = view()
    assert markup in page.text
    assert "filler 399" not in page.text
    page.click("#more")
    assert "filler 399" in page.text
    assert page.evaluate("document.activeElement.dataset.id") == shown(page)[300]
    page.type("#search", "WALRUS.t*")
    assert "1 of 403 records" in page.text
    assert "walrus.txt" in page.text
    assert page.evaluate("document.title") == "Memory of shop"
    assert page.errors == []
    assert [url for url in page.requests if not url.startswith("file:")] == []


@pytest.mark.parametrize(
    ("query", "ids"),
    [
        ("port", ["r1"]),
        ("port*", ["r3", "r1"]),
        ('"staging database"', ["r1"]),
        ("staging database", ["r2", "r1"]),
        ("数据库", ["r4"]),
        ("c++ (", []),
    ],
)
def test_search_takes_whole_words_and_phrases(view, remember, query, ids):
    remember(FACT, "The database supports staging.", "A portal.", "测试数据库已经启动")
    page = view()
    page.type("#search", query)
    assert shown(page) == ids and page.errors == []


def test_a_hit_opens_in_its_exchange_and_back_returns(view, remember):
    remember("Which port?", FACT, "Thanks.", session="one")
    remember("Another session.")
    page = view()
    page.type("#search", "6543")
    follow(page, "document.querySelector('.open').click()")
    assert shown(page) == ["r1", "r2", "r3"]
    assert page.evaluate("document.activeElement.dataset.id") == "r2"
    follow(page, "history.back()")
    assert shown(page) == ["r2"]


def test_each_record_stands_under_its_own_local_date(bridge, view):
    times = ("2026-01-01T10:00:00Z", "2026-01-03T20:30:00")
    lines = [{"id": at, "session": "s", "time": at, "role": "user", "text": "x"} for at in times]
    bridge.run("import", "-", stdin="\n".join(map(json.dumps, lines)))
    page = view()
    page.call("Emulation.setTimezoneOverride", timezoneId="Asia/Tokyo")
    page.type("#search", "x")
    headings = page.evaluate("[...document.querySelectorAll('h2')].map((h) => h.innerText)")
    assert [each[:10] for each in headings] == ["2026-01-01", "2026-01-04"]
    assert "05:30" in page.text and "Times in " in page.text


def test_a_long_answer_shows_more_than_its_first_line(view, remember):
    remember("Done.\n\nThe cause was the clock. " + "More. " * 400 + "The end.", role="assistant")
    page = view()
    assert "The cause was the clock" in page.text and "The end." not in page.text
    page.click(".fold")
    assert "The end." in page.text


def test_ticked_records_give_the_command_that_forgets_them(bridge, view, remember, texts):
    odd = {"id": "-a'; $(b)", "session": "s", "time": "2026-01-01", "role": "user", "text": "Odd."}
    bridge.run("import", "-", stdin=json.dumps(odd))
    remember(FACT)
    page = view()
    page.click("article:last-of-type input")
    program, *arguments = shlex.split(page.evaluate("document.getElementById('command').innerText"))
    assert program == "agentmemory-bridge" and "Forgot 1" in bridge.run(*arguments)
    assert texts() == [FACT]
