"""Refreshing after an edit, and the callers that it leaves behind."""

import threading

import pytest

from codex_graph_memory.backends.coalesce import run_coalesced
from codex_graph_memory.backends.embedded.files import occurrences
from codex_graph_memory.backends.embedded.refresh import wait_for_edit
from codex_graph_memory.index import Index, update

RENAME = "sed -i s/add_tax/taxed/ shop/money.py"
LEFT = """\
[graph-memory] `add_tax` is no longer defined in shop/money.py, but is still used at: \
shop/cart.py:5 total, shop/invoice.py:5 amount_due, shop/refund.py:5 repay, \
tests/test_money.py:5 test_tax, shop/cart.py:1, shop/invoice.py:1, shop/refund.py:1, \
tests/test_money.py:1"""


def test_an_edit_marks_the_index_and_leaves_the_work_to_a_job(shop):
    assert shop.run("echo 'def tip(): pass' >> shop/cart.py") == ""
    assert "tip" not in shop.project.symbols()
    assert shop.project.index.is_stale([])
    shop.run_jobs()
    assert "tip" in shop.project.symbols()
    assert wait_for_edit(shop.project.index)


@pytest.mark.parametrize(
    ("command", "refreshes"),
    [
        ("git checkout other", True),
        ("uv run ruff format .", True),
        ("python - <<'EOF'\nopen(name, 'w').write(text)\nEOF", True),
        ('rm "$file"', True),
        ("echo x > notes.txt", False),
        ("rm -rf build", False),
        ("echo x > ../outside.py", False),
        ("sed -n 1p shop/cart.py", False),
        ("ruff format --check .", False),
    ],
)
def test_only_writes_to_code_start_a_refresh(shop, command, refreshes):
    shop.after(command)
    assert bool(shop.jobs) == refreshes


def test_a_rename_reports_its_callers_once(shop):
    assert shop.run(RENAME) == LEFT
    assert shop.after(RENAME) == ""


def test_a_rename_that_a_refresh_has_seen_already(shop):
    shop.project.build({"shop/money.py": "def taxed(amount): pass"})
    told = shop.after("*** Update File: shop/money.py\n-def add_tax(amount):\n+def taxed(amount):")
    assert "`add_tax` is no longer defined" in told
    assert "shop/cart.py:5 total" in told


def test_a_rename_that_a_refresh_has_read_but_not_yet_put_in_the_graph(shop, monkeypatch):
    monkeypatch.setattr(update._Run, "_replace_graph", lambda run, db: None)
    shop.project.build({"shop/money.py": "def taxed(amount): pass"})
    told = shop.after("*** Update File: shop/money.py\n-def add_tax(amount):\n+def taxed(amount):")
    assert "`add_tax` is no longer defined" in told
    assert "shop/cart.py:5 total" in told


def test_only_the_users_that_were_not_mended_are_reported_at_their_new_lines(shop):
    told = shop.run(
        "sed -i '1i # add_tax' shop/cart.py; ls shop/[mir]*.py tests/* | xargs sed -i s/add_tax/t/g"
    )
    assert told.endswith("still used at: shop/cart.py:6 total, shop/cart.py:2")


@pytest.mark.parametrize(
    "command",
    [
        "sed -i s/add_tax/taxed/g shop/*.py tests/*.py",
        "sed -i 's/def add_tax(amount)/def add_tax(amount, rate=0)/' shop/money.py",
        "sed -i s/lonely/alone/ shop/money.py",
        "sed -i '4,6d' shop/money.py; echo 'from taxes import add_tax' >> shop/money.py",
        "sed -i s/add_tax/taxed/ shop/money.py; echo 'add_tax = taxed' >> shop/money.py",
        "cp shop/money.py shop/tax.py; sed -i 4,6d shop/money.py; "
        "sed -i s/money/tax/ shop/{cart,invoice,refund}.py tests/*.py",
        "mkdir shop/money && mv shop/money.py shop/money/__init__.py",
        "false && rm shop/money.py || true",
    ],
)
def test_edits_that_strand_nobody(shop, command):
    assert shop.run(command) == ""


@pytest.mark.parametrize("command", ["mv shop/money.py shop/cash.py", "rm shop/money.py"])
def test_a_file_that_is_gone_reports_its_importers(shop, command):
    told = shop.run(f"{command}; sed -i s/money/cash/ shop/cart.py")
    places = "shop/invoice.py:1, shop/refund.py:1, tests/test_money.py:1"
    assert told == f"[graph-memory] shop/money.py is gone, but is still imported at: {places}"


def test_one_of_two_methods_of_a_name_and_an_override(hooks):
    classes = """
        class A:
            def push(self): pass
        class B:
            def push(self): pass
        class C(A):
            def push(self): pass
    """
    user = "from stack import A, B, C\nA().push()\nB().push()\nC().push()\n"
    hooks.project.build({"stack.py": classes, "user.py": user})
    told = hooks.run("sed -i -e 4s/push/add/ -e 6s/push/add/ stack.py")
    assert told.endswith(
        "] `B.push` is no longer defined in stack.py, but is still used at: user.py:3"
    )


@pytest.mark.parametrize(
    ("path", "definition", "other", "use", "retype"),
    [
        (
            "a.ts",
            "export function tax(n: number) {\n  return n;\n}",
            "b.ts",
            "import { tax } from './a';\nexport function total() { return tax(1); }",
            "s/function tax(n: number)/const tax = (n) =>/",
        ),
        (
            "a.go",
            "package shop\nfunc tax(n int) int {\n\treturn n\n}",
            "b.go",
            "package shop\nfunc total() int { return tax(1) }",
            "s/int/int64/g",
        ),
        (
            "A.java",
            "class A {\n  static int tax(int n) {\n    return n;\n  }\n}",
            "B.java",
            "class B {\n  int total() { return A.tax(1); }\n}",
            "s/int/long/g",
        ),
        (
            "a.c",
            "int tax(int n) {\n  return n;\n}",
            "b.c",
            "\nint total(void) { return tax(1); }",
            "s/int /char */g",
        ),
    ],
    ids=["typescript", "go", "java", "c"],
)
def test_other_languages_tell_a_new_type_from_a_new_name(
    hooks, path, definition, other, use, retype
):
    hooks.project.build({path: definition, other: use.encode()})
    assert hooks.run(f"sed -i '{retype}' {path}") == ""
    assert f"still used at: {other}:2" in hooks.run(f"sed -i s/tax/levy/ {path}")


def test_definitions_with_unusual_heads_are_not_taken_for_gone(hooks):
    hooks.project.build(
        {
            "a.c": "#  define TWICE(n) (2 * n)\nstatic int\nhalf(int n) { return TWICE(n); }\n"
            "int use(void) { return half(1); }",
            "a.cc": "struct Box {\n  Box(int n) {}\n};\nBox make() { return Box(1); }",
            "a.rb": "class Box\n  attr_accessor :size\n  def grow\n    self.size = 2\n  end\nend",
        }
    )
    assert hooks.run("sed -i '1{x;p;x}' a.c a.cc a.rb") == ""


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_gives_the_same_notes(shop, encoding):
    money = shop.project.root / "shop/money.py"
    text = money.read_text().replace("    ", "\t").replace("\n", "\r\n")
    shop.project.build({"shop/money.py": text.encode(encoding)})
    rename = "*** Update File: shop/money.py\n-def add_tax(amount):\n+def taxed(amount):"
    assert "affects function add_tax (shop/money.py:4)" in shop.before(rename)
    money.write_bytes(text.replace("add_tax", "taxed").encode(encoding))
    assert shop.after(rename) == LEFT


def test_an_empty_name_occurs_nowhere():
    assert list(occurrences("", "struct { int a; };")) == []


def test_of_the_refreshes_that_come_during_one_exactly_one_follows_it(tmp_path):
    done = []
    turned_away = threading.Semaphore(0)

    def latecomer():
        run_coalesced(str(tmp_path), lambda: done.append("next"))
        turned_away.release()

    def first():
        for thread in threads:
            thread.start()
        assert all(turned_away.acquire(timeout=30) for _ in threads[1:])
        done.append("first")

    threads = [threading.Thread(target=latecomer) for _ in range(4)]
    run_coalesced(str(tmp_path), first)
    for thread in threads:
        thread.join()
    assert done == ["first", "next"]


def test_a_new_required_parameter_names_the_calls_that_no_longer_fit(shop):
    said = shop.run("sed -i 's/def add_tax(amount)/def add_tax(amount, rate)/' shop/money.py")
    assert said.startswith("[graph-memory] Calls that no longer fit `add_tax`: shop/cart.py:5 (")
    assert said.count("'rate'") == 4


def test_changing_the_last_override_names_the_calls_of_the_abstract_method(hooks):
    base = "class Store:\n def save(self, key): raise NotImplementedError\n"
    disk = "from base import Store\nclass Disk(Store):\n def save(self): ...\n"
    app = "from base import Store\ndef run(store: Store): store.save()\n"
    hooks.project.build({"base.py": base, "disk.py": disk, "app.py": app})
    said = hooks.run("sed -i 's/save(self)/save(self, key)/' disk.py")
    assert "Calls that no longer fit `Store.save`: app.py:2" in said


def test_a_patch_that_adds_a_line_to_a_signature_is_checked(shop):
    head = "def add_tax(\n    amount,\n"
    shop.project.build({"shop/money.py": f"{head}):\n    return 1\n"})
    shop.project.write({"shop/money.py": f"{head}    rate,\n):\n    return 1\n"})
    assert "no longer fit" in shop.after(
        "*** Update File: shop/money.py\n@@\n     amount,\n+    rate,"
    )


@pytest.mark.parametrize("script", ["s/(amount):/(amount, rate=1):/", "s/amount + extra/extra/"])
def test_an_edit_that_breaks_no_call_is_silent(shop, script):
    assert shop.run(f"sed -i '{script}' shop/money.py") == ""


def test_only_a_changed_signature_waits_for_the_index(shop):
    shop.run("sed -i 's/amount + extra/extra/' shop/money.py")
    assert shop.project.index.is_stale(["shop/money.py"])


@pytest.mark.parametrize(
    ("script", "said"),
    [
        ("s/email: str/address: str/", "`User.email` is no longer defined in model.py, but is"),
        ("s/email: str/&\\n    age: int/", "Calls that no longer fit `User`: app.py:3"),
    ],
)
def test_a_changed_field_names_its_users(hooks, script, said):
    model = "from dataclasses import dataclass\n@dataclass\nclass User:\n    email: str\n"
    app = "from model import User\ndef mail(u: User): return u.email\ndef new(): User('a')\n"
    hooks.project.build({"model.py": model, "app.py": app})
    assert said in hooks.run(f"sed -i '{script}' model.py")


def test_a_signature_that_cannot_be_checked_in_time_is_said_to_be_unchecked(shop, monkeypatch):
    monkeypatch.setattr(Index, "catch_up", lambda *_, **__: False)
    said = shop.run("sed -i 's/def add_tax(amount)/def add_tax(amount, rate)/' shop/money.py")
    assert said.endswith("`graph-memory impact --diff` checks that its calls fit.")
