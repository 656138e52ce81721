def shape(tree):
    return {node["qualifiedName"]: shape(node.get("children", [])) for node in tree}


def test_depends(shop, ask):
    answer = ask("depends", "add_tax", "--depth", "3")
    assert shape(answer["tree"]) == {"Cart.total": {"Cart.checkout": {"main": {}}}}
    assert answer["traversal"] == {"nodesVisited": 3, "maxDepthReached": 3, "truncated": False}


def test_depends_with_tests(shop, ask):
    assert shape(ask("depends", "add_tax", "--include-tests")["tree"]) == {
        "Cart.total": {"Cart.checkout": {}, "TestCart.test_total": {}},
        "test_tax": {},
    }
    assert shape(ask("depends", "add_tax", "--tests-only")["tree"]) == {
        "Cart.total": {"TestCart.test_total": {}},
        "test_tax": {},
    }


def test_what_depends_on_a_file_is_files(shop, ask):
    tree = ask("depends", "base.py", "--depth", "1")["tree"]
    assert shape(tree) == {"shop/cart.py": {}, "shop/pay/card.py": {}}


def test_a_cap_cuts_the_farthest_and_says_so(shop, ask):
    answer = ask("depends", "round_cents", "--cap", "4")
    nearest = ("Cart.rounded", "add_tax", "discount", "Card.charge")
    assert shape(answer["tree"]) == {name: {} for name in nearest}
    assert answer["traversal"]["truncated"]


def test_a_cycle_is_marked_and_not_followed(project, ask):
    project.build({"a.py": "def ping(): pong()\ndef pong(): ping()\ndef echo(): echo()"})
    (pong,) = ask("trace", "ping", "--downstream", "--depth", "9")["tree"]
    assert shape([pong]) == {"pong": {"ping": {}}}
    assert pong["children"][0]["cycle"]
    assert ask("trace", "echo", "--upstream")["tree"][0]["cycle"]


def test_trace_goes_both_ways(shop, ask):
    answer = ask("trace", "Cart.total")
    assert shape(answer["upstream"]["tree"]) == {"Cart.checkout": {"main": {}}}
    assert shape(answer["downstream"]["tree"]) == {"add_tax": {"round_cents": {}}}


def test_trace_by_other_edges(shop, ask):
    imports = ask("trace", "card.py", "--downstream", "--kind", "imports")
    assert shape(imports["tree"]) == {"shop/money.py": {}, "shop/pay/base.py": {}}
    holders = ask("trace", "refund", "--upstream", "--kind", "contains")
    assert shape(holders["tree"]) == {"Gateway": {"shop/pay/base.py": {}}}


def test_the_shortest_path(shop, ask, names):
    answer = ask("trace", "main", "--to", "add_tax")
    assert names(answer["path"]) == ["main", "Cart.checkout", "Cart.total", "add_tax"]
    assert [step.get("useLine") for step in answer["path"]] == [None, 6, 16, 10]
    assert answer["summary"] == {"path_length": 3}


def test_a_path_says_where_it_enters_an_override(shop, ask):
    steps = ask("trace", "refund", "--to", "round_cents")["path"][1:]
    assert [(step["qualifiedName"], step["rel"]) for step in steps] == [
        ("Gateway.charge", "calls"),
        ("Card.charge", "override"),
        ("round_cents", "calls"),
    ]


def test_no_path(shop, ask):
    for arguments in (["add_tax", "--to", "main"], ["main", "--to", "add_tax", "--depth", "2"]):
        answer = ask("trace", *arguments)
        assert (answer["path"], answer["diagnostics"][0]["code"]) == (None, "no_path")
