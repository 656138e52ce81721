def test_callers_come_with_their_lines(shop, ask, sites):
    answer = ask("callers", "round_cents")
    assert sites(answer["results"]) == [
        ("add_tax", [11]),
        ("discount", [15, 16]),
        ("Card.charge", [7]),
    ]
    assert [found["sites"][0]["resolution"] for found in answer["results"]] == [
        *("scope", "scope", "import")
    ]
    assert sites(answer["references"]) == [("Cart.rounded", [13])]
    assert answer["possible"] == []


def test_calls_on_an_unknown_receiver_are_only_possible(shop, ask, sites):
    answer = ask("callers", "Cart.total")
    assert sites(answer["results"]) == [("Cart.checkout", [16]), ("TestCart.test_total", [6])]
    assert sites(answer["possible"]) == [("report", [10]), ("test_any", [2])]


def test_calls_of_the_base_are_only_possible_for_an_override(shop, ask, sites):
    answer = ask("callers", "Card.charge")
    assert answer["results"] == []
    assert sites(answer["possible"]) == [("Cart.checkout", [16]), ("Gateway.refund", [6])]


def test_a_call_of_super_cannot_reach_an_override(project, ask):
    override = "(Base):\n    def run(self):\n        super().run()\n"
    project.build(
        {"a.py": f"class Base:\n    def run(self): ...\nclass A{override}class B{override}"}
    )
    assert ask("callers", "A.run")["possible"] == []


def test_another_language_has_no_possible_callers(shop, ask, names):
    shop.build({"web/page.ts": "export function show(cart: any) { cart.total(); }"})
    assert "show" not in names(ask("callers", "Cart.total")["possible"])


def test_a_constructor_shows_where_its_class_is_made(shop, ask, names):
    makers = ["main", "TestCart.test_total"]
    assert names(ask("callers", "Cart")["results"]) == makers
    assert names(ask("callers", "Cart.__init__")["references"]) == makers


def test_the_callers_of_a_file_are_outside_it(shop, ask, names):
    found = names(ask("callers", "money.py")["results"])
    assert found == ["Cart.total", "Card.charge", "halved", "test_tax"]


def test_a_cut_list_tells_its_length_and_can_be_paged(shop, ask, names):
    answer = ask("callers", "round_cents", "--limit", "1", "--offset", "1")
    assert names(answer["results"]) == ["discount"]
    assert answer["totals"]["results"] == 3


def test_callees(shop, ask, sites):
    answer = ask("callees", "checkout")
    assert sites(answer["results"]) == [("Cart.total", [16]), ("Gateway.charge", [16])]
    assert sites(answer["possible"]) == [("Card.charge", [16])]
    assert [call["name"] for call in ask("callees", "report")["unresolved"]] == ["total"]


def test_imports(shop, ask, sites):
    found = sites(ask("imports", "card.py")["results"])
    assert found == [("shop/money.py", [1]), ("shop/pay/base.py", [2])]
    assert ask("imports", "add_tax")["external"] == [{"name": "decimal", "line": 1}]


def test_imported_by(shop, ask, sites):
    found = sites(ask("imported-by", "base.py")["results"])
    assert found == [("shop/cart.py", [2]), ("shop/pay/card.py", [2])]
    found = sites(ask("imported-by", "add_tax")["results"])
    assert found == [("shop/cart.py", [1]), ("tests/test_money.py", [1])]
