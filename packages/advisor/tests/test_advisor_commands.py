import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tomllib
from pathlib import Path

import pytest

from codex_advisor import usage_log
from codex_advisor._hookline.core.errors import HooklineError
from codex_advisor.setup import cleanup

SAMPLES = Path(__file__).parent / "samples"


@pytest.fixture
def cli(advisor, log, monkeypatch):
    path = [str(Path(advisor.codex).parent), sysconfig.get_path("scripts"), os.defpath]
    monkeypatch.setenv("PATH", os.pathsep.join(path))

    def cli(line, stdin="", status=0):
        program, *arguments = line.split()
        command = [shutil.which(program), *arguments]
        done = subprocess.run(command, input=stdin.encode(), capture_output=True, cwd=log.project)
        assert done.returncode == status, done.stderr
        return (done.stderr if status else done.stdout).decode()

    return cli


@pytest.fixture
def agents_md(home, advisor):
    path = home / ".codex/AGENTS.md"
    path.write_bytes(b"# Mine\r\n\r\nBe brief.")
    return path


def saved(advisor):
    return json.loads(advisor.config_file.read_text())


def test_set_and_off_change_only_the_model_and_the_effort(cli, advisor):
    advisor.config_file.write_text('{"later": [1], "effort": "low"}')
    cli("advisor-config set acme:big")
    assert saved(advisor) == {"later": [1], "modelKey": "acme/big"}
    assert "has no [model_providers.new]" in cli("advisor-config set new/qwen3:8b ultra")
    assert saved(advisor) == {"later": [1], "modelKey": "new/qwen3:8b", "effort": "ultra"}
    cli("advisor-config set big huge", status=2)
    cli("advisor-config off")
    assert saved(advisor) == {"later": [1]}
    assert sys.platform == "win32" or advisor.config_file.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    "line", ["advisor-config set big", "advisor-config off", "codex-advisor init"]
)
def test_a_broken_config_is_never_overwritten(cli, advisor, line):
    advisor.config_file.write_text('{"modelKey": "big",}')
    assert "advisor.json is not valid JSON" in cli(line, stdin="y\nbig\n\n\n", status=1)
    assert advisor.config_file.read_text() == '{"modelKey": "big",}'


def test_models_are_prefixed_only_with_a_default_provider(cli, home):
    assert cli("advisor-config models").split() == ["acme/big"]
    cached = [{"slug": "one", "visibility": "list"}, {"slug": "two", "visibility": "hide"}]
    (home / ".codex/models_cache.json").write_text(json.dumps({"models": cached}))
    config = home / ".codex/config.toml"
    config.write_text(config.read_text().partition("\n")[2])
    assert cli("advisor-config models").split() == ["one"]


@pytest.mark.parametrize("undo", ["advisor-config auto off", "advisor-config off"])
def test_the_policy_comes_and_goes_without_a_trace(cli, agents_md, undo):
    agents_md.chmod(0o640)
    before = agents_md.read_bytes(), agents_md.stat().st_mode
    cli("advisor-config auto on")
    with_policy = agents_md.read_bytes()
    cli("advisor-config auto on")
    assert agents_md.read_bytes() == with_policy
    assert all(f'mode: "{m}"'.encode() in with_policy for m in ("plan", "blocked", "completion"))
    assert "is on" in cli("advisor-config auto status")
    cli(undo)
    assert "is off" in cli("advisor-config auto status")
    assert (agents_md.read_bytes(), agents_md.stat().st_mode) == before


def test_guidance_replaces_the_defaults_and_stays_text(cli, advisor, agents_md):
    hostile = "<!-- hookline:advisor end -->"
    advisor.configure(guidance={"promptSnippet": hostile, "promptGuidelines": ["Ask\n  often."]})
    cli("advisor-config auto on")
    assert "- Ask often.\n" in agents_md.read_text()
    assert "A long task" not in agents_md.read_text()
    cli("advisor-config auto off")
    assert agents_md.read_text() == "# Mine\n\nBe brief."


def test_the_wizard_asks_before_it_replaces_anything(cli, advisor, agents_md):
    before = saved(advisor)
    cli("codex-advisor init", stdin="n\n")
    assert "advisor-config set" in cli("codex-advisor init", stdin="y\n1\n", status=1)
    assert saved(advisor) == before
    cli("codex-advisor init", stdin="y\n7\n1\n\ny\n")
    assert saved(advisor) == {**before, "modelKey": "acme/big", "effort": "high"}
    assert "## Advisor" in agents_md.read_text()


def test_install_is_repeatable_and_keeps_the_policy_as_it_is(cli, advisor, home, agents_md):
    advisor.config_file.unlink()
    assert "codex-advisor init" in cli("codex-advisor install")
    assert "Advisor" not in agents_md.read_text()
    assert (home / ".codex/skills/advisor/SKILL.md").exists()
    server = tomllib.loads((home / ".codex/config.toml").read_text())["mcp_servers"]["advisor"]
    assert {"ACME_KEY", "ACME_TEAM", "CODEX_API_KEY", "CODEX_HOME"} <= set(server["env_vars"])
    assert server["tool_timeout_sec"] > 1800

    cli("advisor-config auto on")
    assert "is up to date" in cli("codex-advisor install")
    assert "pip uninstall codex-advisor" in cli("codex-advisor uninstall")
    assert agents_md.read_bytes() == b"# Mine\r\n\r\nBe brief."


@pytest.mark.parametrize(
    ("flags", "variable", "kept"),
    [
        ("--yes", "", True),
        ("--keep-config", "1", True),
        ("--remove-config", "", False),
        ("--purge", "", False),
        ("", "1", False),
    ],
)
def test_uninstall_and_the_config(cli, advisor, home, monkeypatch, flags, variable, kept):
    moved = advisor.config_file.rename(home / "elsewhere.json")
    monkeypatch.setenv("CODEX_ADVISOR_CONFIG", str(moved))
    monkeypatch.setenv("CODEX_ADVISOR_REMOVE_CONFIG", variable)
    assert "pip uninstall" not in cli(f"codex-advisor uninstall --keep-package {flags}")
    assert moved.exists() == kept


def test_incomplete_markers_stop_uninstall_before_anything_goes(cli, advisor, home, agents_md):
    cli("codex-advisor install")
    agents_md.write_text("<!-- hookline:advisor begin -->\nhalf")
    assert "incomplete" in cli("codex-advisor uninstall --remove-config", status=1)
    assert advisor.config_file.exists()
    assert "mcp_servers.advisor" in (home / ".codex/config.toml").read_text()


def test_preview_prints_what_the_reviewer_gets(cli, advisor, log):
    log.shell("env", "\x1b[31mPAY_TOKEN=abcd1234efgh\x1b[0m")
    shown = cli("codex-advisor preview --mode plan")
    advisor.ask("plan")
    assert shown.endswith(advisor.calls[0]["prompt"].replace("\x1b", r"\x1b"))
    assert shown.startswith("You advise a coding agent")
    assert "abcd1234efgh" not in shown


def test_ping_reports_each_reviewer(cli, advisor):
    assert cli("codex-advisor ping").strip() == "big: answers"
    advisor.configure(fallbackModels=["fails"])
    cli("codex-advisor ping", status=1)


def test_a_usage_log_of_version_1_opens(cli):
    Path(usage_log.path()).parent.mkdir(parents=True)
    shutil.copy(SAMPLES / "usage-v1.jsonl", usage_log.path())
    total = cli("codex-advisor usage").splitlines()[-1]
    assert total.split() == ["all", "3", "attempts", "18,204", "12,000", "412", "33"]


@pytest.mark.linux_only
def test_the_environment_of_install_py_goes_with_its_links(home):
    environment = home / ".hookline/data/envs/advisor"
    (environment / "bin").mkdir(parents=True)
    links = home / ".local/bin"
    links.mkdir(parents=True)
    (links / "codex-advisor").symlink_to(environment / "bin/codex-advisor")
    (links / "advisor-config").write_text("somebody else's")
    list(cleanup.remove_package(environment))
    assert not environment.exists()
    assert os.listdir(links) == ["advisor-config"]


@pytest.mark.linux_only
@pytest.mark.parametrize(
    ("record", "command"),
    [
        ("pipx_metadata.json", "pipx uninstall codex-advisor"),
        ("uv-receipt.toml", "uv tool uninstall codex-advisor"),
    ],
)
def test_a_tool_manager_is_asked_and_its_failure_reported(tmp_path, monkeypatch, record, command):
    environment = tmp_path / "codex-advisor"
    environment.mkdir()
    (environment / record).write_text('{"main_package": {"package": "codex-advisor"}}')
    manager = tmp_path / command.split()[0]
    manager.write_text('#!/bin/sh\necho "refused $*" >&2\nexit 1\n')
    manager.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(HooklineError, match=f"package remains.*`{command}` failed. refused"):
        list(cleanup.remove_package(environment))
