"""The guard and undo where `a` and `A` are one file."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from codex_safety_gate._hookline.core.project import find_project


@pytest.fixture
def folder(caseless, folder, monkeypatch):
    """The project of the other tests, as `Proj` in a home on that volume."""
    (caseless / ".gitconfig").write_bytes((folder.root.parent / ".gitconfig").read_bytes())
    monkeypatch.setenv("HOME", str(caseless))
    project = type(folder)(caseless / "Proj")
    monkeypatch.chdir(project.root)
    return project


def rename(old, new):
    """In two steps, since Linux takes a rename between two names of one file for no change."""
    return f"mv {old} between; mv between {new}"


def test_the_guard_knows_a_file_under_any_spelling(project, agent, caseless):
    project.sh("mkdir ~/.aws; echo key > ~/.aws/credentials")
    assert "rule git-internals" in agent.denial("rm -rf .GIT")
    assert "src/changed.py" in agent.denial("rm -rf SRC")
    assert "src/changed.py" in agent.denial("cd ../PROJ/Src && rm CHANGED.py")
    assert "rule delete-project" in agent.denial("rm -rf ../proj")
    assert "rule secret-read" in agent.denial("cat ~/.AWS/credentials")
    assert "rule write-outside" in agent.denial("echo x > ~/.ZSHRC")
    project.sh("mkdir ~/Documents; echo PIN=4711 > .env")
    assert "rule delete-outside" in agent.denial("rm -rf ~/documents")
    assert "rule secret-read" in agent.denial("cat .ENV")
    assert "src/changed.py" in agent.denial("git checkout -- SRC/changed.py")
    assert agent.denial("rm SRC/Clean.py") is None
    update = f"*** Update File: {caseless}/PROJ/notes.md\n@@\n-mine\n+ours"
    assert agent.denial(f"*** Begin Patch\n{update}\n*** End Patch") is None


def test_work_counts_when_git_spells_it_otherwise(project, agent):
    project.sh(rename("src", "Src"))
    assert "Src/changed.py" in agent.denial("rm -rf src")


def test_a_project_is_one_under_any_spelling(project, caseless):
    first, second = find_project(project.root), find_project(caseless / "PROJ" / "SRC")
    assert (first.root, first.id, first.key) == (second.root, second.id, second.key)


@pytest.mark.parametrize("is_seen", [True, False])
@pytest.mark.parametrize(("old", "new"), [("notes.md", "NOTES.md"), ("src", "SRC")])
def test_a_change_of_case_is_undone_and_redone(project, agent, old, new, is_seen):
    before = project.state()
    agent.run(f"mv {old} {new}" if is_seen else "mytool", rename(old, new))
    agent.stop()
    after = project.state()
    project.undo()
    assert project.state() == before != after
    project.cli("redo", "--yes")
    assert project.state() == after


@pytest.mark.parametrize("typed", ["notes.md", "NOTES.md", "Notes.MD"])
def test_undoing_either_name_takes_back_the_whole_rename(project, agent, typed):
    before = project.state()
    agent.whole_turn(rename("notes.md", "NOTES.md"))
    project.undo(typed)
    assert project.state() == before


def test_a_write_under_another_spelling_is_an_edit(project, agent):
    before = project.state()
    agent.run("echo more >> SRC/Changed.py; echo more >> src/CHANGED.PY")
    agent.stop()
    assert project.history()[0]["files"] == [{"path": "src/changed.py", "change": "modified"}]
    project.undo()
    assert project.state() == before


@pytest.mark.parametrize("flags", [(), ("--force",)])
def test_the_users_file_of_the_same_name_stays(project, agent, flags):
    agent.whole_turn("rm notes.md")
    project.write("NOTES.md", "newer\n")
    assert "NOTES.md is there" in project.undo(*flags)
    assert project.read("NOTES.md") == "newer\n"


def test_any_turn_is_undone(project, agent):
    names = st.sampled_from(["notes.md", "NOTES.md", "src", "SRC", "src/changed.py", "SRC/New.py"])
    scripts = st.one_of(
        st.builds(rename, names, names),
        names.map("echo more >> {}".format),
        names.map("rm -r {}".format),
    )
    before = project.state()

    @settings(max_examples=12)
    @given(st.lists(scripts, min_size=1, max_size=3))
    def check(steps):
        for step in steps:
            agent.program(f"({step}) || true")
        agent.stop()
        if project.state() != before:
            project.undo()
        assert project.state() == before

    check()
