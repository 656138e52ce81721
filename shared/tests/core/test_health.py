"""`status` and `doctor` with several installs, and after the machine has changed under them."""

import json
import re
import shutil

import pytest

import rig
from hookline.core.install import programs

pytestmark = pytest.mark.hosts(rig.STUB)


@pytest.fixture
def sample(codex, make_sample):
    sample = make_sample("sample")
    sample.env = codex.env
    return sample


def reasons(sample):
    return [hook["reason"] for install in sample.status()["installs"] for hook in install["hooks"]]


def test_deleted_project_fails_no_other_and_its_fix_can_be_run(codex, sample):
    (gone := sample.home / "old project").mkdir()
    sample.run("install")
    codex.approve_hooks()
    sample.run("install", "--repo", gone)
    shutil.rmtree(gone)
    assert "old project" not in sample.run("doctor")
    assert f"sample uninstall --repo '{gone}'" in reasons(sample)[-1]
    sample.run("uninstall", "--repo", gone)
    assert not any(reasons(sample))


def test_doctor_fails_where_a_session_would_load_no_install(codex, sample):
    (inner := sample.project / "service").mkdir()
    sample.run("install", "--repo", inner)
    assert "loads no install" in sample.run("doctor", status=1)
    assert "loads no install" not in sample.run("doctor", "--allow-pending", cwd=inner)


def test_doctor_tries_the_hooks_when_a_narrower_install_has_none(codex, sample):
    sample.run("install", "--hooks")
    assert "loads it twice" in sample.run("install", "--repo", ".", "--skills")
    assert "Denied: no fruit" in sample.run("doctor", "--allow-pending")


def test_launcher_whose_environment_is_gone_will_not_run(codex, sample):
    sample.run("install")
    codex.approve_hooks()
    script = sample.script.read_text()
    sample.script.write_text(script.replace("/site", "/new-site"))
    sample.package.parent.rename(sample.package.parent.with_name("new-site"))
    assert all("which is gone" in reason for reason in reasons(sample))
    sample.run("install")
    assert not any(reasons(sample))


def test_project_install_heeds_the_homes_config(codex, sample):
    sample.run("install", "--repo", ".")
    (sample.project / "TEAM.md").write_text("Our rules.")
    sample.config_file.write_text(
        'project_doc_fallback_filenames = ["TEAM.md"]\n[features]\nhooks = false\n'
    )
    status = json.dumps(sample.status())
    assert "hooks are switched off" in status
    assert "TEAM.md, which lacks sample's block" in status


def test_launcher_whose_package_is_broken_will_not_run(codex, sample):
    sample.run("install")
    codex.approve_hooks()
    shutil.copytree(sample.package.parent, sample.package.parent.with_name("new-site"))
    sample.script.write_text(sample.script.read_text().replace("/site", "/new-site"))
    (sample.package / "__main__.py").write_text("import gone")
    assert all("cannot start" in reason for reason in reasons(sample))


def test_the_rig_runs_the_oldest_supported_codex():
    assert programs.dotted(programs.OLDEST) == rig.OLDEST


def report_version(codex, version):
    """Have the stub call itself another version."""
    script = codex.executable.read_text()
    answer = f'[ "$1" = --version ] && exec echo codex-cli {version}\nexec '
    codex.executable.write_text(script.replace("exec ", answer, 1))


@pytest.mark.parametrize("part", ["--hooks", "--mcp"])
def test_doctor_fails_on_a_codex_that_is_too_old(codex, sample, part):
    sample.run("install", part)
    codex.approve_hooks()
    report_version(codex, "0.162.1")
    assert sample.run("doctor", "--allow-pending", status=1).count("0.162.1 is too old") == 1
    assert "0.162.1 is too old" in sample.run("status")


@pytest.mark.parametrize(
    ("version", "limits"),
    [("0.167.0", ["--strict", "mcp_tool"]), ("0.169.0", ["--strict"]), ("0.173.0", [])],
)
def test_a_limit_is_named_only_for_a_codex_that_has_it(codex, sample, version, limits):
    sample.run("install", "--strict", "--transport", "mcp")
    report_version(codex, version)
    assert re.findall("--strict|mcp_tool", " ".join(sample.status()["limits"])) == limits


@pytest.mark.parametrize("part", ["--hooks", "--mcp"])
def test_doctor_fails_when_codex_cannot_be_asked(codex, sample, part):
    sample.run("install", part)
    codex.approve_hooks()
    codex.executable.write_text("#!/bin/sh\necho no app server >&2\nexit 1\n")
    assert "no app server" in sample.run("doctor", "--allow-pending", status=1)


def test_a_server_in_an_untrusted_project_does_not_pass(codex, sample):
    sample.run("install", "--repo", ".", "--mcp")
    codex.config.write_text("")
    assert "Trust the project" in sample.run("doctor", status=1)


def test_hidden_tools_are_a_note_until_none_is_left(sample):
    sample.run("install", "--mcp")
    config = sample.config_file.read_text()
    sample.config_file.write_text(f'{config}disabled_tools = ["hang"]\n')
    assert "hides these MCP tools: hang" in sample.run("doctor")
    sample.config_file.write_text(f"{config}enabled_tools = []\n")
    assert "The MCP tools are off" in sample.run("doctor", status=1)


def test_a_misspelt_profile_is_refused(codex, sample):
    (codex.codex_home / "work.config.toml").touch()
    assert "Your Codex profiles: work" in sample.run("doctor", "--profile", "wrok", status=1)


@pytest.mark.parametrize("replaced", ["AGENTS.md", "AGENTS.override.md"])
def test_lost_instructions_skills_and_agents_are_named_and_the_fix_works(codex, sample, replaced):
    sample.run("install", "--skills")
    (codex.codex_home / replaced).write_text("Written by another tool.\n")
    shutil.rmtree(codex.codex_home / "skills")
    (codex.codex_home / "agents/sample-agent.toml").unlink()
    shown = sample.run("doctor", status=1)
    assert f"{replaced}, which lacks sample's block of instructions" in shown
    assert "lost agents/sample-agent.toml, skills/sample-help" in shown
    problems = sample.status()["problems"]
    assert len(problems) == 2
    assert all(problem in shown for problem in problems)
    [fix] = set(re.findall("run `sample (.*)`", shown))
    sample.run(*fix.split())
    assert sample.run("doctor", "--quiet") == ""


def test_a_block_beyond_what_codex_reads_is_named(codex, sample):
    (codex.project / "AGENTS.md").write_text("A rule.\n" * 5000)
    sample.run("install", "--repo", ".", "--skills")
    assert sample.run("doctor", status=1).count("only the first 32,768 bytes") == 1


def test_quiet_keeps_what_install_does_not_say(sample):
    sample.run("install")
    assert sample.run("doctor", "--allow-pending", "--quiet") == ""
    sample.run("pause")
    assert sample.run("doctor", "--allow-pending", "--quiet").startswith("next  It is paused")
