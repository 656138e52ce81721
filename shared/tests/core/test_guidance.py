"""Our instructions reach the model, and never in place of the user's."""

import pytest

import rig

FALLBACK = 'project_doc_fallback_filenames = ["NONE.md", "docs/deep.md", "CLAUDE.md"]\n'
TEAM = "The team indents with tabs."
MARKER = "hookline:sample begin"


@pytest.fixture
def claude(sample):
    (path := sample.project / "CLAUDE.md").write_text(TEAM)
    return path


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def install_here(sample, *flags):
    return sample.run("install", "--repo", ".", "--skills", *flags)


def instruction_files(folder):
    return {path.name: path.read_bytes() for path in folder.glob("*.md")}


@pytest.mark.real_codex
@pytest.mark.parametrize(
    ("scope", "files"),
    [
        ("--repo=.", {"project/CLAUDE.md": TEAM}),
        ("--repo=.", {"project/AGENTS.override.md": TEAM}),
        ("--home", {".codex/AGENTS.override.md": TEAM}),
        ("--home", {".codex/AGENTS.override.md": "\n", ".codex/AGENTS.md": TEAM}),
    ],
    ids=["fallback", "project's override", "home's override", "home's empty override"],
)
def test_model_reads_both_and_uninstall_restores_the_files(codex, sample, scope, files):
    sample.env = codex.env
    codex.config.write_text(FALLBACK + codex.config.read_text())
    for name, text in files.items():
        write(codex.home / name, text)
    before = instruction_files(codex.project), instruction_files(codex.codex_home)
    sample.run("install", scope, "--skills")
    text = codex.run().text
    assert (text.count(TEAM), text.count(MARKER)) == (1, 1)
    sample.run("uninstall", scope)
    assert (instruction_files(codex.project), instruction_files(codex.codex_home)) == before


@pytest.mark.hosts(rig.STUB)
@pytest.mark.parametrize(
    ("layer", "holds_always"),
    [
        ("project/.codex/config.toml", True),
        (".codex/work.config.toml", False),
        ("project/web/.codex/config.toml", False),
    ],
)
def test_fallback_of_any_layer_stays_in_view(codex, sample, claude, layer, holds_always):
    write(sample.home / layer, FALLBACK)
    assert ("For every session" not in install_here(sample)) == holds_always
    assert list(instruction_files(sample.project)) == ["CLAUDE.md"]
    assert MARKER in claude.read_text()


def test_install_takes_away_our_agents_file_if_it_hides_the_teams(sample, make_sample, claude):
    other = make_sample("other")
    for integration in (sample, other):
        install_here(integration)
    assert claude.read_text() == TEAM
    sample.config_file.write_text(FALLBACK)
    assert "removed  AGENTS.md" in install_here(sample)
    assert "is up to date" in install_here(other)
    sample.config_file.unlink()
    for integration in (sample, other):
        integration.run("uninstall", "--repo", ".")
    assert instruction_files(sample.project) == {"CLAUDE.md": TEAM.encode()}


@pytest.mark.parametrize("text", ["", "Ours."])
def test_users_own_agents_file_is_used_even_if_empty(sample, claude, text):
    sample.config_file.write_text(FALLBACK)
    (agents := sample.project / "AGENTS.md").write_text(text)
    install_here(sample)
    assert "is up to date" in install_here(sample)
    assert MARKER in agents.read_text()
    sample.run("uninstall", "--repo", ".")
    assert (agents.read_text(), claude.read_text()) == (text, TEAM)


def test_teammate_without_the_setting_keeps_the_committed_file(sample, claude, snapshot):
    sample.config_file.write_text(FALLBACK)
    install_here(sample, "--portable")
    committed = snapshot(sample.project)
    sample.config_file.unlink()
    sample.env["HOOKLINE_HOME"] = str(sample.home / "teammate")
    assert "project_doc_fallback_filenames" in install_here(sample, "--portable")
    assert snapshot(sample.project) == committed


def test_teammates_uninstall_leaves_no_empty_file_to_hide_it(sample, claude):
    assert "hides CLAUDE.md from a teammate" in install_here(sample, "--portable")
    sample.env["HOOKLINE_HOME"] = str(sample.home / "teammate")
    sample.run("uninstall", "--repo", ".")
    assert list(instruction_files(sample.project)) == ["CLAUDE.md"]


def test_fallback_that_is_no_prose_is_neither_edited_nor_hidden(sample):
    sample.config_file.write_text('project_doc_fallback_filenames = ["agent.json"]')
    (sample.project / "agent.json").write_text("{}")
    assert "is not Markdown" in install_here(sample)
    assert (sample.project / "agent.json").read_text() == "{}"
    assert instruction_files(sample.project) == {}


def test_file_with_lone_carriage_returns_is_edited_once(sample):
    sample.agents_file.write_bytes(b"One\rTwo\r")
    sample.run("install", "--skills")
    assert "is up to date" in sample.run("install", "--skills")
    sample.run("uninstall")
    assert sample.agents_file.read_bytes() == b"One\rTwo\r"


def test_file_too_long_for_codex_to_reach_our_block_is_named(sample):
    (sample.project / "AGENTS.md").write_text("Be brief.\n" * 4000)
    assert "project_doc_max_bytes" in install_here(sample)
