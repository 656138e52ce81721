"""Whatever the skills, the agents and the AGENTS.md block name must exist, and work."""

import re
import threading
import tomllib
from pathlib import Path

import pytest

from codex_graph_memory.__main__ import INTEGRATION
from codex_graph_memory._hookline.core.mcp.tools import Call
from codex_graph_memory.catalog import QUERIES
from codex_graph_memory.tools import TOOLS

ASSETS = Path(INTEGRATION.folder, "assets")
SKILLS = {path.parent.name: path.read_text() for path in ASSETS.glob("skills/*/SKILL.md")}
AGENTS = {path.stem: tomllib.loads(path.read_text()) for path in ASSETS.glob("agents/*.toml")}
GUIDANCE = (ASSETS / "guidance.md").read_text()
PLAYBOOKS = SKILLS | {name: agent["developer_instructions"] for name, agent in AGENTS.items()}
TEXTS = {**PLAYBOOKS, "guidance": GUIDANCE}
BY_NAME = {tool.name: tool for tool in TOOLS}

EXAMPLES = {"TARGET": "Cart.total", "OTHER": "add_tax", "TERM": "RATE", "SCOPE": "shop"}
EXAMPLES |= {"FILE": "shop/cart.py", "QUESTION": "taxes"}
SHELL_FLAGS = {("rank", "limit"): "--top", ("subsystems", "scores"): "--list"}
DOCS_FLAGS = {"--full", "--style", "--split", "--single-doc", "--out"}


def quoted(start):
    """Each piece of inline code that begins so, as words, with examples for its placeholders."""
    found = {code for text in TEXTS.values() for code in re.findall(f"`({start}[^`]*)`", text)}
    filled = (re.sub("[A-Z]{4,}", lambda m: EXAMPLES.get(m[0], m[0]), code) for code in found)
    return sorted(code.split() for code in filled)


def value_of(text):
    if text.startswith("["):
        return text[1:-1].split(",")
    return int(text) if text.isdecimal() else text == "true" or text


def as_command(arguments):
    """The shell's form of a tool call, by the rule that the skills give."""
    query = arguments.get("query", "explore" if "question" in arguments else "impact")
    words = [query]
    for key, value in arguments.items():
        if key in ("target", "targets", "question"):
            words += value if key == "targets" else [value]
        elif key != "query":
            words.append(SHELL_FLAGS.get((query, key), f"--{key}"))
            words += [] if value is True else [str(value)]
    return words


def test_all_are_shipped_under_their_names():
    skills = "understand investigate impact plan debug architecture docs help tutorial"
    agents = "explorer system-explorer bug-investigator safe-refactor-planner architecture-auditor"
    assert set(SKILLS) == {f"ix-{name}" for name in skills.split()}
    assert set(AGENTS) == {f"ix-{name}" for name in agents.split()}
    for name, text in SKILLS.items():
        assert re.match(rf"---\nname: {name}\ndescription: [^:#\n]+\n---\n", text)
    for name, agent in AGENTS.items():
        assert (agent["name"], bool(agent["description"])) == (name, True)


@pytest.mark.parametrize("name", sorted(PLAYBOOKS))
def test_each_has_a_rule_steps_a_stop_and_a_report(name):
    assert re.search(r"(?s)Key rule:.*\n## Steps\n.*\n## Stop\n.*\n## Report\n", PLAYBOOKS[name])


def test_every_tool_call_works_and_so_does_its_shell_form(committed_shop, ask):
    calls = [words for words in quoted("graph_") if len(words) > 1]
    assert len(calls) > 30
    for name, *pairs in calls:
        tool = BY_NAME[name]
        arguments = {key: value_of(text) for key, text in (pair.split("=") for pair in pairs)}
        answer = tool.run(Call(tool.checked(arguments), {}, threading.Event()))
        assert f"{answer}\n" == ask.text(*as_command(arguments), "--format", "llm"), pairs


def test_every_command_works(committed_shop, ask):
    commands = quoted("graph-memory ")
    assert len(commands) > 10
    for _, name, *arguments in commands:
        if name in INTEGRATION.commands:
            assert ask.text(name, *arguments)
        else:
            assert ask.process(name, *arguments, "--help").returncode == 0


@pytest.mark.parametrize("name", sorted(TEXTS))
def test_every_name_exists(name):
    text = TEXTS[name]
    assert set(re.findall(r"\bgraph_\w+", text)) <= set(BY_NAME)
    assert set(re.findall(r"\$(ix-[\w-]+)", text)) <= set(SKILLS)
    assert set(re.findall(r"`(ix-[\w-]+)", text)) <= set(AGENTS)
    flags = {option.flag for query in QUERIES.values() for option in query.options}
    assert set(re.findall(r"`(--[\w-]+)", text)) <= (
        flags | DOCS_FLAGS if "docs" in name else flags
    )
    parameters = {parameter for tool in TOOLS for parameter in tool.parameters}
    assert set(re.findall(r"`(\w+)=", text)) <= parameters


def test_the_guidance_is_short_and_leads_to_explore():
    assert len(GUIDANCE) < 400
    assert "`graph_explore`" in GUIDANCE
