"""When the backend is on, its secret, and the install options."""

import json
import tomllib
from pathlib import Path

import pytest

from rig.backends import Agentmemory


@pytest.fixture
def folder(home):
    """The folder of a server on this machine."""
    (home / ".agentmemory").mkdir()
    return home / ".agentmemory"


@pytest.fixture(autouse=True)
def no_codex(bridge, monkeypatch):
    """Asking Codex for its version would take longer than all the rest."""
    monkeypatch.setenv("PATH", "")


def test_nothing_is_queued_until_a_backend_is_set_up(bridge):
    bridge.session().exchange("Use pnpm in this repository.")
    assert bridge.status()["backend"] == "none (local only)"
    assert (bridge.status()["backlog"], bridge.jobs) == (0, [])


def test_the_servers_folder_counts_only_once_install_has_chosen_it(bridge, home):
    bridge.run("install")
    with Agentmemory() as server:
        (home / ".agentmemory").mkdir()
        (home / ".agentmemory/.env").write_text(f"III_REST_PORT={server.url.rpartition(':')[2]}")
        bridge.session().exchange("Said before anything was chosen.")
        assert "No backend" in bridge.run("sync") and "not in use" in bridge.run("status")
        assert "Found ~/.agentmemory/" in bridge.run("install")
        bridge.session().exchange("Said afterwards.")
        bridge.sync()
        assert "afterwards" in server.traffic and "before" not in server.traffic
    bridge.run("settings", "useBackend", "false")
    bridge.run("install")
    assert bridge.status()["backend"] == "none (local only)"


def test_the_setting_chooses_the_local_server_too(bridge, folder):
    bridge.run("settings", "useBackend", "true")
    assert bridge.status()["backend"] == "http://localhost:3111"


@pytest.mark.parametrize(
    "name, text",
    [
        ("secret", "s3cr3t\n"),
        (".env", "AGENTMEMORY_SECRET=s3cr3t # mine\n"),
        (".env", '\ufeffexport AGENTMEMORY_SECRET = "s3cr3t"\r\n# AGENTMEMORY_SECRET=old\r\n'),
    ],
)
def test_a_local_servers_secret_is_read_from_its_files(bridge, folder, name, text):
    (folder / name).write_bytes(text.encode())
    with Agentmemory("0.9.31", secret="s3cr3t") as server:
        bridge.set(AGENTMEMORY_URL=server.url)
        bridge.session().exchange("Use pnpm in this repository.")
        bridge.sync()
        assert len(server.texts()) == 2


def test_those_files_are_not_read_for_another_machine(bridge, folder):
    (folder / "secret").write_text("s3cr3t")
    (folder / ".env").write_text("III_REST_PORT=3211\n")
    settings, server = bridge.module("settings").SETTINGS.load(), bridge.module("server")
    assert server.address(settings) == "http://localhost:3211"
    assert server.secret(settings, "http://[::1]:3211") == "s3cr3t"
    assert server.secret(settings, "https://localhost.example.invalid") == ""


def test_a_broken_settings_file_does_not_turn_the_backend_back_on(bridge, stub):
    bridge.run("settings", "useBackend", "false")
    path = Path(bridge.module("settings").SETTINGS.path)
    path.write_text(path.read_text() + "}")
    bridge.session().exchange("Use pnpm in this repository.")
    assert "is not valid JSON" in bridge.run("sync") and stub.requests == []


def test_install_url_is_kept_and_earlier_work_waits_for_sync_all(bridge):
    bridge.session().exchange("Said before there was a server.")
    with Agentmemory() as server:
        assert "sync --all` sends this project's 2" in bridge.run(
            "install", "--url", f"{server.url}/agentmemory/"
        )
        bridge.run("install")
        assert "2 other records" in bridge.sync()
        assert server.texts() == []
        bridge.sync("--all")
        bridge.sync("--all")
        assert len(server.received("observe")) == 2


@pytest.mark.parametrize(
    "url", ["memory:3111", "ftp://memory", "http://", "http://a:b", "http://a b"]
)
def test_install_refuses_what_is_no_address(bridge, home, url):
    assert "write it as http://host:port" in bridge.run("install", "--url", url)
    assert not (home / ".codex").exists()


def test_upstream_mcp_takes_our_servers_place_with_a_warning(bridge, home, stub):
    def server():
        config = tomllib.loads((home / ".codex/config.toml").read_text())
        (table,) = config["mcp_servers"].values()
        return table

    assert "bypasses redaction" in bridge.run("install", "--upstream-mcp", "--url", stub.url)
    bridge.run("install")
    assert (server()["command"], server()["args"]) == ("npx", ["-y", "@agentmemory/mcp"])
    assert server()["env"] == {"AGENTMEMORY_TOOLS": "all", "AGENTMEMORY_URL": stub.url}
    assert "mcp_tool" not in (home / ".codex/hooks.json").read_text()

    bridge.run("install", "--no-upstream-mcp")
    assert server()["args"][-1] == "serve" and "env" not in server()


def test_status_points_out_the_original_hook(bridge, home):
    command = {"type": "command", "command": "node ~/.codex/hooks/agentmemory-codex-hook.mjs"}
    (home / ".codex").mkdir()
    (home / ".codex/hooks.json").write_text(json.dumps({"hooks": {"Stop": [{"hooks": [command]}]}}))
    bridge.run("install")
    assert "hook of the original system" in bridge.run("status")


def test_agents_that_agentmemory_starts_are_not_recorded(bridge, stub):
    bridge.set(AGENTMEMORY_SDK_CHILD=1)
    bridge.session().exchange("Summarise this session.")
    assert bridge.status()["records"] == 0
