"""Risk is `unknown`, and never `low`, where the graph may not see a symbol's users."""

import pytest

from codex_graph_memory.queries import mentions

LIB = {"lib/prices.py": "def add_tax(net): ...\n\n\ndef total(net): ...\n"}
MODEL = {"lib/shop.py": "class Cart:\n    def label(self): ...\n"}


@pytest.mark.parametrize(
    ("target", "files", "reason"),
    [
        ("add_tax", {"Use.scala": "add_tax(1)"}, "in files that are not read: Use.scala:1"),
        ("add_tax", {"jobs.yaml": "a: 1\nrun: add_tax"}, "with no edge: jobs.yaml:2"),
        ("add_tax", {"a.py": "HOOK = 'somewhere:add_tax'"}, "with no edge: a.py:1"),
        ("add_tax", {"a.py": "from linked.prices import add_tax\nadd_tax(1)"}, "a.py:1, a.py:2"),
        ("add_tax", {"a.py": "def f(module): return module.add_tax"}, "with no edge: a.py:1"),
        ("total", {"setup.cfg": "shop = lib.prices:total"}, "with no edge: setup.cfg:1"),
        ("total", {"a.py": "def f(m): return getattr(m, 'total')"}, "with no edge: a.py:1"),
        ("Cart.label", {"a.py": "def f(cart): return cart.label()"}, "with no edge: a.py:1"),
        ("Cart.label", {"mail.tpl": "Dear {{ cart.label }}"}, "mail.tpl:1"),
        ("prices.py", {"deploy.yaml": "run: python lib/prices.py"}, "deploy.yaml:1"),
        ("job", {"a.py": "import cron\n@cron.every(5)\ndef job(): ..."}, "decorator every"),
        (
            "emit",
            {"a.py": "import x\nclass H(x.Handler):\n def emit(s): ..."},
            "base class Handler",
        ),
        ("prices.total", {"a.py": "total = load('lib.prices', 'total')"}, "no edge: a.py:1"),
        ("prev", {"a.js": "proto.x = function prev() {};"}, "assigned or passed on"),
        ("total", {"a.py": "PLUGINS = ['lib.prices']"}, "prices"),
        (
            "api",
            {"x/api.js": "const api = {};\nexport default api;", "b.js": "import x from 'w/x/api'"},
            "no edge: b.js:1",
        ),
        ("PAGE", {"conf.py": "PAGE = 1"}, "nothing imports its file"),
        (
            "paginate",
            {"a.py": "import x\nclass Mixin:\n def paginate(s): ...\nclass V(Mixin, x.View): ..."},
            "a base of V",
        ),
        ("__str__", {"a.py": "class A:\n def __str__(self): ..."}, "the language calls it"),
        (
            "do_get",
            {"a.py": "class A:\n def do_get(s): ...\n def run(s, m): getattr(s, f'do_{m}')()"},
            "builds such names",
        ),
        (
            "show",
            {"a.py": "import flask\napp = flask.Flask('a')\n@app.get('/x')\ndef show(): ..."},
            "route GET /x",
        ),
    ],
)
def test_a_use_that_no_edge_shows_makes_the_risk_unknown(project, ask, target, files, reason):
    project.build(LIB | MODEL | files)
    answer = ask("impact", target)
    assert answer["riskLevel"] == "unknown"
    assert reason in "; ".join(answer["reasons"])
    assert ask("explain", target)["importance"] == "unknown"


@pytest.mark.parametrize(
    ("target", "files"),
    [
        ("add_tax", {"a.py": "from lib.prices import (\n    add_tax,\n)\ndef f(): add_tax(1)"}),
        (
            "add_tax",
            {"README.md": "Call add_tax.", "CHANGES": "add_tax", "tests/a.yaml": "add_tax"},
        ),
        (
            "add_tax",
            {"a.py": '# add_tax\ndef f():\n    """Like add_tax."""\n    log("in add_tax now")'},
        ),
        ("add_tax", {"a.py": "def add_tax(): ...\nadd_tax()", "b.py": "def f(add_tax): add_tax"}),
        ("add_tax", {"a.py": "from billing import add_tax\nadd_tax()"}),
        ("add_tax", {"lib/__init__.py": "from .prices import add_tax\n__all__ = ['add_tax']"}),
        ("total", {"a.py": "def f(row):\n    total = row['total']\n    return total"}),
        ("total", {"page.yaml": "title: the total so far"}),
        ("Cart.label", {"a.py": "class B:\n    def label(self): ...\nB().label()\nlabel = 1"}),
        ("total", {"a.py": "from sums.total import x\ntotal__all = 'lib/total'"}),
        ("cached", {"a.py": "import functools\n@functools.cache\ndef cached(): ..."}),
    ],
)
def test_a_symbol_that_truly_has_few_users_stays_low(project, ask, target, files):
    project.build(LIB | MODEL | files)
    assert (
        ask("impact", target, "--path", "a.py" if target == "cached" else "lib/")["riskLevel"]
        == "low"
    )


def test_unknown_replaces_only_low(project, ask):
    callers = "from lib.prices import add_tax\n" + "".join(
        f"def f{n}(): add_tax(1)\n" for n in "abc"
    )
    project.build(LIB | {"a.py": callers, "Use.scala": "add_tax(total(1))"})
    answer = ask("impact", "add_tax", "total")
    assert [change["riskLevel"] for change in answer["changes"]] == ["medium", "unknown"]
    assert answer["riskLevel"] == "medium"


def test_a_search_that_is_cut_is_unknown(project, ask, monkeypatch):
    project.build(LIB | MODEL)
    monkeypatch.setattr(mentions, "MOST_SCANNED_BYTES", 1)
    assert "was cut" in ask("impact", "add_tax")["reasons"][0]


def test_files_that_are_not_read_are_named_and_a_change_to_them_is_unknown(committed_shop, ask):
    committed_shop.write({"jobs/Nightly.scala": "object Nightly"})
    for command in ("index", "stats", "briefing"):
        assert "not read (1 .scala): jobs/Nightly.scala." in ask.text(command)
        assert ask(command)["unreadFiles"] == ["jobs/Nightly.scala"]
    answer = ask("impact", "--diff")
    assert (answer["riskLevel"], answer["changedUnreadFiles"]) == (
        "unknown",
        ["jobs/Nightly.scala"],
    )


def test_unused_lists_only_what_surely_has_no_user(project, ask, names):
    code = """
        __all__ = ["offered"]
        def offered(): ...
        def dead(n): return dead(n - 1)
        def by_name(): ...
        def tested(): ...
        class Gone:
            def method(self): return Gone()
        class Used:
            def __len__(self): ...
            def never(self): ...
        Used()
    """
    test = "from app import tested\ndef test_it(): tested()"
    project.build({"app.py": code, "jobs.yaml": "run: by_name", "test_app.py": test})
    answer = ask("unused")
    assert names(answer["unused"]) == ["dead", "Gone", "Used.never"]
    assert (names(answer["usedOnlyByTests"]), answer["undecided"]) == (["tested"], 3)
    assert names(ask("unused", "--kind", "class")["unused"]) == ["Gone"]


def test_routes_with_their_handlers_and_tests(project, ask):
    app = """
        from fastapi import FastAPI
        app = FastAPI()
        @app.get("/items/{id}")
        def read_item(id: int): ...
        @app.post("/orders")
        def order(): ...
    """
    test = """
        from fastapi.testclient import TestClient
        from app import app
        def test_read(): TestClient(app).get("/items/1")
    """
    project.build({"app.py": app, "test_app.py": test})
    assert [(r["method"], r["url"], r["name"], r["tests"]) for r in ask("routes")["routes"]] == [
        ("GET", "/items/{id}", "read_item", ["test_app.py"]),
        ("POST", "/orders", "order", []),
    ]
    for wanted in ("/items/7?full=1", "items", "read_item"):
        assert [route["name"] for route in ask("routes", wanted)["routes"]] == ["read_item"]


def test_what_a_framework_loads_is_no_orphan(project, ask):
    migration = "from django.db import migrations\nclass Migration(migrations.Migration): ..."
    page = {"index.html": '<script src="js/menu.js"></script>', "js/menu.js": "function f() {}"}
    project.build({"shop/migrations/0001_a.py": migration, "stray.py": "def f(): ...", **page})
    assert [smell["file"] for smell in ask("smells")["candidates"]] == ["stray.py"]


def test_a_use_of_an_overridden_property_is_a_possible_dependent(project, ask):
    code = """
        class Base:
            @property
            def name(self): ...
            def show(self): return self.name
        class Csv(Base):
            @property
            def name(self): ...
    """
    project.build({"a.py": code})
    assert ask("impact", "Csv.name")["summary"]["possibleDependents"] == 1


@pytest.mark.parametrize(
    ("path", "code", "user"),
    [
        ("lib.py", "def add_tax(): ...", "add_tax()"),
        (
            "Price.java",
            "class Price {\n  public static int add_tax() { return 1; }\n}",
            "p.add_tax()",
        ),
    ],
)
def test_a_rename_that_an_unread_file_did_not_follow(project, git, ask, path, code, user):
    project.build({path: code, "Use.scala": user})
    git("add", ".")
    git("commit", "-m", "Add")
    project.write({path: code.replace("add_tax", "with_tax")})
    printed = ask.text("impact", "--diff")
    assert printed.startswith("Risk: unknown")
    assert f"add_tax is gone from {path}, but its name occurs in files that are not read" in printed
