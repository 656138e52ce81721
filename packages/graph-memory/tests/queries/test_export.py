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
    assert re.search(r"Depends on\s+pairs of files\s+shop/pay\s+1\s+Used by", page.text)
    assert page.evaluate("document.querySelectorAll('.arrow').length") == 3

    page.type("#search", "round_c")
    page.click("#panel .item")
    assert re.search(r"round_cents, line 6\s+4", page.text)

    page.click("#show-matrix")
    assert "app → shop (rest)\n2 pairs of files" in page.evaluate("drawing.textContent")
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
