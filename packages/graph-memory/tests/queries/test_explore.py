"""From a question to the definitions that answer it, and reading several at once."""

import pytest

from codex_graph_memory.queries import explore

LOGIN = {
    "web/views.py": """
        from accounts import authenticate


        def login(request):
            return authenticate(request.name, request.secret)


        def homepage(request):
            return "welcome"
    """,
    "accounts.py": """
        def authenticate(name, secret):
            return _compare(name, secret)


        def _compare(a, b):
            return hash_password(b) == a


        def hash_password(text):
            return text[::-1]
    """,
    "vendor/lib.py": "def hash_password_for_login(): ...",
    "tests/test_login.py": "def test_login_password_hashing(): ...",
}


def test_a_question_brings_definitions_their_path_and_their_code(project, ask, names):
    project.build(LOGIN)
    answer = ask("explore", "How are passwords hashed at login?")
    assert names(answer["definitions"])[0] == "hash_password"
    assert answer["callPaths"] == [{"calls": "login -> authenticate -> _compare -> hash_password"}]
    assert {found["path"] for found in answer["definitions"]} == {"accounts.py", "web/views.py"}
    assert "homepage" not in names(answer["definitions"])
    assert "    return text[::-1]" in ask.text("explore", "password", "hashing", "--format", "llm")


def test_tests_and_paths_are_searched_when_asked(project, ask, names):
    project.build(LOGIN)
    found = ask("explore", "login password hashing", "--include-tests")["definitions"]
    assert found[0]["path"] == "tests/test_login.py"
    assert names(ask("explore", "login", "--path", "web")["definitions"]) == ["login"]


def test_words_that_the_code_lacks_are_named(project, ask):
    project.build(LOGIN)
    assert ask("explore", "login by kerberos")["unmatchedWords"] == ["kerberos"]
    assert "No definition matches" in ask.text("explore", "kerberos")
    assert ask("explore", "?!", exit_code=1)["error"] == "query_failed"


@pytest.mark.parametrize("tokens", [200, 700, 3000])
@pytest.mark.parametrize("form", ["llm", "text"])
def test_long_bodies_are_cut_to_the_budget_around_what_was_asked(project, ask, tokens, form):
    filler = "".join(f"    step_{n} = prepare('é', {n})\n" for n in range(300))
    body = f"{filler}    refund = charge_back()\n{filler}"
    project.build({f"m{n}.py": f"def pay_{n}():\n{body}" for n in range(20)})
    options = ["--max-tokens", str(tokens)] if tokens < 3000 else []
    printed = ask.text("explore", "how is a refund paid", "--format", form, *options)
    assert len(printed.encode()) <= 4 * tokens
    assert "refund = charge_back()" in printed
    assert "... lines " in printed


def test_read_takes_several_targets_and_one_that_fails_costs_the_others_nothing(shop, ask):
    answer = ask("read", "add_tax", "shop/cart.py:1-2")
    assert [source["lineStart"] for source in answer["sources"]] == [10, 1]
    answer = ask("read", "add_tax", "charge", exit_code=1)
    assert [source["symbol"] for source in answer["sources"]] == ["add_tax"]
    assert answer["errors"][0]["error"] == "ambiguous_target"
    printed = ask.text("read", "add_tax", "charge", "--pick", "2", "--format", "llm")
    assert "def add_tax(amount):" in printed
    assert "symbol=Card.charge" in printed


def test_functions_that_all_call_each_other_take_a_short_search(project, ask, monkeypatch):
    names = [f"parse_{letter * 2}" for letter in "abcdefghij"]
    body = "; ".join(f"{name}()" for name in names)
    project.build({"parser.py": "".join(f"def {name}(): {body}\n" for name in names)})
    longest, tried = explore._longest, []
    monkeypatch.setattr(explore, "_longest", lambda *given: tried.append(1) or longest(*given))
    assert ask("explore", "parse")["callPaths"][0]["calls"].count(" -> ") == 5
    assert len(tried) < 1000
