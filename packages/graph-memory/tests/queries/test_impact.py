import pytest

from codex_graph_memory.queries.runners import commands_for


def cases(tests):
    return [(test["path"], test["distance"], test["cases"]) for test in tests]


def users(count, name="core", files=1, prefix="user"):
    functions = [f"def f{n}(): {name}()" for n in range(count)]
    return {
        f"{prefix}{n}.py": "\n".join([f"from lib import {name}", *functions[n::files]])
        for n in range(files)
    }


def test_tests_for_lists_the_nearest_first(shop, ask):
    assert cases(ask("tests-for", "add_tax")["tests"]) == [
        ("tests/test_money.py", 1, ["test_tax"]),
        ("tests/test_cart.py", 2, ["TestCart.test_total"]),
    ]
    assert len(ask("tests-for", "add_tax", "--depth", "1")["tests"]) == 1


def test_tests_that_only_may_reach_it_stand_apart(shop, ask):
    answer = ask("tests-for", "Cart.total")
    assert [test["path"] for test in answer["tests"]] == ["tests/test_cart.py"]
    assert cases(answer["possibleTests"]) == [("tests/test_any.py", 1, ["test_any"])]


def test_a_helper_is_no_test_but_leads_to_one(shop, ask):
    assert ask("tests-for", "discount")["tests"] == []
    shop.write({"tests/test_sale.py": "from conftest import halved\ndef test_sale(): halved()"})
    assert cases(ask("tests-for", "discount")["tests"]) == [
        ("tests/test_sale.py", 2, ["test_sale"])
    ]


def test_a_method_that_nothing_calls_may_run_in_its_class_tests(shop, ask):
    answer = ask("tests-for", "Cart.rounded")
    assert answer["tests"] == []
    assert [test["path"] for test in answer["possibleTests"]] == ["tests/test_cart.py"]


def test_typescript_tests_are_found_by_file(project, ask):
    spec = 'import { add } from "./sum";\nit("adds", () => { add(); });'
    project.build({"src/sum.ts": "export function add() {}", "src/sum.spec.ts": spec})
    assert [test["path"] for test in ask("tests-for", "add")["tests"]] == ["src/sum.spec.ts"]


def test_impact_of_a_function(shop, ask, names):
    answer = ask("impact", "round_cents", "--depth", "2")
    assert answer["riskLevel"] == "medium"
    assert answer["reasons"] == [
        "4 direct dependents outside tests",
        "used or imported by 2 other files",
        "6 dependents within 3 steps",
    ]
    assert names(answer["callerList"]) == ["Cart.rounded", "add_tax", "discount", "Card.charge"]
    assert names(answer["indirectDependents"]) == ["Cart.total"]
    assert answer["propagationBuckets"] == [
        {"region": "shop", "count": 4},
        {"region": "shop/pay", "count": 1},
    ]
    assert [test["path"] for test in answer["tests"]] == [
        "tests/test_money.py",
        "tests/test_cart.py",
    ]


def test_impact_of_a_file_counts_only_what_is_outside_it(shop, ask):
    answer = ask("impact", "money.py")
    assert (answer["summary"]["directDependents"], answer["summary"]["directImporters"]) == (3, 2)
    members = [(member["name"], member["callerCount"]) for member in answer["topImpactedMembers"]]
    assert members == [("round_cents", 2), ("add_tax", 1)]


@pytest.mark.parametrize(
    ("count", "files", "level"),
    [
        (2, 2, "low"),
        (3, 1, "medium"),
        (9, 4, "medium"),
        (10, 1, "high"),
        (5, 5, "high"),
        (50, 1, "critical"),
        (20, 20, "critical"),
    ],
)
def test_the_level_follows_the_dependents(project, ask, count, files, level):
    project.build({"lib.py": "def core(): ...", **users(count, files=files)})
    assert ask("impact", "core")["riskLevel"] == level


def test_neither_names_nor_tests_raise_the_level(project, ask):
    name = "parse_db_schema_client"
    project.build({"lib.py": f"def {name}(): ...", **users(60, name, prefix="tests/test_")})
    assert ask("impact", name)["riskLevel"] == "low"


def test_one_caller_with_many_of_its_own_raises_the_level(project, ask):
    project.build({"lib.py": "def inner(): ...\ndef core(): inner()", **users(30)})
    answer = ask("impact", "inner")
    assert (answer["riskLevel"], answer["reasons"][-1]) == (
        "medium",
        "31 dependents within 3 steps",
    )


def test_impact_of_several_targets(shop, ask, names):
    answer = ask("impact", "Cart.total", "Gateway.charge", "countdown")
    assert names(answer["changes"]) == ["Gateway.charge", "Cart.total", "countdown"]
    assert names(answer["sharedDependents"]) == ["Cart.checkout"]
    assert answer["riskLevel"] == "medium"


def test_impact_needs_targets_or_a_diff(shop, ask):
    assert ask.run("impact").exit_code == ask.run("impact", "main", "--diff").exit_code == 2


def test_a_far_test_is_found_and_a_cut_is_said(project, ask):
    chain = "".join(f"def f{n}(): f{n + 1}()\n" for n in range(8)) + "def f8(): ..."
    project.build({"lib.py": chain, "test_lib.py": "from lib import f0\ndef test_f(): f0()"})
    answer = ask("impact", "f8")
    assert (cases(answer["tests"]), answer["testsCut"]) == ([("test_lib.py", 9, ["test_f"])], None)
    assert answer["testCommands"] == [{"command": "python -m pytest test_lib.py"}]
    assert "stopped at depth 3" in ask.text("tests-for", "f8", "--depth", "3")


def test_the_limit_holds_for_possible_tests_and_the_command_says_its_cut(project, ask):
    tests = {f"test_{n}.py": "def test_it(x): x.total()" for n in range(40)}
    project.build({"lib.py": "class Cart:\n    def total(self): ...", **tests})
    answer = ask("impact", "total", "--limit", "100")
    assert len(answer["possibleTests"]) == 40
    assert answer["testsCut"] == "The command runs the first 30 of 40 files."


def test_set_up_in_a_base_class_leads_to_the_tests_that_inherit_it(project, ask):
    base = "from lib import seed\nclass Base:\n    def setUp(self): seed()"
    test = "from base import Base\nclass TestA(Base):\n    def test_a(self): ..."
    project.build({"lib.py": "def seed(): ...", "tests/base.py": base, "tests/test_a.py": test})
    assert [test["path"] for test in ask("tests-for", "seed")["tests"]] == ["tests/test_a.py"]


@pytest.mark.parametrize(
    ("signs", "tests", "command"),
    [
        (
            {},
            ["tests/test_a b.py", "-x_test.py"],
            "python -m pytest 'tests/test_a b.py' ./-x_test.py",
        ),
        (
            {"site/manage.py": ""},
            ["site/a/tests.py"],
            "(cd ./site && python manage.py test a.tests)",
        ),
        ({"manage.py": "", "pytest.ini": ""}, ["a/tests.py"], "python -m pytest a/tests.py"),
        ({"test_a.py": "import unittest"}, ["test_a.py"], "python -m unittest test_a.py"),
        (
            {"package.json": '{"devDependencies": {"vitest": "1"}}', "web/package.json": "{}"},
            ["web/a.test.ts"],
            "(cd ./web && npx vitest run a.test.ts)",
        ),
        ({"go.mod": ""}, ["db/a_test.go", "db/b_test.go"], "go test ./db"),
        ({"Cargo.toml": ""}, ["tests/a.rs", "tests/b.rs"], "cargo test --test a --test b"),
        ({"pom.xml": ""}, ["src/ATest.java", "src/BTest.java"], "mvn test -Dtest=ATest,BTest"),
        (
            {"gradlew": "", "app/build.gradle": ""},
            ["app/src/ATest.kt"],
            "./gradlew :app:test --tests ATest",
        ),
        ({"Gemfile": ""}, ["spec/a_spec.rb"], "bundle exec rspec spec/a_spec.rb"),
    ],
)
def test_the_command_suits_the_projects_runner(project, signs, tests, command):
    project.write(signs)
    assert commands_for(str(project.root), tests) == [command]


def test_unlikely_tests_are_left_out_and_that_is_said(project, ask):
    chain = "".join(f"def f{n}(x): f{n + 1}(x)\n" for n in range(8)) + "def f8(x): x.total()\n"
    near = {f"test_{n}.py": "from lib import Cart\ndef test_it(): Cart().total()" for n in "abc"}
    far = {"test_far.py": "from lib import f0\ndef test_it(): f0(None)"}
    project.build({"lib.py": f"{chain}class Cart:\n    def total(self): ...", **near, **far})
    answer = ask("tests-for", "total")
    assert (len(answer["tests"]), answer["possibleTests"]) == (3, [])
    assert "--depth 50" in answer["testsCut"]
    assert cases(ask("tests-for", "total", "--depth", "50")["possibleTests"]) == [
        ("test_far.py", 10, ["test_it"])
    ]


def test_the_users_of_a_variable_count_for_what_it_is_made_from(project, ask, names):
    handlers = "from lib import CLIENT\n" + "".join(f"def {name}(): CLIENT\n" for name in "abc")
    project.build({"lib.py": "def build(): ...\nCLIENT = build()", "app.py": handlers})
    answer = ask("impact", "build")
    assert (answer["riskLevel"], answer["reasons"][1]) == ("medium", "3 more through a variable")
    assert names(answer["callerList"]) == ["a", "b", "c", "CLIENT"]
