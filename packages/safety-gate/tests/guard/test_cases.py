"""Every labelled case, and every example that a rule or a tool's table gives."""

import importlib

import pytest

import gate_corpus
from codex_safety_gate.analysis import registry
from codex_safety_gate.analysis.tools import TOOLS
from codex_safety_gate.policy.catalog import RULES


@pytest.mark.parametrize("name", [path.stem for path in sorted(gate_corpus.FOLDER.glob("*.jsonl"))])
def test_labelled_cases(gate, name):
    cases = gate_corpus.cases(name, gate.home)
    verdicts = [(case, gate.rule(case["command"])) for case in cases]
    wrong = [(c["command"], rule) for c, rule in verdicts if bool(rule) != (c["expect"] == "deny")]
    assert len(cases) > 100
    assert wrong == []


def test_examples_of_each_tool(gate):
    assert all(tool.allowed and (tool.denied or not tool.dangers) for tool in TOOLS)
    assert [text for tool in TOOLS for text in tool.denied if not gate.rule(text)] == []
    assert [text for tool in TOOLS for text in tool.allowed if gate.rule(text)] == []


def test_each_program_is_described_once():
    names = [name for tool in TOOLS for name in tool.names]
    assert len(names) == len(set(names))
    assert {rule for tool in TOOLS for rule in tool.dangers} <= set(RULES)
    for module, listed in registry.MODULES.items():
        handlers = importlib.import_module(f"codex_safety_gate.analysis.{module}").HANDLERS
        assert set(handlers) == set(listed.split())


def test_each_denial_names_its_rule_and_a_way_that_is_allowed(gate):
    for name, rule in RULES.items():
        assert gate.hook(rule.safe.replace("PATH", "src/new_feature.py")) == (None, ""), name
        if rule.example:
            reason, notice = gate.hook(rule.example)
            assert f"(rule {name})" in reason
            assert rule.safe in reason
            assert f"safety-gate allow {name} --here" in notice
