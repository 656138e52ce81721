import codecs
import json
import os
import re
import shutil
import sys
import tomllib
from pathlib import Path

import pytest

from hookline.core.install.programs import OLDEST, dotted
from rig.hosts import write_launcher

USERS_HOOK = {"type": "command", "command": "notify-send done"}
CONFIG = b"""\
# My settings
model = "gpt-5.5"   # the good one

[features]
memories = true

[mcp_servers.other]
command = "other"
env = { OTHER_API_KEY = "%s" }
""" % (b"k9Tz4" * 6)
HOOKS = b"""\
{
\t"description": "mine \\u00e9",
\t"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say done"}]}],
\t\t"PreToolUse": []}
}"""


def server(sample):
    return tomllib.loads(sample.config_file.read_text("utf-8-sig"))["mcp_servers"]["sample"]


def write_users_files(sample, convert=bytes):
    sample.config_file.write_bytes(convert(CONFIG))
    sample.hooks_file.write_bytes(convert(HOOKS))
    sample.agents_file.write_bytes(convert(b"# Rules\n\nBe brief.\n"))


@pytest.mark.parametrize(
    "convert",
    [
        bytes,
        bytes.rstrip,
        lambda content: content.replace(b"\n", b"\r\n"),
        lambda content: codecs.BOM_UTF8 + content,
        lambda content: content + b"\n\n  \n",
        lambda content: b"",
        lambda content: b" \n",
    ],
    ids=["plain", "no final newline", "CRLF", "BOM", "blank lines", "empty", "blank"],
)
def test_install_is_repeatable_and_uninstall_restores_every_byte(sample, snapshot, convert):
    write_users_files(sample, convert)
    sample.config_file.chmod(0o640)
    before = snapshot(sample.codex_home)
    sample.run("install")
    assert server(sample)["args"] == ["serve"]
    assert len(json.loads(sample.hooks_file.read_text("utf-8"))["hooks"]["PreToolUse"]) == 1
    assert sample.config_file.stat().st_mode & 0o777 == 0o640
    installed = snapshot(sample.home)
    sample.run("install")
    assert snapshot(sample.home) == installed
    sample.run("uninstall")
    assert snapshot(sample.codex_home) == before


def test_uninstall_removes_a_codex_home_that_install_made(sample):
    sample.codex_home.rmdir()
    assert "Codex was not found" in sample.run("install")
    sample.run("uninstall")
    assert not sample.codex_home.exists()
    assert not list(sample.data.glob("bin/*"))


def put_codex_on_path(sample, version):
    folder = sample.home.parent / "codex-bin"
    write_launcher(folder, [sys.executable, "-c", f"print('codex-cli {version}')"])
    sample.env["PATH"] = os.pathsep.join([str(folder), sample.env["PATH"]])


def test_old_codex_is_refused_but_can_be_left(sample, snapshot):
    sample.run("install", "--hooks")
    put_codex_on_path(sample, "0.149.0")
    before = snapshot(sample.home)
    refusal = sample.run("install", status=1)
    assert all(text in refusal for text in ("0.149.0", dotted(OLDEST), "npm install -g"))
    assert snapshot(sample.home) == before
    sample.run("uninstall")
    assert not sample.hooks_file.exists()


@pytest.mark.parametrize(
    ("version", "handler", "warnings"),
    [
        (dotted(OLDEST), "command", ["0.173 blocks", "0.169 waits"]),
        ("0.169.0", "mcp_tool", ["0.173 blocks"]),
        ("0.173.0", "mcp_tool", []),
        ("0.0.0", "command", []),
        ("nightly", "command", []),
    ],
)
def test_install_suits_the_codex_version(sample, version, handler, warnings):
    put_codex_on_path(sample, version)
    sample.run("install")
    assert sample.hooks()["PostToolUse"][0]["hooks"][0]["type"] == handler
    output = sample.run("install", "--strict", "--transport", "mcp")
    assert re.findall(r"0\.1\d\d \w+", output) == warnings


def test_newer_codex_changes_no_entry(sample):
    put_codex_on_path(sample, "0.163.0")
    sample.run("install")
    before = sample.hooks_file.read_bytes()
    put_codex_on_path(sample, "0.169.0")
    sample.run("install")
    assert sample.hooks_file.read_bytes() == before


def test_edited_files_are_backed_up_in_private(sample):
    write_users_files(sample)
    sample.run("install")
    [backup] = (sample.data / "sample/backups").iterdir()
    assert (backup / "config.toml").read_bytes() == CONFIG
    assert backup.stat().st_mode & 0o077 == 0


def test_dry_run_prints_a_diff_without_secrets_and_writes_nothing(sample, snapshot):
    write_users_files(sample)
    before = snapshot(sample.home)
    output = sample.run("install", "--dry-run")
    assert "+[mcp_servers.sample]" in output
    assert "OTHER_API_KEY" in output
    assert "k9Tz4" not in output
    assert snapshot(sample.home) == before


def test_entry_that_codex_rewrote_is_still_ours_and_keeps_the_users_keys(sample):
    sample.run("install")
    command = server(sample)["command"]
    sample.config_file.write_text(
        f"[mcp_servers.'sample']\nargs = [\n  'serve',\n]\ncommand = '{command}'\n"
        'env_vars = ["MINE"] # keep\n\n# about other\n[mcp_servers.other]\ncommand = "x"\n\n'
        '[hooks.state."a:stop:0:0"]\ntrusted_hash = "sha256:0"\n\n'
        '[mcp_servers.sample.env]\nA = "1"\n'
    )
    sample.run("install")
    assert server(sample)["env"] == {"A": "1"}
    assert {"MINE", "HOOKLINE_HOME", "SAMPLE_GREETING"} < set(server(sample)["env_vars"])
    assert "# keep" in sample.config_file.read_text()
    sample.run("uninstall")
    assert sample.config_file.read_text().strip() == (
        '# about other\n[mcp_servers.other]\ncommand = "x"\n\n'
        '[hooks.state."a:stop:0:0"]\ntrusted_hash = "sha256:0"'
    )


@pytest.mark.parametrize(
    "form",
    [
        '[hooks.state."a:stop:0:0"]\nenabled = false\n\n[hooks.state.KEY]\nenabled = true\n',
        '[hooks.state]\nKEY = { enabled = true }\n"a:stop:0:0" = { enabled = false }\n',
        '[hooks]\nstate = { KEY = { enabled = true }, "a:stop:0:0" = { enabled = false } }\n',
        'hooks.state = { KEY = { enabled = true }, "a:stop:0:0" = { enabled = false } }\n',
        'hooks.state.KEY.enabled = true\nhooks.state."a:stop:0:0".enabled = false\n',
    ],
)
def test_uninstall_removes_a_projects_approvals_however_they_are_written(sample, form):
    sample.run("install", "--repo", ".", "--hooks")
    key = json.dumps(f"{sample.project / '.codex' / 'hooks.json'}:pre_tool_use:0:0")
    configs = [sample.config_file, sample.codex_home / "work.config.toml"]
    for path in configs:
        path.write_text(form.replace("KEY", key))
    sample.run("uninstall", "--repo", ".")
    for path in configs:
        assert tomllib.loads(path.read_text())["hooks"]["state"] == {
            "a:stop:0:0": {"enabled": False}
        }


def test_broken_home_config_does_not_keep_a_projects_hooks_in_place(sample):
    sample.config_file.write_text("[")
    sample.run("install", "--repo", ".", "--hooks")
    assert "Left the hooks' approvals" in sample.run("uninstall", "--repo", ".")
    assert not list(sample.project.iterdir())


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("config.toml", b"a = 1\n[features\n", "line 2"),
        ("config.toml", b"mcp_servers = 3\n", "mcp_servers is not a table"),
        ("config.toml", "a = 1\n".encode("utf-16"), "not UTF-8"),
        ("config.toml", b"a = 1\n# caf\xe9\n", "not UTF-8 (line 2)"),
        ("hooks.json", b'{"hooks": {\n"Stop": [],\n}}', "line"),
        ("hooks.json", b'// mine\n{"hooks": {}}', "line 1"),
        ("hooks.json", b"[]", "must be an object"),
        ("hooks.json", b'{"$schema": "x", "hooks": {}}', '"$schema"'),
        ("hooks.json", b'{"hooks": {"Stop": [], "Stop": []}}', "twice"),
        ("hooks.json", b'{"hooks": {"Stop": {}}}', "list of objects"),
        ("hooks.json", b'{"hooks": {"Stop": [{"hooks": [{"type": "http"}]}]}}', '"http"'),
        ("AGENTS.md", b"x\n<!-- hookline:sample begin -->\nmine\n", "incomplete at line 2"),
    ],
)
def test_unusable_file_is_named_and_nothing_is_written(sample, snapshot, name, content, cause):
    (sample.codex_home / name).write_bytes(content)
    before = snapshot(sample.home)
    for command in ("install", "uninstall"):
        output = sample.run(command, status=1)
        assert name in output
        assert cause in output
        assert snapshot(sample.home) == before


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (Path.mkdir, "is a folder"),
        (lambda path: path.symlink_to(path.name), "loop of links"),
        (lambda path: path.touch(0o444), "read-only"),
    ],
)
def test_file_that_cannot_be_replaced_stops_the_install(sample, snapshot, spoil, cause):
    spoil(sample.hooks_file)
    before = snapshot(sample.home)
    assert cause in sample.run("install", status=1)
    assert snapshot(sample.home) == before


def test_force_replaces_what_is_in_the_way_after_a_backup(sample):
    sample.hooks_file.write_text("{,}")
    sample.config_file.write_text('[mcp_servers.sample]\ncommand = "theirs"\n')
    (skill := sample.codex_home / "skills/sample-help").mkdir(parents=True)
    (skill / "SKILL.md").write_text("theirs")
    for part in ("--hooks", "--mcp", "--skills"):
        sample.run("install", part, status=1)
    assert "backup   ~/.hookline/data/sample/backups" in sample.run("install", "--force")
    assert server(sample)["args"] == ["serve"]
    [backup] = (sample.data / "sample/backups").iterdir()
    assert (backup / "hooks.json").read_text() == "{,}"
    assert (backup / "sample-help/SKILL.md").read_text() == "theirs"


def test_anothers_server_of_our_name_is_neither_replaced_nor_removed(sample):
    sample.config_file.write_text(text := '[mcp_servers.sample]\ncommand = "theirs"\n')
    assert "--force" in sample.run("install", status=1)
    sample.run("install", "--hooks")
    sample.run("uninstall")
    assert sample.config_file.read_text() == text


def test_users_hook_in_our_group_outlives_us(sample):
    sample.run("install")
    hooks = sample.hooks()
    hooks["PreToolUse"][0]["hooks"].append(USERS_HOOK)
    sample.hooks_file.write_text(text := json.dumps({"hooks": hooks}))
    sample.run("install")
    assert sample.hooks_file.read_text() == text
    sample.run("uninstall")
    assert sample.hooks() == {"PreToolUse": [{"matcher": "Bash", "hooks": [USERS_HOOK]}]}


def test_links_into_dotfiles_stay_links(sample, snapshot, tmp_path):
    (dotfiles := tmp_path / "dotfiles").mkdir()
    (elsewhere := tmp_path / "elsewhere").mkdir()
    (dotfiles / "config.toml").write_bytes(CONFIG)
    for name in ("config.toml", "hooks.json", "AGENTS.md"):  # Two of the links dangle.
        (elsewhere / name).symlink_to(f"../dotfiles/{name}")
    sample.env["CODEX_HOME"] = str(elsewhere)
    before = snapshot(dotfiles), snapshot(elsewhere)
    sample.run("install")
    assert all(path.is_symlink() for path in elsewhere.glob("*.*"))
    assert "SessionStart" in sample.hooks(dotfiles / "hooks.json")
    assert not list(sample.codex_home.iterdir())
    sample.run("uninstall")
    assert (snapshot(dotfiles), snapshot(elsewhere)) == before


def test_parts_add_up_and_choices_are_remembered(sample):
    sample.run("install", "--hooks", "--flavour", "plain", "--strict")
    assert [path.name for path in sample.codex_home.iterdir()] == ["hooks.json"]
    sample.run("install", "--skills", "--mode", "symlink")
    assert (sample.codex_home / "skills/sample-help").is_symlink()
    assert not (sample.codex_home / "agents").exists()
    assert "--strict" in sample.hooks_file.read_text()
    sample.run("install", "--mode", "copy", "--flavour", "full", "--no-strict")
    assert not (sample.codex_home / "skills/sample-help").is_symlink()
    assert (sample.package / "assets/skills/sample-help/SKILL.md").exists()
    assert (sample.codex_home / "agents/sample-agent.toml").exists()
    assert "--strict" not in sample.hooks_file.read_text()


def test_upgrade_keeps_the_hooks_and_drops_files_no_longer_shipped(sample):
    sample.run("install")
    hooks = sample.hooks_file.read_bytes()
    shutil.rmtree(sample.package / "assets/agents")
    (sample.package / "assets/guidance.md").write_text("New words.")
    sample.agents_file.write_text(sample.agents_file.read_text() + "\nMine, below.\n")
    sample.env["SAMPLE_VERSION"] = "2.0"
    assert "version 1.0" in sample.status()["problems"][0]
    (changelog := sample.home / "clone/packages/sample/CHANGELOG.md").parent.mkdir(parents=True)
    changelog.touch()
    sample.env["HOOKLINE_SOURCE"] = str(sample.home / "clone")
    assert sample.run("install").splitlines()[:2] == [
        "sample 2.0 replaces 1.0 in ~/.codex",
        "  read     the upgrade steps in ~/clone/packages/sample/CHANGELOG.md",
    ]
    assert "2.0 is up to date" in sample.run("install")
    assert sample.hooks_file.read_bytes() == hooks
    assert not (sample.codex_home / "agents").exists()
    assert sample.agents_file.read_text().splitlines()[1::3] == ["New words.", "Mine, below."]


def test_skill_that_the_user_changed_is_never_lost(sample):
    sample.run("install")
    (skill := sample.codex_home / "skills/sample-help/SKILL.md").write_text("my version")
    assert "you have changed" in sample.run("install")
    assert "you have changed" in sample.run("uninstall")
    assert skill.read_text() == "my version"


def test_uninstall_works_without_a_receipt(sample):
    sample.run("install")
    (sample.data / "sample/install.json").unlink()
    sample.run("uninstall")
    assert not list(sample.codex_home.iterdir())


def test_uninstall_all_covers_every_scope_and_a_deleted_project(sample):
    (gone := sample.home / "gone").mkdir()
    for scope in (["--home"], ["--repo", "."], ["--repo", gone]):
        sample.run("install", *scope)
    shutil.rmtree(gone)
    assert "stays installed" in sample.run("uninstall")
    assert (sample.data / "bin/sample").exists()
    sample.run("uninstall", "--all")
    assert not list(sample.project.iterdir())
    assert not sample.status()["installed"]


def test_file_in_place_of_the_codex_folder_is_named(sample, snapshot):
    (sample.project / ".codex").touch()
    before = snapshot(sample.home)
    assert ".codex is not a folder" in sample.run("install", "--repo", ".", status=1)
    assert snapshot(sample.home) == before


@pytest.mark.parametrize("flags", ["--strict", "--transport mcp", "--hooks --mcp --plugin"])
def test_teammates_install_keeps_the_committed_choices_and_edits(sample, snapshot, flags):
    sample.run("install", "--repo", ".", "--portable", *flags.split())
    [skill] = sample.project.rglob("SKILL.md")
    skill.write_text("the team's version")
    committed = snapshot(sample.project)
    sample.env["HOOKLINE_HOME"] = str(sample.home / "teammate")
    sample.run("install", "--repo", ".")
    assert snapshot(sample.project) == committed


def test_committed_server_alone_marks_an_install_as_portable(sample):
    sample.run("install", "--repo", ".", "--portable", "--mcp")
    (sample.data / "sample/install.json").unlink()
    sample.run("install", "--repo", ".")
    assert str(sample.home) not in (sample.project / ".codex/config.toml").read_text()


def test_committed_choices_beat_those_of_an_earlier_install(sample, snapshot):
    mine = sample.env
    sample.run("install", "--repo", ".")
    sample.env = mine | {"HOOKLINE_HOME": str(sample.home / "teammate")}
    sample.run("install", "--repo", ".", "--portable", "--strict")
    committed = snapshot(sample.project)
    sample.env = mine
    sample.run("install", "--repo", ".")
    assert snapshot(sample.project) == committed


def test_purge_spares_what_another_integration_uses(sample, make_sample):
    other = make_sample("other")
    for integration in (sample, other):
        integration.run("install")
        integration.run("settings", "limit", "3")
    (shared := sample.data / "common").mkdir()
    sample.run("uninstall")
    assert "limit = 3" in sample.run("settings")
    output = sample.run("uninstall", "--purge")
    assert "config/sample" in output
    assert f"Kept {shared}, with all that it holds, for other." in output
    assert "limit = 5" in sample.run("settings")
    assert shared.exists()
    other.run("uninstall", "--purge")
    assert not shared.exists()


@pytest.mark.parametrize("length", [0, 40])
def test_damaged_receipt_blocks_nothing_and_loses_nothing(sample, make_sample, length):
    other = make_sample("other")
    for integration in (sample, other):
        integration.run("install", "--strict")
    (shared := sample.data / "common").mkdir()
    receipt = sample.data / "other/install.json"
    receipt.write_bytes(receipt.read_bytes()[:length])
    assert "is damaged" in sample.run("uninstall", "--purge")
    assert shared.exists()
    assert "is damaged" in other.status()["problems"][0]
    hooks = other.hooks_file.read_bytes()
    other.run("install")
    assert other.hooks_file.read_bytes() == hooks
    receipt.write_bytes(receipt.read_bytes()[:length])
    other.run("uninstall")
    assert not other.hooks_file.exists()


def test_purge_does_not_claim_what_lies_behind_a_link(sample):
    (elsewhere := sample.home / "elsewhere").mkdir()
    sample.run("install")
    (sample.data / "common").symlink_to(elsewhere)
    assert f"is still there: {elsewhere}" in sample.run("uninstall", "--purge")


def test_last_purge_leaves_no_copy_of_the_users_config(sample, snapshot):
    write_users_files(sample, bytes.rstrip)
    sample.run("install")
    sample.config_file.write_text(f"# Changed since\n{sample.config_file.read_text()}")
    assert "backup" not in sample.run("uninstall", "--purge").split()
    assert "k9Tz4" not in str(snapshot(sample.home / ".hookline"))


def first_format(name, sample):
    text = Path(__file__).with_name("formats").joinpath(f"{name}-1.json").read_text()
    return text.replace("/home/user", str(sample.home))


def test_originals_of_the_first_format_open(sample):
    sample.agents_file.write_text("Mine\n")
    sample.run("install", "--skills")
    (sample.data / "originals.json").write_text(first_format("originals", sample))
    sample.run("uninstall")
    assert sample.agents_file.read_text() == "Mine"
    assert not (sample.codex_home / "skills").exists()


def test_receipt_of_the_first_format_opens_and_newer_keys_survive(sample):
    stored = json.loads(first_format("install", sample)) | {"later": [1]}
    (receipt := sample.data / "sample/install.json").parent.mkdir(parents=True)
    receipt.write_text(json.dumps(stored))
    sample.run("install")
    assert sample.hooks()["PreToolUse"][0]["hooks"][0]["onFailure"] == "block"
    assert not (sample.codex_home / "agents").exists()
    assert json.loads(receipt.read_text())["later"] == [1]


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (["install", "--home", "--repo", "."], 2),
        (["uninstall", "--all", "--home"], 2),
        (["install", "--repo", "missing"], 1),
        (["install", "--repo", ".."], 1),
        (["install", "--portable", "--mode", "symlink"], 1),
        (["pause", "--for", "soon"], 2),
    ],
)
def test_wrong_arguments_are_refused(sample, arguments, status):
    assert "Error" in sample.run(*arguments, status=status)
