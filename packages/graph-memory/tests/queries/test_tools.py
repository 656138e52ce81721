import asyncio
import os
import subprocess
import sys
import threading

import pytest
from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client

from codex_graph_memory._hookline.core.errors import HooklineError
from codex_graph_memory._hookline.core.mcp.tools import Call
from codex_graph_memory.catalog import QUERIES
from codex_graph_memory.tools import TOOLS

BY_NAME = {tool.name: tool for tool in TOOLS}


@pytest.fixture
def call(ask):
    def call(name, **arguments):
        tool = BY_NAME[name]
        return tool.run(Call(tool.checked(arguments), {}, threading.Event()))

    return call


def test_the_tools_offer_every_query_once():
    offered = [q for t in TOOLS for q in t.parameters.get("query", {}).get("enum", [t.name[6:]])]
    assert sorted(offered) == sorted(QUERIES)


def test_the_tools_give_the_command_lines_answers(committed_shop, call, ask):
    committed_shop.write({"new.py": "def added(): ..."})
    for tool, arguments, command in [
        ("find", {"query": "text", "target": "rate", "ignore_case": True}, "rate --ignore-case"),
        ("find", {"query": "inventory", "kind": "class", "limit": 2}, "--kind class --limit 2"),
        ("describe", {"query": "read", "target": "charge", "pick": 2}, "charge --pick 2"),
        ("relations", {"query": "depends", "target": "RATE", "limit": 1}, "RATE --cap 1"),
        (
            "relations",
            {"query": "trace", "target": "Card", "edges": "imports"},
            "Card --kind imports",
        ),
        ("impact", {"targets": ["add_tax"], "depth": 9}, "add_tax --depth 3"),
        ("impact", {"diff": "HEAD", "targets": []}, "--diff"),
        ("architecture", {"query": "rank", "by": "callers", "limit": 1}, "--by callers --top 1"),
        ("architecture", {"query": "subsystems", "target": "pay"}, "pay"),
        ("architecture", {"query": "subsystems", "scores": True}, "--list"),
    ]:
        printed = ask.text(arguments.get("query", "impact"), *command.split(), "--format", "llm")
        assert call(f"graph_{tool}", **arguments) + "\n" == printed


def test_blank_arguments_are_dropped_and_useless_ones_named(shop, call):
    answer = call("graph_relations", query="callers", target="add_tax", to="", pick=0, depth=2)
    assert answer.startswith("callers ignoredArguments=depth\ntarget name=add_tax")


def test_mistakes_are_explained(shop, call):
    assert "pick=2" in call("graph_relations", query="callers", target="charge")
    with pytest.raises(HooklineError, match="callers needs a target"):
        call("graph_relations", query="callers")
    with pytest.raises(HooklineError, match="kind must be one of file,"):
        call("graph_find", query="inventory", kind="thing")
    with pytest.raises(HooklineError, match="either targets or a diff"):
        call("graph_impact")


def test_a_budget_shrinks_every_list_and_marks_the_cuts(project, call):
    users = "".join(f"def known{n}(): A().go()\ndef maybe{n}(x): x.go()\n" for n in range(200))
    project.build({"a.py": f"class A:\n    def go(self): ...\n{users}"})
    answer = call("graph_relations", query="callers", target="go", limit=500, max_tokens=300)
    assert 800 < len(answer.encode()) <= 1200
    for word in ("caller", "possible"):
        assert f"more of={word} shown={answer.count(f'{chr(10)}{word} ')} total=200" in answer


def test_a_cut_read_says_where_to_go_on(project, call):
    project.build({"a.py": "".join(f"v{n} = 0\n" for n in range(1, 1001))})
    *_, last, more = call("graph_describe", query="read", target="a.py", max_tokens=200).split("\n")
    shown = int(last[1:].split()[0])
    assert more == f"more shown={shown} total=1000 read=a.py:{shown + 1}-1000"


def test_one_huge_line_is_cut_too(project, call):
    project.build({"a.py": "#" + "é" * 9000})
    answer = call("graph_describe", query="read", target="a.py", max_tokens=200)
    assert len(answer.encode()) <= 800
    assert answer.endswith('over the token budget."')


def test_only_this_repository_is_indexed_unasked(project, git, call, tmp_path, monkeypatch):
    subprocess.run(["git", "init", "-q", tmp_path / "other"], check=True)
    with pytest.raises(HooklineError, match="ask the user"):
        call("graph_architecture", query="stats", root=str(tmp_path / "other"))
    project.write({"a.py": "", "b.py": ""})
    monkeypatch.setenv("GRAPH_MEMORY_AUTO_INDEX_MAX_FILES", "1")
    with pytest.raises(HooklineError, match="graph-memory index"):
        call("graph_architecture", query="stats")


def test_a_real_client_gets_an_index_built_and_kept_fresh(project, git):
    project.write({"a.py": "def f(): ...\ndef g(): f()\n"})
    arguments = {"query": "callers", "target": "f"}
    server = StdioServerParameters(
        command=sys.executable,
        args=["-m", "codex_graph_memory", "serve"],
        cwd=project.root,
        env=dict(os.environ),
    )

    async def talk():
        async with stdio_client(server) as streams, ClientSession(*streams) as session:
            await session.initialize()
            tools = (await session.list_tools()).tools
            before = await session.call_tool("graph_relations", arguments)
            project.write({"a.py": "def f(): ...\ndef h(): f()\n"})
            return tools, before, await session.call_tool("graph_relations", arguments)

    tools, before, after = asyncio.run(talk())
    assert [tool.name for tool in tools] == list(BY_NAME)
    assert "caller name=g " in before.content[0].text
    assert "caller name=h " in after.content[0].text


def test_answering_loads_no_parser_and_no_command_line(shop):
    script = """if True:
        import sys, threading
        from codex_graph_memory.tools import TOOLS
        from codex_graph_memory._hookline.core.mcp.tools import Call
        TOOLS[0].run(Call(TOOLS[0].checked({"question": "pay"}), {}, threading.Event()))
        for tool in TOOLS[1:4] + TOOLS[5:]:
            for query in tool.parameters["query"]["enum"]:
                arguments = tool.checked({"query": query, "target": "pay"})
                tool.run(Call(arguments, {}, threading.Event()))
        print(*sys.modules)
    """
    shop.write({"new.py": ""})
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=shop.root, text=True)
    assert not {"tree_sitter", "click", "dataclasses"} & set(loaded.split())
