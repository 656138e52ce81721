import json
import re
from pathlib import Path

import pytest

from codex_graph_memory.queries.graph import Graph
from codex_graph_memory.queries.uses import callers

ODD_FOLDER = '"]; x --> y <img src=x onerror=alert(1)> $data &amp; \\'
ODD_FILES = {
    f"{ODD_FOLDER}/<!--<script></a.py": "import plain\nplain.f()",
    "</script><script>alert(1)<.py": "import plain\nplain.f()",
    "plain.py": "def f(): ...",
}


def test_edges_are_exactly_the_known_callers(shop, ask):
    exported = [json.loads(line) for line in ask.text("export", "--format", "edges").splitlines()]
    edges = [(e["file"], e["line"], e["callee_file"], e["callee_line"]) for e in exported]
    with Graph(shop.index) as graph:
        reported = [
            (caller["path"], site["line"], symbol.path, symbol.line)
            for symbol in graph.symbols("s.kind != 'file'")
            for caller in callers(graph, symbol)["results"]
            for site in caller["sites"]
        ]
    assert sorted(edges) == sorted(reported)
    assert ("shop/cart.py", 10, "shop/money.py", 10) in edges
    assert len(edges) == 16


def test_mermaid(shop, ask):
    assert ask.text("export", "--format", "mermaid").splitlines() == [
        "flowchart LR",
        *('  n0["app"]', '  n1["shop"]', '  n2["shop/pay"]', '  n3["tools"]'),
        *("  n0 -->|2| n1", "  n0 -->|1| n2", "  n1 -->|1| n2", "  n2 -->|1| n1"),
    ]


def test_dot_of_the_heaviest_calls(shop, ask):
    lines = ask.text(
        "export", "--format", "dot", "--of", "calls", "--path", "money", "--limit", "1"
    )
    assert "// the 1 heaviest of 2 edges" in lines
    assert re.findall(r'label="(.*)"', lines) == [
        *("shop/money.py::discount", "shop/money.py::round_cents", "2")
    ]


@pytest.mark.linux_only
def test_names_stay_text_in_diagrams(project, ask):
    project.build(ODD_FILES)
    mermaid = ask.text("export", "--format", "mermaid", "--of", "files")
    labels = re.findall(r'(?m)^  n\d\["([\w #;./-]*)"\]$', mermaid)
    assert {re.sub(r"#(\d+);", lambda m: chr(int(m[1])), label) for label in labels} == {*ODD_FILES}
    dot = ask.text("export", "--format", "dot", "--of", "files")
    labels = re.findall(r'(?m)^  n\d \[label=("(?:[^"\\]|\\.)*")\];$', dot)
    assert {json.loads(label).replace("&amp;", "&") for label in labels} == {*ODD_FILES}


def test_the_map_shows_subsystems_dependencies_and_hotspots(shop, ask, browser):
    path = Path(ask.text("view").strip())
    assert not path.is_relative_to(shop.root)
    page = browser.open(path)
    assert "4 subsystems · 8 files" in page.text
    assert re.search(r"Hotspots\s+files that use it\s+shop/\S+\s+2", page.text)
    assert page.evaluate("document.querySelectorAll('.file').length") == 8

    page.click(".region:nth-child(1 of .region)")
    assert re.search(r"Depends on\s+pairs of files\s+shop/pay ⇄ mutual\s+1\s+Used by", page.text)
    assert page.evaluate("document.querySelectorAll('.arrow').length") == 3

    page.type("#search", "round_c")
    page.click("#panel .item")
    assert re.search(r"round_cents, line 6\s+4", page.text)

    page.click("#show-matrix")
    page.click("[title^='app → shop (rest): 2 pairs of files']")
    assert "app/main.py → shop/cart.py" in page.text
    assert (page.errors, page.requests) == ([], [])


@pytest.mark.linux_only
def test_names_stay_text_in_the_map(project, ask, browser, tmp_path):
    project.build(ODD_FILES)
    ask.text("view", "--out", str(tmp_path / "map.html"))
    page = browser.open(tmp_path / "map.html")
    page.click("#panel .item")
    assert all(name in page.text for name in ODD_FILES)
    assert page.evaluate("document.querySelectorAll('script, img').length") == 2
    assert (page.errors, page.requests) == ([], [])


def test_the_map_of_nothing(project, ask, browser):
    project.build()
    page = browser.open(Path(ask.text("view").strip()))
    page.click("#show-matrix")
    assert "No code was found" in page.text
    assert page.errors == []


def press(page, *keys):
    codes = {"Tab": 9, "Enter": 13, "Escape": 27}
    for key in keys:
        event = {"key": key, "code": key, "windowsVirtualKeyCode": codes[key]}
        text = "\r" if key == "Enter" else ""
        page.call("Input.dispatchKeyEvent", type="keyDown", text=text, **event)
        page.call("Input.dispatchKeyEvent", type="keyUp", **event)
    return page.evaluate("document.activeElement.ariaLabel ?? document.activeElement.textContent")


def go_back(page):
    page.evaluate("new Promise((done) => { addEventListener('popstate', done); history.back(); })")


def test_a_dependency_shows_its_files_both_ways_and_back_stays_on_the_page(shop, ask, browser):
    page = browser.open(Path(ask.text("view").strip()))
    page.click("[aria-label='Mutual dependencies'] .item")
    assert "The dependency is mutual." in page.text
    assert "shop/cart.py → shop/pay/base.py" in page.text
    assert "shop/pay/card.py → shop/money.py" in page.text
    page.click("#panel .item")
    go_back(page)
    assert "The dependency is mutual." in page.text
    go_back(page)
    assert "Overview" in page.text
    assert page.errors == []


def test_search_finds_every_symbol_and_lists_open_in_full(project, ask, browser, tmp_path):
    code = "".join(f"def rarely_used_{n}(): ...\n" for n in range(50))
    project.build({"a.py": code, "static/vendor/lib.js": "function rarely_ours() {}"})
    ask.text("view", "-o", str(tmp_path / "map.html"))
    page = browser.open(tmp_path / "map.html")
    assert "1 file · 50 lines" in page.text
    assert "Left out: 1 vendored file." in page.text
    page.type("#search", "RARELY")
    assert "50 symbols and 0 files found" in page.text
    assert page.evaluate("document.querySelector('mark').textContent") == "rarely"
    page.click(".more")
    assert "rarely_used_49\na.py:50" in page.text
    assert page.evaluate("document.activeElement.textContent").startswith("rarely_used_20")
    ask.text("view", "-o", str(tmp_path / "all.html"), "--include-vendored")
    assert "2 files" in browser.open(tmp_path / "all.html").text


def test_the_map_by_keyboard(shop, ask, browser):
    page = browser.open(Path(ask.text("view").strip()))
    assert press(page, *["Tab"] * 5) == "shop (rest)"
    assert press(page, "Enter") == "shop (rest)"
    assert press(page, "Tab", "Enter") == "shop (rest) → shop/pay"
    assert press(page, "Tab", "Enter") == "shop/cart.py"
    assert press(page, "Escape") == "Overview"
    page.type("#search", "countdown")
    assert press(page, "Enter", "Enter") == "tools/lonely.py"
    assert page.errors == []


def test_a_narrow_table_keeps_its_names_in_view(project, ask, browser):
    code = "import base.lib\nbase.lib.f()\n"
    project.build({"base/lib.py": "def f(): ..."} | {f"part{n}/a.py": code for n in range(40)})
    page = browser.open(Path(ask.text("view").strip()), width=360, height=640)
    fits = "document.documentElement.scrollWidth <= innerWidth"
    assert page.evaluate(fits)
    page.click("#show-matrix")
    assert page.evaluate(fits)
    page.evaluate("stage.scrollTo(9999, 9999)")
    assert page.evaluate("Math.min(stage.scrollLeft, stage.scrollTop)") > 0
    for name, side in (("tbody tr:last-child th", "left"), ("thead th:last-child", "top")):
        edge = f"getBoundingClientRect().{side}"
        assert page.evaluate(f"document.querySelector('{name}').{edge} - stage.{edge}") == 0
