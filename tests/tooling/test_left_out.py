"""Which tests run. One that a machine cannot run is listed, and under --require-all it fails."""

import os
import re
import sys

import pytest

from rig.checkout import ROOT
from rig.hosts import HOSTS, NEWEST
from rig.processes import run

TESTS = """
import pytest

def test_plain(): pass

@pytest.mark.needs("no-such-program")
def test_needy(): pass

def test_skipping(): pytest.skip("not today")

@pytest.mark.windows_only
def test_windows(): pytest.skip("not here")
"""


def run_pytest(folder, *flags):
    (folder / "test_sample.py").write_text(TESTS)
    argv = [sys.executable, "-m", "pytest", "-q", "-p", "rig.plugin", *flags]
    return run(argv, cwd=folder, env=os.environ | {"PYTHONPATH": str(ROOT / "tests")}, check=False)


@pytest.mark.parametrize("workers", ["-n0", "-n2"])
def test_it_is_left_out_and_listed(tmp_path, workers):
    done = run_pytest(tmp_path, workers)
    assert done.returncode == 0
    assert "for want of no-such-program: 1 in test_sample.py" in done.stdout
    assert "1 passed, 2 skipped" in done.stdout


def test_require_all_fails_it_and_every_skip_but_a_windows_test(tmp_path):
    done = run_pytest(tmp_path, "--require-all")
    assert "this test needs no-such-program" in done.stdout
    assert "FAILED test_sample.py::test_skipping" in done.stdout
    assert "1 failed, 1 passed, 1 skipped, 1 error" in done.stdout


SCENARIOS = """
import pytest

def test_any(codex_host): pass

@pytest.mark.hosts("stub")
@pytest.mark.parametrize("backend", ["stub", "real"])
def test_stubbed(codex_host, backend): pass

@pytest.mark.main_job
def test_main(codex_host): pass

@pytest.mark.slow
def test_soak(): pass
"""


@pytest.mark.needs("npm")
def test_only_a_full_run_has_every_host_and_the_slow_tests(tmp_path):
    (tmp_path / "test_scenarios.py").write_text(SCENARIOS)

    def collected(*flags):
        listing = run_pytest(tmp_path, "--collect-only", *flags).stdout
        return re.findall(r"test_scenarios.py::test_(.*)", listing)

    others = ["stubbed[stub-stub]", "stubbed[stub-real]", *(f"main[{host}]" for host in HOSTS)]
    assert collected() == [f"any[{NEWEST}]", *others]
    assert collected("--full") == [*(f"any[{host}]" for host in HOSTS), *others, "soak"]
    assert collected("--require-all") == collected("--full")
