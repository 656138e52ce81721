import pytest
from hypothesis import given
from hypothesis import strategies as st

from codex_graph_memory.queries.graph import Graph
from codex_graph_memory.queries.targets import TargetError, resolve


def test_every_way_to_name_a_method(shop, ask):
    for target in (
        "total",
        "Cart.total",
        "Cart::total",
        "Cart#total",
        " `Cart.total()` ",
        "cart.Cart.total",
        "shop.cart.Cart.total",
        "shop.Cart.total",
        "shop/cart.py::Cart.total",
        "cart.py::Cart::total",
        "cart.py:total",
        "shop/cart.py:10",
    ):
        assert ask("locate", target)["resolvedTarget"]["id"] == "shop/cart.py::Cart.total", target


def test_every_way_to_name_a_file(shop, ask):
    whole = str(shop.root / "shop/pay/card.py")
    for target in ("card.py", "pay/card.py", "./shop/pay/card.py", r"shop\pay\card.py", whole):
        assert ask("locate", target)["resolvedTarget"]["id"] == "shop/pay/card.py", target
    assert ask("locate", "shop.pay.card")["resolvedTarget"]["id"] == "shop/pay/card.py"
    assert ask("locate", "shop.pay")["resolvedTarget"]["id"] == "shop/pay/__init__.py"


def test_a_folder_lists_its_files(shop, ask):
    files = ask("impact", "shop/pay/", exit_code=1)["candidates"]
    assert [file["name"] for file in files] == ["__init__.py", "base.py", "card.py"]


def test_among_several_targets_selectors_serve_the_ambiguous_one(shop, ask, names):
    assert ask("trace", "main", "--to", "charge", "--pick", "2")["to"]["path"].endswith("card.py")
    changes = ask("impact", "main", "charge", "--path", "card")["changes"]
    assert set(names(changes)) == {"main", "Card.charge"}


def test_a_path_is_tried_from_the_current_folder_first(shop, ask, monkeypatch):
    monkeypatch.chdir(shop.root / "shop/pay")
    assert ask("locate", "__init__.py")["resolvedTarget"]["path"] == "shop/pay/__init__.py"
    assert ask("locate", "../cart.py")["resolvedTarget"]["path"] == "shop/cart.py"


def test_an_inherited_method_is_found_on_its_subclass(shop, ask):
    assert ask("locate", "Card.refund")["resolvedTarget"]["qualifiedName"] == "Gateway.refund"


def test_an_ambiguous_name_lists_candidates_to_pick_from(shop, ask):
    answer = ask("callers", "charge", exit_code=1)
    assert answer["error"] == "ambiguous_target"
    listed = [(found["pick"], found["id"]) for found in answer["candidates"]]
    assert listed == [(1, "shop/pay/base.py::Gateway.charge"), (2, "shop/pay/card.py::Card.charge")]
    for selector in (["--pick", "2"], ["--path", "card"]):
        assert ask("callers", "charge", *selector)["resolvedTarget"]["id"] == listed[1][1]
    assert ask("locate", "charge", "--pick", "3", exit_code=1)["error"] == "ambiguous_target"


def test_kind_chooses_between_namesakes(project, ask):
    project.build({"a.py": "class job: ...", "b.py": "def job(): ..."})
    assert ask("locate", "job", "--kind", "function")["resolvedTarget"]["path"] == "b.py"
    answer = ask("locate", "job", "--kind", "enum", exit_code=1)
    assert [found["path"] for found in answer["suggestions"]] == ["a.py", "b.py"]


def test_a_local_namesake_does_not_make_a_name_ambiguous(project, ask):
    project.build({"a.py": "class App: ...", "b.py": "def make():\n    class App: ..."})
    assert ask("locate", "App")["resolvedTarget"]["path"] == "a.py"
    assert ask("locate", "App", "--path", "b.py")["resolvedTarget"]["qualifiedName"] == "make.App"


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("round_cnts", "round_cents"), ("ADD_TAX", "add_tax"), ("shop/mony.py", "money.py")],
)
def test_an_unknown_name_gets_suggestions(shop, ask, typed, meant):
    answer = ask("locate", typed, exit_code=1)
    assert answer["error"] == "unresolved_target"
    assert answer["suggestions"][0]["name"] == meant


def test_any_text_gives_a_symbol_or_a_target_error(shop):
    pieces = ["Cart", "total", "cart.py", "shop", *".:/\\#%_'\"\0\udc80 9²", "::", "9" * 30]

    @given(st.lists(st.sampled_from(pieces), max_size=6).map("".join))
    def check(target):
        try:
            assert resolve(graph, target).path.startswith("shop/")
        except TargetError as error:
            assert error.slug in ("unresolved_target", "ambiguous_target")

    with Graph(shop.index) as graph:
        check()
