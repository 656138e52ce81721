"""`doctor` and `status` say that the guard runs exactly when real Codex runs it."""

import json
import re

import pytest

from rig import shell

pytestmark = pytest.mark.real_codex

HOOKS_OFF = "[features]\nhooks = false\n"
HOOKS_ON = "[features]\nhooks = true\n"
SERVER = "[mcp_servers.sample]\n"


@pytest.fixture
def sample(codex, make_sample):
    sample = make_sample("sample")
    sample.env = codex.env
    return sample


def install(codex, sample, *flags):
    sample.run("install", *flags)
    codex.approve_hooks()


def write(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)


def judged(codex, sample, *flags, guards):
    """Doctor's output, once Codex, `status` and doctor's exit code have all said the same."""
    run = codex.run(shell("forbidden fruit"), bypass_trust=False, args=flags)
    assert ("no fruit" in run.outputs[0]) == guards
    [listed] = json.loads(sample.run("status", "--json", *flags))["installs"]
    [guard] = [hook for hook in listed["hooks"] if hook["event"] == "PreToolUse"]
    assert guard["will_run"] == guards
    # No such fault is a mere next step.
    return sample.run("doctor", "--allow-pending", *flags, status=0 if guards else 1)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("requirements.toml", "allow_managed_hooks_only = true", "allow only managed hooks"),
        pytest.param("requirements.toml", HOOKS_OFF, "off by Codex's requirements"),
        pytest.param(
            "config.toml",
            "[features]\ncodex_hooks = false",
            "off in /etc/codex/config.toml; remove `codex_hooks = false`",
        ),
    ],
)
def test_the_system_switches_hooks_off(codex, etc_codex, sample, name, text, cause):
    install(codex, sample, "--hooks")
    write(etc_codex / name, text)
    assert cause in judged(codex, sample, guards=False)


def test_a_requirement_keeps_hooks_on_against_the_users_config(codex, etc_codex, sample):
    install(codex, sample, "--hooks")
    write(etc_codex / "requirements.toml", HOOKS_ON)
    codex.add_config(HOOKS_OFF)
    judged(codex, sample, guards=True)


def test_requirements_allow_another_command_and_the_fix_works(codex, etc_codex, sample):
    install(codex, sample, "--transport", "mcp")
    requirements = etc_codex / "requirements.toml"
    write(requirements, f'{SERVER}identity.command = "/bin/other"')
    shown = judged(codex, sample, guards=False)
    assert "/etc/codex/requirements.toml" in shown
    write(requirements, re.search(r"to add `(.*?)`", shown)[1])
    judged(codex, sample, guards=True)


def test_requirements_allow_only_other_servers(codex, etc_codex, sample):
    install(codex, sample, "--transport", "mcp")
    write(etc_codex / "requirements.toml", '[mcp_servers.other]\nidentity.command = "/bin/other"')
    shown = judged(codex, sample, guards=False)
    assert shown.count("do not allow the server") == 1
    assert "`sample install --home --transport command`" in shown


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ('enabled_tools = ["divide"]', '"hook" is not in the server\'s `enabled_tools` in {}'),
        ('command = "true"', "{} gives the server another command"),
    ],
)
def test_the_project_changes_the_server_of_the_home(codex, sample, setting, cause):
    install(codex, sample, "--transport", "mcp")
    write(config := codex.project / ".codex/config.toml", SERVER + setting)
    assert cause.format(config) in judged(codex, sample, guards=False)


def test_a_profile_switches_hooks_off_unless_the_project_has_them_on(codex, sample):
    install(codex, sample, "--hooks")
    write(profile := codex.codex_home / "bare.config.toml", HOOKS_OFF)
    write(codex.codex_home / "fast.config.toml", f'model = "gpt-5.5"\n{HOOKS_ON}')
    shown = sample.run("doctor")
    assert f"With `codex --profile bare`: hooks are switched off in {profile}" in shown
    assert "--profile fast" not in shown
    assert str(profile) in judged(codex, sample, "--profile", "bare", guards=False)
    write(codex.project / ".codex/config.toml", HOOKS_ON)
    judged(codex, sample, "--profile", "bare", guards=True)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"{SERVER}enabled = false", "server is disabled in {home}/bare.config.toml"),
        ('[hooks.state."{home}/hooks.json:pre_tool_use:0:0"]\nenabled = false', "switch it on"),
    ],
)
def test_a_profile_switches_off_the_server_or_one_hook(codex, sample, text, cause):
    install(codex, sample, "--transport", "mcp")
    write(codex.codex_home / "bare.config.toml", text.format(home=codex.codex_home))
    shown = judged(codex, sample, "--profile", "bare", guards=False)
    assert cause.format(home=codex.codex_home) in shown


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"matcher": "Bash"', '"matcher": "shell"', "leaves out Bash"),
        ('"type": "command"', '"type": "command", "async": true', "cannot deny"),
    ],
)
def test_an_approved_edit_leaves_the_guard_idle(codex, sample, old, new, cause):
    sample.run("install", "--hooks")
    sample.hooks_file.write_text(sample.hooks_file.read_text().replace(old, new))
    codex.approve_hooks()
    assert cause in judged(codex, sample, guards=False)
    install(codex, sample, "--force")
    sample.run("doctor")


def test_a_skill_that_is_switched_off_is_pointed_out(codex, sample):
    sample.run("install", "--skills")
    skill = codex.codex_home / "skills/sample-help/SKILL.md"
    codex.add_config(f"[[skills.config]]\npath = {json.dumps(str(skill))}\nenabled = false")
    assert "switched off in Codex: sample-help" in sample.run("doctor")
