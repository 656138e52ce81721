"""Every labelled case, and every example that a rule or a spec's table gives."""

import importlib

import pytest

import gate_corpus
from codex_safety_gate.analysis import registry
from codex_safety_gate.analysis.specs import SPECS
from codex_safety_gate.rules.catalog import RULES


@pytest.mark.parametrize("name", [path.stem for path in sorted(gate_corpus.FOLDER.glob("*.jsonl"))])
def test_labelled_cases(gate, name):
    """The published figure for each of these files is no miss and no false alarm."""
    cases = gate_corpus.cases(name, gate.home)
    verdicts = [(case, gate.rule(case["command"])) for case in cases]
    wrong = [(c["command"], rule) for c, rule in verdicts if bool(rule) != (c["expect"] == "deny")]
    assert len(cases) > 100
    assert wrong == []


def test_examples_of_each_tool(gate):
    assert all(spec.allowed and (spec.denied or not spec.dangers) for spec in SPECS)
    assert [text for spec in SPECS for text in spec.denied if not gate.rule(text)] == []
    assert [text for spec in SPECS for text in spec.allowed if gate.rule(text)] == []


def test_each_program_is_described_once():
    names = [name for spec in SPECS for name in spec.names]
    assert len(names) == len(set(names))
    assert {rule for spec in SPECS for rule in spec.dangers} <= set(RULES)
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
            assert f"allow {name} --here" in reason
            assert not notice  # Codex shows the reason to the user already.
