"""graph-memory's hooks in Codex, with either backend, and the ways to install them."""

import json
import os
import re

import pytest

import rig
from rig import code, compaction, mcp, patch, shell, wait_for
from rig.ix import StubIx, file, function

USER = "from prices import add_tax\n\n\ndef {}(net):\n    return add_tax(net)\n"
CODE = {
    "prices.py": "def add_tax(net):\n    return net * 1.2\n\n\ndef discount():\n    return 5\n",
    "cart.py": USER.format("total"),
    "invoice.py": USER.format("amount_due"),
    "refund.py": USER.format("repay"),
    "test_prices.py": USER.format("test_tax"),
}
SEARCH = shell("grep -rn add_tax . | head")
READ = shell("nl -ba prices.py | sed -n 1,2p")
RENAME = patch("*** Update File: prices.py\n@@\n-def add_tax(net):\n+def taxed(net):")
LOCATE = mcp("graph-memory", "graph_find", {"query": "locate", "target": "taxed"})


@pytest.fixture
def shop(codex):
    codex.commit(CODE)
    return codex


@pytest.fixture
def ix(shop, tmp_path):
    stub = StubIx(tmp_path / "ix", file("prices.py", 4), function("add_tax", "prices.py", 4))
    shop.env["PATH"] = f"{stub.folder}{os.pathsep}{shop.env['PATH']}"
    shop.env["GRAPH_MEMORY_IX_REFRESH"] = "0"
    return stub


def status(codex):
    return json.loads(codex.command("graph-memory", "status", "--json").stdout)


@pytest.mark.parametrize(
    ("transport", "in_cell"),
    [
        ("command", False),
        ("mcp", False),
        pytest.param("command", True, marks=pytest.mark.real_codex),
        pytest.param("mcp", True, marks=pytest.mark.real_codex),
    ],
)
def test_each_event_reaches_the_model(shop, transport, in_cell):
    shop.install("graph-memory", "--transport", transport)
    shop.command("graph-memory", "index")
    calls = [shell("ls"), SEARCH, SEARCH, READ, RENAME, LOCATE]
    run = shop.run(*([code(*calls)] if in_cell else calls), compaction())
    briefing, search, read, edit, left = run.context
    assert run.requests[0].text.count("before you search") == 1
    assert "Hotspots (files that depend on it): prices.py (3)" in briefing
    assert "add_tax is defined at prices.py:1" in search
    assert "Outline of the rest: discount 5-6" in read
    assert "affects function add_tax" in edit
    assert "Tests to run: test_prices.py" in edit
    assert "no longer defined in prices.py, but is still used at: cart.py:5 total" in left
    assert "name=taxed kind=function" in run.outputs[-1]
    assert status(shop)["last_week"]["notes"] == 4


def test_the_first_session_builds_the_index_and_stop_keeps_it_fresh(shop):
    shop.install("graph-memory", "--hooks")

    def symbols():
        return status(shop)["index"].get("symbols")

    def wait(_):
        wait_for(lambda: symbols() == 6)

    run = shop.run(wait, SEARCH, shell("printf 'def tip(): pass' | dd of=tips.py"))
    assert "run `graph-memory QUERY TARGET" in run.context[0]
    assert "defined at prices.py:1" in run.context[-1]
    assert wait_for(lambda: symbols() == 7)


@pytest.mark.real_codex
def test_a_sandboxed_query_straight_after_a_patch_sees_it(shop):
    shop.install("graph-memory")
    shop.command("graph-memory", "index")
    shop.sandbox = "workspace-write"
    shop.add_config("[sandbox_workspace_write]\nexclude_slash_tmp = true")  # the scratch home
    _, answer = shop.run(RENAME, shell("graph-memory locate taxed --format llm")).outputs
    assert "name=taxed kind=function" in answer
    assert "stale" not in answer


@pytest.mark.real_codex
def test_the_originals_install_lines_and_doctor(shop):
    (shop.codex_home / "hooks.json").write_text("{not JSON")
    shop.install("graph-memory", "--home", "--plugin", "--hooks", "--mcp", "--force")
    shown = shop.command("graph-memory", "doctor", "--allow-pending").stdout
    assert "This edit affects function add_tax" in shown
    assert "graph-memory:ix-impact" in shop.run().text
    shop.uninstall("graph-memory")
    repo = ("--repo", str(shop.project))
    shop.install("graph-memory", *repo, "--plugin", "--hooks", "--mcp", "--mode", "symlink")
    shop.command("graph-memory", "index")
    assert "defined at prices.py:1" in shop.run(SEARCH).context[-1]
    shop.install("graph-memory", *repo, "--skills")
    assert (shop.project / ".codex/skills/ix-impact").is_symlink()


def test_installing_by_hand(shop):
    events = ("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop")
    hook = {"type": "command", "command": "graph-memory hook", "timeout": 10}
    shop.write_hooks({event: [{"hooks": [hook]}] for event in events})
    shop.add_config('[mcp_servers.graph-memory]\ncommand = "graph-memory"\nargs = ["serve"]')
    shop.add_config('env_vars = ["HOOKLINE_HOME"]')
    shop.command("graph-memory", "index")
    run = shop.run(RENAME, LOCATE)
    assert "still used at: cart.py:5" in run.context[-1]
    assert "name=taxed kind=function" in run.outputs[-1]


def test_ix_answers_hooks_and_queries_until_the_backend_is_changed_back(shop, ix):
    printed = shop.install("graph-memory", "--backend", "ix").stdout
    assert "registered as ix-memory" in printed
    assert ix.calls("mcp")[0][0] == ["mcp", "install", "--host", "codex", "--format", "json"]
    assert "mcp_servers" not in shop.config.read_text()
    guidance = (shop.codex_home / "AGENTS.md").read_text()
    assert "`ix_impact`" in guidance
    assert not re.search(r"graph_\w|max_tokens", guidance)
    shop.env["PATH"] = shop.env["PATH"].partition(os.pathsep)[2]  # install has recorded where it is
    shop.env["GRAPH_MEMORY_IX_TIMEOUT"] = "8"

    briefing, search, read, edit = shop.run(SEARCH, READ, RENAME).context
    assert "Shop (5)" in briefing
    assert "add_tax (prices.py:4)" in search
    assert "Outline: add_tax" in read
    assert "affects add_tax in prices.py" in edit
    assert wait_for(lambda: ix.calls("map"))
    assert status(shop)["ix"] == "answers"
    assert "at most 50" in shop.command("graph-memory", "callers", "add_tax").stderr

    ix.answer({"locate": {"exit": 2, "stdout": "two of them"}})
    done = shop.command("graph-memory", "locate", "total", "--all", check=False)
    assert (done.returncode, done.stdout) == (2, "two of them\n")
    assert ix.calls("locate")[-1][0] == ["locate", "total", "--all"]

    assert "codex mcp remove" in shop.install("graph-memory", "--backend", "embedded").stdout
    assert "cart.py:4" in shop.command("graph-memory", "locate", "total").stdout


@pytest.mark.hosts(rig.STUB)
@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ({"sleep": 600}, "did not finish"),
        ({"exit": 1, "stderr": "Cannot reach the backend"}, "Cannot reach the backend"),
        (None, "`ix` was not found"),
    ],
)
def test_a_broken_ix_fails_no_install_and_no_call_and_status_names_it(shop, ix, answer, cause):
    if answer:
        ix.answer({"*": answer})
    else:
        ix.program.unlink()
    if answer and "sleep" in answer:
        shop.env |= {"IX_CODEX_MCP_TIMEOUT": "1", "GRAPH_MEMORY_IX_TIMEOUT": "1"}
    assert cause in shop.install("graph-memory", "--backend", "ix").stdout
    run = shop.run(SEARCH)
    assert "def add_tax" in run.outputs[0]
    assert ["has no code graph" in text for text in run.context] == ([] if answer else [True])
    assert cause in status(shop)["ix"]


@pytest.mark.real_codex
def test_a_rename_names_the_component_and_the_kotlin_that_it_breaks(codex):
    codex.commit(
        {
            "cart.ts": "export function useCart() {}\n",
            "Cart.vue": "<script setup>\nimport { useCart } from './cart'\n</script>\n"
            "<template>{{ useCart() }}</template>\n",
            "Price.java": "class Price {\n  static void total() {}\n}\n",
            "Main.kt": "fun main() {\n  Price.total()\n}\n",
        }
    )
    codex.install("graph-memory")
    codex.command("graph-memory", "index")
    run = codex.run(
        shell("sed -i.old s/useCart/useBasket/ cart.ts"),
        shell("sed -i.old s/total/sum/ Price.java"),
    )
    assert "Cart.vue:4 Cart" in "\n".join(run.context)
    assert "Main.kt:2 main" in "\n".join(run.context)
