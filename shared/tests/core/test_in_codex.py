"""The core against Codex itself: trust, both transports, plugins and portable installs."""

import json
import shutil
import tomllib

import pytest

import rig
from rig import code, mcp, shell, subagent


@pytest.fixture
def sample(codex, make_sample):
    sample = make_sample("sample")
    sample.env = codex.env
    return sample


def users_group(name):
    return {"hooks": [{"type": "command", "command": f"true {name}"}]}


def verdicts(sample):
    hooks = sample.status()["installs"][0]["hooks"]
    return {hook["event"]: hook["will_run"] or hook["reason"] for hook in hooks}


def trust(codex):
    hooks = codex.list_hooks()["hooks"]
    return {
        hook.get("command"): hook["trustStatus"] for hook in hooks if ":pre_tool" in hook["key"]
    }


def test_status_and_doctor_follow_codex_on_approval(codex, sample):
    sample.run("install")
    assert codex.list_hooks()["warnings"] == []
    assert all("/hooks" in reason for reason in verdicts(sample).values())
    assert "will not run" in sample.run("doctor", status=1)
    assert sample.run("doctor", "--allow-pending").strip().endswith("Denied: no fruit")
    assert "approve the new hooks" in sample.run("install").splitlines()[-1]
    codex.approve_hooks()
    sample.env["SAMPLE_VERSION"] = "2.0"
    assert "Next" not in sample.run("install")
    assert "Codex will run" in sample.run("doctor")
    sample.run("install", "--strict", "--transport", "mcp")
    now = verdicts(sample)
    assert now["SessionStart"] is True
    assert "changed since its approval" in now["PreToolUse"]


def test_removal_keeps_the_users_and_other_integrations_hooks_approved(codex, sample, make_sample):
    other = make_sample("other")
    other.env = codex.env
    codex.write_hooks({"PreToolUse": [users_group("before")]})
    sample.run("install")
    other.run("install")
    hooks = sample.hooks()
    hooks["PreToolUse"][1]["hooks"] += users_group("in")["hooks"] + users_group("ours")["hooks"]
    hooks["PreToolUse"].append(users_group("after"))
    codex.write_hooks(hooks)
    codex.approve_hooks()
    assert "approve" not in sample.run("uninstall")
    assert list(trust(codex).values()) == ["trusted"] * 5
    assert codex.list_hooks()["warnings"] == []
    assert "approve" not in other.run("uninstall")
    assert trust(codex) == {f"true {name}": "trusted" for name in ("before", "in", "ours", "after")}
    approvals = tomllib.loads(codex.config.read_text())["hooks"]["state"]
    assert approvals.keys() == {hook["key"] for hook in codex.list_hooks()["hooks"]}


@pytest.mark.parametrize("transport", ["auto", "command", "mcp"])
def test_both_transports_see_the_sessions_project_and_settings(codex, sample, transport):
    codex.git("init", "-q", str(elsewhere := codex.home / "elsewhere"))
    codex.write({"src/a": ""})
    codex.env["SAMPLE_GREETING"] = "from the environment"
    sample.run("install", "--transport", transport)
    served = transport == "mcp" or (transport == "auto" and codex.host != rig.OLDEST)
    kinds = [
        sample.hooks()[event][0]["hooks"][0]["type"] for event in ("PreToolUse", "PostToolUse")
    ]
    assert [kind == "mcp_tool" for kind in kinds] == [transport == "mcp", served]
    run = codex.run(
        code(mcp("sample", "divide", {"a": 84, "b": 2})),
        code(shell("forbidden fruit"), shell("echo where", workdir=str(elsewhere))),
        subagent("look", code(mcp("sample", "divide", {"a": 1})), code(shell("echo where"))),
        cwd=codex.project / "src",
    )
    assert "42" in run.outputs[0]
    assert "no fruit" in run.outputs[1]
    assert run.context == ["from the environment", f"project={codex.project} subagent=False"]
    assert run.subagents[0].context[-1] == f"project={codex.project} subagent=True"


def test_second_registration_speaks_once_and_is_pointed_out(codex, sample):
    sample.run("install")
    sample.run("install", "--repo", ".")
    codex.add_config('[mcp_servers.legacy]\ncommand = "old-sample"\nargs = []')
    found = "\n".join(sample.status()["duplicates"])
    assert "registered twice" in found
    assert "mcp_servers.legacy" in found
    assert "loads no skill" in found
    run = codex.run(shell("echo where"), rig.compaction(), prompt="echo hi")
    assert run.context[:2] == ["hello", "hi"]
    assert run.context.count("hello") == 2
    assert sum("project=" in text for text in run.context) == 1


@pytest.mark.hosts(rig.STUB)
@pytest.mark.parametrize(
    ("spoil", "event", "cause"),
    [
        (lambda s: (s.data / "bin/sample").unlink(), "SessionStart", "is missing or cannot run"),
        (lambda s: s.hooks_file.unlink(), "SessionStart", "missing from"),
        (lambda s: s.hooks_file.write_text("{"), "SessionStart", "Cannot use"),
        (lambda s: append(s.config_file, "enabled = false"), "PostToolUse", "server is disabled"),
        (
            lambda s: append(s.config_file, "[features]\nhooks = false"),
            "PreToolUse",
            "switched off",
        ),
    ],
)
def test_status_and_doctor_name_what_keeps_a_hook_from_running(codex, sample, spoil, event, cause):
    codex.approve_hooks()
    sample.run("install")
    spoil(sample)
    assert cause in verdicts(sample)[event]
    assert cause in sample.run("doctor", "--allow-pending", status=1)


def append(path, line):
    path.write_text(f"{path.read_text()}{line}\n")


@pytest.mark.real_codex
def test_plugin_loads_under_the_printed_name_and_leaves_nothing(codex, sample, snapshot):
    codex.plugins = True
    before = codex.config.read_bytes()
    assert "Skills: $sample:sample-help" in sample.run("install", "--plugin", "--hooks")
    codex.approve_hooks()
    assert "$sample:sample-help" in sample.agents_file.read_text()
    assert "ran" not in sample.run("install").split()
    assert "The sample skill has loaded" in codex.run(prompt="$sample:sample-help").text
    sample.run("uninstall")
    assert codex.config.read_bytes() == before
    assert not [name for name in snapshot(codex.codex_home) if "sample-help" in name]


def test_portable_install_serves_two_homes_and_never_blocks_a_teammate(
    codex, sample, snapshot, tmp_path
):
    sample.run("install", "--repo", ".", "--portable")
    codex.commit({})
    committed = json.dumps(str(snapshot(codex.project / ".codex")))
    assert str(codex.home) not in committed
    assert "no fruit" in codex.run(shell("forbidden fruit")).outputs[0]
    (home := tmp_path / "teammate").mkdir()
    with rig.Codex(codex.host, home) as teammate:
        shutil.copytree(codex.project, teammate.project, dirs_exist_ok=True)
        with teammate.session() as session:
            run = session.run(shell("echo free"))
        assert "free" in run.outputs[0]
        assert not run.failed_hooks
        assert ["python3 install.py sample" in text for text in run.warnings] == [True]
        sample.env = teammate.env
        sample.run("install", "--repo", ".", cwd=teammate.project)
        assert teammate.git("status", "--porcelain") == ""
        run = teammate.run(shell("forbidden fruit"), mcp("sample", "divide", {"a": 42}))
        assert "no fruit" in run.outputs[0]
        assert "42" in run.outputs[1]


@pytest.mark.real_codex
def test_every_session_is_told_while_the_package_cannot_start(codex, sample):
    sample.run("install", "--hooks")
    shutil.rmtree(sample.package)
    run = codex.run(shell("echo free"))
    assert "free" in run.outputs[0]
    assert ["cannot start" in text for text in run.context] == [True]
    with codex.session() as session:
        run = session.run(shell("echo free"))
    assert ["install.py sample" in text for text in run.warnings + run.context] == [True, True]
