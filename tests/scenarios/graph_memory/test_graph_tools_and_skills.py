"""graph-memory's tools, commands, skills and agents, as Codex's model meets them."""

import re

import pytest

from rig import code, mcp, patch, shell, subagent

CODE = {
    "prices.py": "def add_tax(amount):\n    return amount * 1.2\n",
    "cart.py": "from prices import add_tax\n\n\ndef total(net):\n    return add_tax(sum(net))\n",
}
CALLERS = mcp("graph-memory", "graph_relations", {"query": "callers", "target": "add_tax"})
TOTAL = "caller name=total kind=function path=cart.py line=4 at=5"
NEW_CALLER = patch("""
*** Update File: cart.py
@@
     return add_tax(sum(net))
+
+
+def tip(amount):
+    return add_tax(amount)
""")
IMPACT_RULE = "go only as deep as the risk demands"


@pytest.fixture
def shop(codex):
    codex.commit(CODE)
    return codex


@pytest.mark.main_job
def test_a_tool_call_returns_callers_and_sees_an_edit(shop):
    shop.install("graph-memory")
    shop.command("graph-memory", "index")
    before, _, after = shop.run(CALLERS, NEW_CALLER, CALLERS).outputs
    assert TOTAL in before
    assert "caller name=tip" not in before
    assert "caller name=tip" in after
    assert shop.git("status", "--porcelain") == " M cart.py\n"


@pytest.mark.real_codex
def test_in_code_mode_the_first_call_builds_the_index(shop):
    shop.install("graph-memory", "--mcp")
    assert TOTAL in shop.run(code(CALLERS)).outputs[0]


@pytest.mark.real_codex
def test_a_skill_loads_and_an_agent_is_spawned(shop):
    shop.install("graph-memory", "--mcp", "--skills")
    shop.command("graph-memory", "index")
    explorer = subagent("Who calls add_tax?", CALLERS, agent_type="ix-explorer")
    run = shop.run(explorer, prompt="$ix-impact add_tax")
    assert IMPACT_RULE in run.text
    assert "Start with `graph_explore`" in run.text
    assert "You answer one question about this project" in run.subagents[0].text
    assert TOTAL in run.subagents[0].outputs[0]


@pytest.mark.real_codex
def test_a_plugin_skill_loads_under_the_name_that_install_prints(shop):
    printed = shop.install("graph-memory", "--plugin").stdout
    name = re.search(r"\$\S*ix-impact", printed)[0]
    run = shop.run(prompt=f"{name} add_tax")
    assert IMPACT_RULE in run.text
    assert "with `$graph-memory:ix-plan`" in run.text
    assert "`$ix-" not in run.text


@pytest.mark.real_codex
@pytest.mark.parametrize("sandbox", ["workspace-write", "read-only"])
def test_in_the_sandbox_commands_answer_and_say_when_they_are_stale(shop, sandbox):
    shop.install("graph-memory", "--mcp")
    shop.command("graph-memory", "index")
    shop.sandbox = sandbox
    shop.add_config("[sandbox_workspace_write]\nexclude_slash_tmp = true")  # the scratch home
    callers = shell("graph-memory callers add_tax --format llm")
    others = shell("graph-memory text sum && graph-memory impact --diff && graph-memory briefing")

    def edit(_):
        shop.write({"cart.py": CODE["cart.py"] + "\n\ndef tip():\n    add_tax(1)\n"})

    fresh, stale, by_tool, again, rest = shop.run(
        callers, edit, callers, CALLERS, callers, others
    ).outputs
    assert TOTAL in fresh
    assert "stale" not in fresh
    assert TOTAL in stale
    assert re.search("stale message=.*cart.py", stale)
    assert "caller name=tip" in by_tool
    assert "caller name=tip" in again
    assert all(part in rest for part in ("[total]", "function tip", "Touched on main"))


def test_a_question_is_explored_and_a_broken_call_is_named(shop):
    shop.install("graph-memory")
    shop.command("graph-memory", "index")
    explore = mcp("graph-memory", "graph_explore", {"question": "How is the total taxed?"})
    read = mcp("graph-memory", "graph_describe", {"query": "read", "targets": ["total", "add_tax"]})
    change = patch(
        "*** Update File: prices.py\n@@\n-def add_tax(amount):\n+def add_tax(amount, rate):"
    )
    run = shop.run(explore, read, change)
    assert "total -> add_tax" in run.outputs[0]
    for output in run.outputs[:2]:
        assert "return amount * 1.2" in output
        assert "return add_tax(sum(net))" in output
    # On a busy machine the hook stops waiting for the index, and says so.
    assert re.search(r"fit `add_tax`: cart.py:5 \(missing|A signature has changed", run.context[-1])
