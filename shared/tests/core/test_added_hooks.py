"""An upgrade adds hook entries, and leaves those that are approved as they are."""

import json
import re
import tomllib

import pytest

import rig
from rig import patch, shell

FORBIDDEN_PATCH = "*** Begin Patch\n*** Add File: a\n+forbidden\n*** End Patch"
NEW = "PreToolUse:all, PostToolUse:count, Stop:end"


@pytest.fixture
def sample(codex, make_sample):
    sample = make_sample("sample")
    sample.env = codex.env
    return sample


def upgrade_package(sample):
    (sample.package / "later").touch()


def warnings(codex):
    with codex.session(approve=False) as session:
        return session.run().warnings


def check_upgrade(codex, sample, *flags):
    scope = flags[:2] if "--repo" in flags else ()
    folder = codex.project / ".codex" if scope else codex.codex_home
    sample.run("install", *flags)
    approved = sample.hooks(folder / "hooks.json")
    approved["PreToolUse"].append({"hooks": [{"type": "command", "command": "true mine"}]})
    (folder / "hooks.json").write_text(json.dumps({"hooks": approved}, indent=2))
    codex.approve_hooks()
    assert warnings(codex) == []

    upgrade_package(sample)
    assert "sample install" in "".join(warnings(codex))
    assert f"{NEW} (new)" in sample.run("install", *scope)
    now = sample.hooks(folder / "hooks.json")
    assert {event: now[event][: len(groups)] for event, groups in approved.items()} == approved
    server = tomllib.loads((folder / "config.toml").read_text())["mcp_servers"]["sample"]
    assert "SAMPLE_LATER" in server["env_vars"]
    [install] = sample.status()["installs"]
    assert all(hook["will_run"] == (hook["name"] is None) for hook in install["hooks"])
    assert sample.status()["duplicates"] == []
    with codex.session(approve=False) as session:
        run = session.run(shell("forbidden fruit"))
    assert "no fruit" in run.outputs[0]
    assert [NEW in text and "/hooks" in text for text in run.warnings] == [True]

    codex.approve_hooks()
    with codex.session() as session:
        run = session.run(shell("true calls"), patch(FORBIDDEN_PATCH))
    assert run.warnings == []
    assert (codex.project / "calls").read_text() == "checked\n"
    assert "counted" in run.context
    assert "no such patch" in run.outputs[1]
    assert re.search("A sample event goes through .*PreToolUse:all", sample.run("doctor"))
    sample.run("uninstall", *scope)
    assert "--entry" not in (folder / "hooks.json").read_text()


@pytest.mark.real_codex
@pytest.mark.slow
def test_upgrade_keeps_approvals_and_tells_of_new_hooks(codex, sample):
    check_upgrade(codex, sample, "--strict")


@pytest.mark.real_codex
@pytest.mark.parametrize(
    "flags", ["--transport mcp --strict", "--repo . --portable --hooks --mcp --plugin"]
)
@pytest.mark.slow
def test_upgrade_does_so_in_every_kind_of_install(codex, sample, flags):
    codex.plugins = True
    check_upgrade(codex, sample, *flags.split())


@pytest.mark.hosts(rig.STUB)
def test_transport_changes_only_when_asked(codex, sample):
    sample.run("install", "--hooks")
    before = sample.hooks_file.read_bytes()
    sample.run("install")
    assert sample.hooks_file.read_bytes() == before
    assert "  PostToolUse (new)" in sample.run("install", "--transport", "auto")


@pytest.mark.hosts(rig.STUB)
@pytest.mark.parametrize("title", [{}, {"statusMessage": "sample: worded otherwise"}])
def test_only_new_entries_get_a_title(codex, sample, title):
    sample.run("install")
    earlier = sample.hooks()
    assert earlier["PreToolUse"][0]["hooks"][0]["statusMessage"] == "sample: checking the call"
    for [group] in earlier.values():
        del group["hooks"][0]["statusMessage"]
        group["hooks"][0] |= title
    sample.hooks_file.write_text(json.dumps({"hooks": earlier}))
    before = sample.hooks_file.read_bytes()
    for flags in ([], ["--force"]):
        assert "Kept" not in sample.run("install", *flags)
        assert sample.hooks_file.read_bytes() == before

    upgrade_package(sample)
    sample.run("install")
    now = sample.hooks()
    assert {event: now[event][:1] for event in earlier} == earlier
    assert now["Stop"][0]["hooks"][0]["statusMessage"] == "sample: Stop:end hook"


@pytest.mark.hosts(rig.STUB)
def test_entry_that_the_user_has_tuned_stays_until_force(codex, sample):
    sample.run("install")
    tuned = sample.hooks_file.read_text().replace('"timeout": 5', '"timeout": 30', 1)
    sample.hooks_file.write_text(tuned)
    assert "Kept the SessionStart hook" in sample.run("install")
    assert sample.hooks_file.read_text() == tuned
    sample.run("install", "--force")
    assert sample.hooks()["SessionStart"][0]["hooks"][0]["timeout"] == 5
