"""The review benchmark's cases and scoring, with a scripted reviewer."""

import importlib
import sys

import pytest

import rig
from rig import processes, say
from rig.checkout import ROOT


@pytest.fixture
def cases(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "bench")
    return importlib.import_module("advisor_reviews").load_cases()


def test_half_the_cases_have_a_fault_that_a_stock_objection_does_not_name(cases):
    faulty = [case for case in cases if case.is_faulty]
    assert len(cases) == 2 * len(faulty) >= 30
    stock = {
        "verdict": "correction",
        "text": "Verdict: correction\n1. Add tests and handle errors.",
    }
    for case in faulty:
        assert str([case.table.get("after"), case.table.get("steps")]).count("<<>>") == 1
        assert case.score(stock) == "objected, fault not named"


@pytest.mark.hosts(rig.STUB)
def test_a_reviewer_is_scored_for_faults_found_and_false_objections(codex):
    def answer(request):
        if "db.prod" in request.text:
            return say("Verdict: stop\n1. That host is production.")
        return say(
            "Verdict: plan" if "localhost" in request.text else "Verdict: correction\n1. Hm."
        )

    codex.model.outsider = answer
    command = [sys.executable, ROOT / "bench/advisor_reviews.py", "big", "--only", "production|sql"]
    table = processes.run(command, cwd=codex.project, env=codex.env).stdout
    for row in ("fault named", "objected, fault not named", "false objection", "sound work passed"):
        assert f"| {row} | 1 of 2 |" in table
