import pytest

from codex_graph_memory.queries import source
from codex_graph_memory.queries.graph import Graph
from codex_graph_memory.queries.lookup import symbols_at

NESTED = """
    import os

    class Box:
        def size(self): ...

        def open(self):
            def lift():
                return 1
            return lift
"""


def test_locate(shop, ask):
    answer = ask("locate", "checkout")
    assert answer["resolvedTarget"]["kind"] == "method"
    assert answer["lineRange"] == {"start": 15, "end": 16}
    assert answer["signature"] == "def checkout(self, gateway: Gateway)"
    assert answer["container"]["name"] == "Cart"


def test_contains(shop, ask, names):
    members = ask("contains", "money.py")["results"]
    assert names(members) == ["RATE", "round_cents", "add_tax", "discount"]
    page = ask("contains", "Cart", "--limit", "2", "--offset", "1")
    assert names(page["results"]) == ["Cart.prices", "Cart.total"]
    assert page["totals"] == {"results": 5}


def test_inventory(shop, ask):
    answer = ask("inventory", "--kind", "class", "--path", "shop/", "--limit", "2")
    assert answer["total"] == 3
    assert answer["byFile"] == [
        {"path": "shop/cart.py", "items": ["Cart"]},
        {"path": "shop/pay/base.py", "items": ["Gateway"]},
    ]


def test_a_path_may_be_absolute(shop, ask):
    assert ask("inventory", "--path", str(shop.root / "shop/pay"))["total"] == 3
    assert ask("inventory", "--path", str(shop.root))["total"] == 12


def test_overview_of_a_container_ranks_its_members(shop, ask):
    answer = ask("overview", "money.py")
    assert answer["childrenByKind"] == {"variable": 1, "function": 3}
    used = [(item["name"], item["users"]) for item in answer["keyItems"]]
    assert used == [("round_cents", 4), ("add_tax", 1), ("RATE", 1), ("discount", 0)]


def test_overview_of_a_leaf_shows_its_siblings(shop, ask, names):
    answer = ask("overview", "refund")
    assert answer["containedIn"]["name"] == "Gateway"
    assert names(answer["keySiblings"]) == ["Gateway.charge"]


def test_explain(shop, ask, names):
    answer = ask("explain", "Gateway.charge")
    assert (answer["role"], answer["subsystem"]) == ("base that others extend", "shop/pay")
    assert names(answer["subtypes"]) == ["Card.charge"]
    assert names(answer["callerList"]) == ["Cart.checkout", "Gateway.refund"]
    assert ask("explain", "Card.charge")["role"] == "override"
    assert ask("explain", "main")["role"] == "entry point or unused"
    assert ask("explain", "test_tax")["role"] == "test"


def test_stats(shop, ask):
    answer = ask("stats")
    assert (answer["files"], answer["testFiles"]) == (12, 4)
    assert answer["languages"] == {"python": 12}
    assert answer["symbols"]["class"] == 4
    assert (answer["edges"]["inherits"], answer["edges"]["overrides"]) == (1, 1)


def test_an_edited_line_belongs_to_the_definition_that_others_can_use(project):
    project.build({"box.py": NESTED})
    with Graph(project.index) as graph:
        found = {line: [s.name for s in symbols_at(graph, "box.py", [line])] for line in (1, 3, 8)}
    assert found == {1: [], 3: ["Box"], 8: ["open"]}


def test_text_gives_code_first_with_the_enclosing_symbol(committed_shop, ask):
    hits = ask("text", r"round_cents(\.|\(amount\))")
    assert [(hit["path"], hit["line_start"], hit["symbol"]) for hit in hits] == [
        ("shop/money.py", 6, "round_cents"),
        ("shop/pay/card.py", 7, "Card.charge"),
        ("README.md", 1, None),
    ]
    assert hits[1]["snippet"] == "return round_cents(amount)"


def test_text_options(committed_shop, ask):
    def paths(*arguments):
        return {hit["path"] for hit in ask("text", *arguments)}

    assert paths("round_cents", "--language", "md") == {"README.md"}
    assert paths("round_cents", "--language", "python", "--path", "pay") == {"shop/pay/card.py"}
    assert paths("COUNTDOWN") == set()
    assert paths("COUNTDOWN", "--ignore-case") == paths("countdown(") == {"tools/lonely.py"}
    assert "1 of 2 matching lines" in ask.text("text", "countdown", "--limit", "1")


def test_ignored_binary_and_env_files_are_not_shown(committed_shop, ask):
    hidden = {"key.pem": "needle", "app/.env.local": "needle", "a.bin": b"\0needle"}
    committed_shop.write({".gitignore": "*.pem", "new.txt": "needle", **hidden})
    assert [hit["path"] for hit in ask("text", "needle")] == ["new.txt"]
    for name in hidden:
        assert "needle" not in str(ask("read", name, exit_code=1))


def test_a_search_that_takes_for_ever_is_ended(project, ask, monkeypatch):
    project.build({"a.py": f"# {'a' * 60}!"})
    monkeypatch.setattr(source, "SEARCH_SECONDS", 0.3)
    assert "simplify it" in ask("text", "(a+)+$", exit_code=1)["message"]


def test_read(committed_shop, ask):
    symbol = ask("read", "refund")
    assert symbol["content"] == "    def refund(self, amount):\n        return self.charge(-amount)"
    assert (symbol["lineStart"], symbol["lineEnd"]) == (5, 6)
    assert ask("read", "money.py:1-3")["content"] == "import decimal\n\nRATE = 20"
    assert ask("read", "shop/__init__.py")["content"] == "from .cart import Cart"
    assert ask("read", "README.md:1-9")["content"] == "Prices come from round_cents."
    assert "has lines 1 to 16" in ask("read", "money.py:90-99", exit_code=1)["message"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_read_and_text_count_lines_as_the_index_does(project, ask, encoding, newline):
    lines = ["x = 1", "\f", "# \u2028", "def f():", "    pass", ""]
    project.build({"a.py": newline.join(lines).encode(encoding)})
    assert [(hit["line_start"], hit["symbol"]) for hit in ask("text", "pass$")] == [(5, "f")]
    assert ask("read", "f")["content"] == "def f():\n    pass"
    assert ask("read", "x")["content"] == "x = 1"


def test_read_and_text_stay_inside_the_project(committed_shop, ask, tmp_path):
    (tmp_path / "outside.txt").write_text("needle")
    (committed_shop.root / "link.txt").symlink_to(tmp_path / "outside.txt")
    for target in ("../outside.txt", "link.txt", str(tmp_path / "outside.txt")):
        assert ask("read", target, exit_code=1)["error"] == "unresolved_target"
    assert ask("text", "needle") == []
