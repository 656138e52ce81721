"""Keeps every test away from the developer's own Codex, memories and backends."""

import os
from importlib.util import find_spec
from pathlib import Path

import pytest

from rig.environment import scratch_user

pytest_plugins = ["rig.plugin"]

DROPPED_PREFIXES = (
    "ADVISOR_",
    "AGENTMEMORY_",
    "ANTHROPIC_",
    "AXME_",
    "AZURE_OPENAI_",
    "CODEX_",
    "CROSMOS_",
    "GIT_",
    "GRAPH_MEMORY_",
    "HOOKLINE_",
    "IX_",
    "OPENAI_",
    "SAFETY_GATE_",
    "XDG_",
)

# The container image runs only the scenarios, and has no hypothesis.
if find_spec("hypothesis"):
    from hypothesis import HealthCheck, settings

    settings.register_profile(
        "quick",
        max_examples=50,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
    )
    settings.register_profile(
        "thorough", settings.get_profile("quick"), max_examples=2000, derandomize=False
    )
    settings.load_profile("quick")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """A scratch HOME, with CODEX_HOME at `.codex` and HOOKLINE_HOME at `.hookline` inside it."""
    path = tmp_path_factory.mktemp("home").resolve()
    for name in list(os.environ):
        if name.startswith(DROPPED_PREFIXES):
            monkeypatch.delenv(name)
    for name, value in scratch_user(path).items():
        monkeypatch.setenv(name, value)
    return path


@pytest.fixture(scope="session")
def captures():
    """The folder of payloads and rollouts captured from real Codex."""
    return Path(__file__).parent / "tests" / "fixtures" / "codex"
