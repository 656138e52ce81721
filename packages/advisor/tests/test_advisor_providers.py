"""A bare model id goes to the session's own provider, and in doubt nowhere."""

import tomllib

import pytest

from codex_advisor.config import Choice
from codex_advisor.reviewer import checks, provider
from codex_advisor.reviewer.client import Reviewer
from codex_advisor.reviewer.provider import UserCodex

ACME = 'model_provider = "acme"\n[model_providers.acme]\nbase_url = "http://127.0.0.1:1/{}"\n'


@pytest.fixture
def codex_home(advisor, home, tmp_path, monkeypatch):
    monkeypatch.setattr(provider, "SYSTEM_FOLDER", tmp_path)
    monkeypatch.setenv("OPENAI_API_KEY", "for another vendor")
    (home / ".codex/config.toml").write_text("")
    return home / ".codex"


@pytest.mark.parametrize("layer", ["profile", "config.toml", "managed_config.toml"])
def test_the_provider_is_found_in_any_layer(advisor, codex_home, tmp_path, layer):
    path = codex_home / "work.config.toml" if layer == "profile" else tmp_path / layer
    path.write_text(ACME.format("work"))
    advisor.ask()
    config = tomllib.loads(advisor.calls[0]["config"])
    assert config["model_provider"] == "acme"
    assert config["model_providers"]["acme"]["base_url"].endswith("/work")
    assert "OPENAI_API_KEY" not in advisor.calls[0]["env"]


@pytest.mark.parametrize("profiles", [[], ["work", "home"]])
def test_an_undefined_or_ambiguous_provider_gets_nothing(advisor, codex_home, profiles):
    for name in profiles:
        (codex_home / f"{name}.config.toml").write_text(ACME.format(name))
    assert "[unknown_provider]" in advisor.ask()
    assert advisor.calls == []


def test_codexs_command_line_settles_the_doubt(codex_home):
    for name in ("work", "home"):
        (codex_home / f"{name}.config.toml").write_text(ACME.format(name))
    found, _ = UserCodex("acme", ["codex", "--profile=home"]).resolve("big")
    assert found.table["base_url"].endswith("/home")
    found, _ = UserCodex("openai", ["codex", "-c", "openai_base_url=http://proxy"]).resolve("big")
    assert found.addresses == {"openai_base_url": "http://proxy"}


def test_the_systems_mcp_servers_are_off_for_the_reviewer(advisor, codex_home, tmp_path):
    (tmp_path / "config.toml").write_text(ACME.format("") + '[mcp_servers.mail]\ncommand = "m"\n')
    advisor.ask()
    assert tomllib.loads(advisor.calls[0]["config"])["mcp_servers"] == {"mail": {"enabled": False}}


def test_a_key_that_the_provider_quotes_is_masked_and_a_stand_in_is_not(advisor, monkeypatch):
    advisor.configure(modelKey="fails")
    assert "for key [redacted]." in advisor.ask()
    monkeypatch.setenv("ACME_KEY", "o")
    assert "Too Many Requests" in advisor.ask()


def test_a_check_of_the_server_does_not_show_a_key_that_has_a_line_break(advisor, monkeypatch):
    monkeypatch.setenv("ACME_KEY", "quince-marmot\r\n")
    (problem,) = checks.problems(Reviewer(Choice("big"), advisor.codex))
    assert "line break" in problem and "marmot" not in problem
