import pytest

from codex_graph_memory._hookline.core.errors import HooklineError
from codex_graph_memory.queries.graph import Graph
from codex_graph_memory.queries.impact import impact_of_diff


@pytest.fixture
def edit(committed_shop):
    def replace(name, old, new):
        path = committed_shop.root / name
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))

    return replace


def stranded(answer):
    return {
        gone["name"]: [(user["path"], user["sites"][0]["line"]) for user in gone["callers"]]
        for gone in answer["removed"]
    }


def test_nothing_changed(committed_shop, ask):
    answer = ask("impact", "--diff")
    assert (answer["riskLevel"], answer["changes"], answer["tests"]) == ("low", [], [])


def test_a_file_that_git_takes_for_binary_has_changed_as_a_whole(committed_shop, edit, ask, names):
    committed_shop.write({".gitattributes": "money.py -diff"})
    edit("shop/money.py", "(100 + RATE)", "(101 + RATE)")
    answer = ask("impact", "--diff")
    assert "shop/money.py" in answer["changedFiles"]
    assert "add_tax" in names(answer["changes"])


def test_only_the_edited_symbol_counts(edit, ask, names):
    edit("shop/money.py", "(100 + RATE)", "(101 + RATE)")
    edit("shop/money.py", "import decimal", "import decimal, math")
    answer = ask("impact", "--diff")
    assert names(answer["changes"]) == ["add_tax"]
    assert names(answer["changes"][0]["callerList"]) == ["Cart.total", "test_tax"]
    assert [test["path"] for test in answer["tests"]] == [
        "tests/test_money.py",
        "tests/test_cart.py",
    ]


@pytest.mark.parametrize(
    "line", ["    half = round_cents(amount / 2)\n", "    return round_cents(amount - half)\n"]
)
def test_a_deleted_line_changes_its_function(edit, ask, names, line):
    edit("shop/money.py", line, "")
    assert names(ask("impact", "--diff")["changes"]) == ["discount"]


def test_deleting_a_function_does_not_change_the_one_before(edit, ask):
    edit("app/main.py", "\n\ndef report(anything):\n    return anything.total()\n", "")
    assert ask("impact", "--diff")["changes"] == []


def test_a_new_method_does_not_change_its_class(edit, ask, names):
    edit("shop/cart.py", "    def total", "    def empty(self):\n        pass\n\n    def total")
    assert names(ask("impact", "--diff")["changes"]) == ["Cart.empty"]


def test_a_rename_reports_the_callers_left_behind(edit, ask):
    edit("shop/money.py", "def add_tax", "def with_tax")
    answer = ask("impact", "--diff")
    assert answer["riskLevel"] == "high"
    assert stranded(answer) == {
        "add_tax": [
            *(("shop/cart.py", 1), ("shop/cart.py", 10)),
            *(("tests/test_money.py", 1), ("tests/test_money.py", 5)),
        ]
    }
    assert "tests/test_money.py" in [test["path"] for test in answer["tests"]]


def test_a_renamed_method_reports_its_callers(edit, ask):
    edit("shop/cart.py", "def checkout", "def pay")
    assert stranded(ask("impact", "--diff")) == {"checkout": [("app/main.py", 6)]}


def test_a_deleted_file_reports_its_importers(committed_shop, ask):
    committed_shop.write({"shop/pay/base.py": None, "tools/lonely.py": None})
    found = stranded(ask("impact", "--diff"))
    assert found == {"shop/pay/base.py": [("shop/cart.py", 2), ("shop/pay/card.py", 2)]}


def test_a_branch_is_compared_with_where_it_forked(edit, git, committed_shop, ask, names):
    git("branch", "work")
    edit("tools/lonely.py", "n - 1", "n - 2")
    git("commit", "-am", "Work on main")
    git("checkout", "work")
    edit("shop/cart.py", "[]", "[0]")
    git("commit", "-am", "Work on the branch")
    committed_shop.write({"new.py": "def fresh(): ..."})
    assert set(names(ask("impact", "--diff", "main")["changes"])) == {"Cart.__init__", "fresh"}
    assert names(ask("impact", "--diff")["changes"]) == ["fresh"]
    assert names(ask("impact", "--diff", "main", "--path", "shop")["changes"]) == ["Cart.__init__"]
    touched = [file["path"] for file in ask("briefing")["touched"]]
    assert touched == ["shop/cart.py", "new.py"]


def test_odd_names_and_git_settings_change_nothing(project, git, ask):
    paths = ["a b.py", "é.py", 'q"t.py', "b/x.py"]
    project.build(dict.fromkeys(paths, 'def f():\n    return """\n-- a/z\n"""\ndef g(): ...\n'))
    git("add", "--all")
    git("commit", "-m", "Add")
    for setting in ("diff.noprefix=true", "color.ui=always", "diff.context=9", "diff.external=no"):
        git("config", *setting.split("="))
    project.write(dict.fromkeys(paths, 'def f():\n    return """\n++ b/z\n"""\ndef g(): ...\n'))
    changed = {change["id"] for change in ask("impact", "--diff")["changes"]}
    assert changed == {f"{path}::f" for path in paths}


def test_a_repository_with_no_commit(shop, git, ask, names):
    git("add", "shop")
    assert {"round_cents", "main"} <= set(names(ask("impact", "--diff")["changes"]))


@pytest.mark.parametrize("revision", ["nope", "--output=x", "main..HEAD"])
def test_a_bad_revision_is_refused(committed_shop, revision):
    with Graph(committed_shop.index) as graph, pytest.raises(HooklineError, match="revision"):
        impact_of_diff(graph, revision)
    assert not (committed_shop.root / "x").exists()


def test_a_plain_folder_has_no_diff(shop, ask):
    assert "not in a git repository" in ask("impact", "--diff", exit_code=1)["message"]


def test_a_vast_diff_is_refused(committed_shop, ask):
    committed_shop.write({"new.py": "".join(f"def f{n}(): ...\n" for n in range(2001))})
    assert "give a path" in ask("impact", "--diff", exit_code=1)["message"]


FITTING = {
    "lib.py": """
        from dataclasses import dataclass


        def price(
            item,
            rounding=2,
        ):
            \"""The net price.\"""
            return 1


        @dataclass
        class User:
            email: str
    """,
    "app.py": """
        from lib import User, price
        def total(): return price("a", rounding=1)
        def mail(): return User("a").email
    """,
}


@pytest.mark.parametrize(
    ("old", "new", "broken"),
    [
        ("    item,\n", "    item,\n    tax,\n", ["app.py:2  price"]),
        ("    rounding=2,\n", "", ["app.py:2  price"]),
        ("    email: str\n", "    email: str\n    age: int\n", ["app.py:3  User"]),
        ("email", "address", ["email is gone, but still used", "app.py:3  mail"]),
        ("rounding=2,", "rounding=2, tax=0,", []),
        ("return 1", "return 2", []),
    ],
)
def test_the_places_that_no_longer_fit(project, git, ask, old, new, broken):
    project.build(FITTING)
    git("add", ".")
    git("commit", "-m", "Fit")
    project.write({"lib.py": (project.root / "lib.py").read_text().replace(old, new).encode()})
    printed = ask.text("impact", "--diff")
    assert printed.startswith("Risk: high" if broken else "Risk: low")
    assert [place for place in broken if place not in printed] == []


def test_comments_and_docstrings_change_nothing(project, git, ask):
    project.build(FITTING | {"test_app.py": "from app import total\ndef test_it(): total()"})
    git("add", ".")
    git("commit", "-m", "Fit")
    source = (project.root / "lib.py").read_text().replace("net price.", "price,\n    net.")
    project.write(
        {"lib.py": source.replace("return 1", "# For now.\n    return 1  # euro").encode()}
    )
    answer = ask("impact", "--diff")
    assert (answer["changes"], answer["tests"], answer["changedFiles"]) == ([], [], ["lib.py"])
