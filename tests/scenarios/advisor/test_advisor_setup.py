import json
import tomllib

import pytest

from rig import mcp, say


def old_marketplace(codex, plugin_name):
    root = codex.home / "old"
    entry = {"name": plugin_name, "source": {"source": "local", "path": "./plugins/it"}}
    documents = {
        ".agents/plugins/marketplace.json": {"name": "codex-advisor-local", "plugins": [entry]},
        "plugins/it/.codex-plugin/plugin.json": {"name": plugin_name, "version": "0.0.1"},
    }
    for name, document in documents.items():
        (root / name).parent.mkdir(parents=True)
        (root / name).write_text(json.dumps(document))
    codex.command("codex", "plugin", "marketplace", "add", str(root))
    codex.command("codex", "plugin", "add", f"{plugin_name}@codex-advisor-local")


def test_doctor_proves_the_path_and_the_policy_reaches_the_model(codex, configure):
    codex.approve_hooks()
    report = codex.command("codex-advisor", "doctor").stdout
    assert "its requests carry no tools" in report
    assert "Advisor checkpoint" in report
    assert codex.model.outside_requests == []

    codex.command("advisor-config", "auto", "on")
    assert 'advisor({ mode: "plan" })' in codex.run().text
    assert json.loads(codex.command("codex-advisor", "status", "--json").stdout)["policy"] == "on"


@pytest.mark.real_codex
def test_the_plugin_form_replaces_an_older_advisor_and_needs_codex_to_go(codex):
    old_marketplace(codex, "codex-advisor")
    codex.install("advisor", "--plugin")
    assert list(tomllib.loads(codex.config.read_text())["plugins"]) == [
        "advisor@codex-advisor-local"
    ]
    assert "Consulting the advisor" in codex.run(prompt="Use $advisor:advisor").text

    installed = codex.config.read_text()
    codex.env["CODEX_ADVISOR_CODEX_CLI"] = str(codex.home / "no-codex")
    refused = codex.command("codex-advisor", "uninstall", "--yes", check=False)
    assert (refused.returncode, codex.config.read_text()) == (1, installed)

    del codex.env["CODEX_ADVISOR_CODEX_CLI"]
    codex.uninstall("advisor")
    assert "advisor" not in codex.config.read_text()


@pytest.mark.real_codex
def test_an_unrelated_marketplace_of_the_same_name_is_left_alone(codex):
    old_marketplace(codex, "something-else")
    before = codex.config.read_text()
    refused = codex.command("codex-advisor", "install", "--plugin", check=False)
    assert "codex plugin marketplace remove codex-advisor-local" in refused.stderr
    assert codex.config.read_text() == before


@pytest.mark.real_codex
def test_the_plugin_form_gives_a_review_after_one_install_command(codex):
    codex.model.outsider = say("Verdict: plan\n1. Go on.")
    codex.command("advisor-config", "set", "gpt-5.5")
    codex.install("advisor", "--plugin")
    assert "1. Go on." in codex.run(mcp("advisor", "advisor"), bypass_trust=False).outputs[0]
