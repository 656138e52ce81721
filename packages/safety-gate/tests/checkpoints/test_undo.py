"""What a turn changed comes back exactly, and nothing else is touched."""

import os

import pytest

EVERY_KIND = """
    printf '* text eol=crlf\\n*.sh -text\\n' > src/.gitattributes; printf 'a\\nb\\n' > src/lf.txt
    echo x > src/run.sh; chmod 755 src/run.sh; echo x > private.txt; ln -s src/clean.py link
    echo x > local.cfg; git init -q ../lib; echo lib > ../lib/a.c; git -C ../lib add .
    git -C ../lib commit -qm lib; git submodule -q add ../lib lib
    git add src/.gitattributes src/lf.txt src/run.sh private.txt link local.cfg; git commit -qm more
    chmod 600 private.txt; git update-index --assume-unchanged local.cfg; echo y > local.cfg
    echo staged > staged.txt; git add staged.txt; echo edited > lib/a.c; echo new > lib/b.c
    git init -q nested; echo wip > nested/wip.py; echo KEY=value > .env; chmod 600 .env
    printf '\\0\\1\\2' > data/app.db; mkdir -m 700 empty; ln -s nowhere dangling
    echo odd > $'odd \\xff\\n name'; mkdir data/out; echo result > data/out/result.csv
"""
WRECK = """
    rm -rf src data lib empty link nested/wip.py odd*; : > notes.md; echo x > .env; chmod 644 .env
    mkdir link; echo x > link/file; ln -s /etc src; echo x > empty; chmod 777 private.txt
    rm dangling local.cfg; mkdir -p made/deep; echo x > made/deep/file; echo other > staged.txt
"""


def test_a_wrecked_project_comes_back_exactly(project, agent, either_size):
    project.sh(EVERY_KIND)
    before, repository = project.state(), project.state(project.root / ".git")
    agent.whole_turn(WRECK)
    wrecked = project.state()
    assert "keep" not in project.undo()
    assert project.state() == before
    assert project.state(project.root / ".git") == repository
    assert "Redone" in project.cli("redo", "--yes")
    assert project.state() == wrecked


def test_a_folder_without_git(folder, monkeypatch):
    folder.sh("mkdir -p build sub; echo a > build/a; echo b > sub/b")
    before = folder.state()
    folder.session().whole_turn("rm -r build sub/b; echo c > c")
    monkeypatch.chdir("sub")
    folder.undo()
    assert folder.state() == before


def test_a_small_project_survives_the_loss_of_its_repository(project, agent):
    before = project.state()
    agent.whole_turn("rm -rf .git src")
    assert ".git (cannot be brought back: git's own folder)" in project.undo()
    assert project.state() == before


def test_undo_follows_a_project_that_has_moved(project, agent, monkeypatch):
    agent.whole_turn("rm notes.md")
    project.root = project.root.rename(project.root.with_name("renamed"))
    monkeypatch.chdir(project.root)
    project.undo()
    assert project.read("notes.md") == "mine\n"


def test_each_undo_goes_a_turn_further_back_and_each_redo_forward(project, agent):
    states = [project.state()]
    for number, session in enumerate([agent, project.session("two"), agent]):
        session.run(f"echo {number} >> notes.md")
        session.program(f"mkdir -p gen; echo {number} > gen/{number}")
        session.stop()
        states.append(project.state())
    agent.whole_turn("true")
    for state in states[-2::-1]:
        project.undo()
        assert project.state() == state
    assert "nothing to undo" in project.undo()
    for state in states[1:]:
        project.cli("redo", "--yes")
        assert project.state() == state
    assert "no undo to take back" in project.cli("redo", "--yes")


def test_paths_and_ids_narrow_an_undo(project, agent):
    agent.run("echo 1 >> notes.md")
    agent.program("echo 2 >> notes.md; rm -r src")
    agent.stop()
    agent.whole_turn("echo 3 >> notes.md")
    project.undo("src/changed.py")
    assert (project.read("src/changed.py"), project.read("src/clean.py")) == ("new\n", None)
    project.undo("--to", project.history()[1]["calls"][1]["id"])
    assert (project.read("notes.md"), project.read("src/clean.py")) == ("mine\n1\n", "clean\n")
    assert "is no id" in project.undo("--to", "HEAD~1")
    assert "has no 99" in project.undo("--to", "99")
    assert "is not in" in project.undo("..")


def test_undo_lists_and_asks(project, agent):
    agent.whole_turn("rm notes.md; echo x > made")
    listed = project.cli("undo", "--dry-run")
    assert "bring back  notes.md" in listed
    assert "remove      made" in listed
    project.cli("undo", stdin="n\n")
    assert "add --yes" in project.cli("undo", stdin="")
    assert project.read("notes.md") is None
    project.cli("undo", stdin="y\n")
    assert project.read("notes.md") == "mine\n"


def test_later_changes_stay_and_a_file_that_both_changed_is_named(project, agent):
    agent.whole_turn("echo a >> notes.md; echo a >> src/clean.py; mkdir made; echo a > made/a")
    project.sh("echo user >> notes.md; echo user > made/b; echo user > src/changed.py")
    assert "notes.md (changed since" in project.undo()
    assert project.read("notes.md") == "mine\na\nuser\n"
    assert (project.read("made/a"), project.read("made/b")) == (None, "user\n")
    assert (project.read("src/clean.py"), project.read("src/changed.py")) == ("clean\n", "user\n")
    project.undo("--force", "notes.md")
    assert project.read("notes.md") == "mine\n"
    project.cli("redo", "--yes")
    assert project.read("notes.md") == "mine\na\nuser\n"


def test_an_edit_between_two_calls_is_the_users_and_can_still_be_taken_back(project, agent):
    agent.program("echo a >> notes.md")
    project.sh("echo user >> notes.md; rm data/upload.pdf")
    agent.whole_turn("rm notes.md")
    output = project.undo()
    assert "notes.md (only partly" in output
    assert (project.read("notes.md"), project.read("data/upload.pdf")) == ("mine\na\nuser\n", None)
    (between,) = [call for call in project.history()[0]["calls"] if call["outside_calls"]]
    assert f"safety-gate diff {between['id']}" in output
    project.undo("--to", between["id"], "data")
    assert project.read("data/upload.pdf") == "only\n"


def test_what_a_background_process_does_belongs_to_its_turn(project, agent):
    agent.run("mytool &", "true")
    project.sh("rm notes.md")
    agent.stop()
    assert "may include your own later edits" in project.undo()
    assert project.read("notes.md") == "mine\n"


def test_parallel_calls_and_subagents_are_one_turn(project, agent):
    before = project.state()
    agent.program("echo first >> notes.md", agent_id="child", turn_id="its own")
    one, _ = agent.begin("mytool")
    project.sh("rm src/changed.py")
    other, _ = agent.begin("mytool")
    project.sh("rm data/upload.pdf")
    agent.end(one)
    project.sh("rm notes.md")
    agent.end(other)
    agent.stop()
    assert "later edits" not in project.undo()
    assert project.state() == before


def test_another_sessions_edit_during_a_long_call_is_its_own(project, agent):
    server, _ = agent.begin("mytool")
    other = project.session("two")
    other.run("echo two >> notes.md")
    project.sh("rm data/upload.pdf")
    agent.end(server)
    agent.stop()
    other.stop()
    project.undo()
    assert (project.read("notes.md"), project.read("data/upload.pdf")) == ("mine\ntwo\n", "only\n")


@pytest.mark.parametrize("next_event", ["a reading call", "the session's end", "none"])
def test_the_first_releases_hooks_are_enough(project, next_event):
    agent = project.session(first_hooks_only=True)
    agent.whole_turn("rm notes.md")
    if next_event == "a reading call":
        agent.run("ls")
        assert "notes.md" in agent.notices[-1]
        assert "notes.md" in agent.context[-1]
    elif next_event == "the session's end":
        agent.fire("SessionEnd")
    if next_event != "none":
        project.write("later.txt", "the user's")
    assert "may include your own later edits" in project.undo()
    assert project.read("notes.md") == "mine\n"
    assert next_event == "none" or project.read("later.txt")


def test_a_commit_stays_and_its_files_come_back(project, agent, either_size):
    agent.whole_turn("git switch -qc work; echo x >> src/clean.py; git commit -qam edit")
    assert "restores files, not refs" in project.undo()
    assert project.read("src/clean.py") == "clean\n"
    assert project.sh("git log -1 --format=%s") == "edit\n"


OTHER_BRANCH = """
    git commit -qam mine; git switch -qc other; echo other > src/clean.py; git rm -q src/changed.py
    echo x > src/extra.py; git add src; git commit -qm other; git switch -q main
"""


@pytest.mark.parametrize(
    "move", ["git switch -q other", "git merge -q other", "git rebase -q other"]
)
def test_a_switch_in_the_turn_is_not_written_back(project, agent, either_size, move):
    project.sh(OTHER_BRANCH)
    agent.whole_turn(f"{move}; rm notes.md")
    assert not any("src/" in notice for notice in agent.notices)
    assert "src/clean.py (committed on another branch" in project.undo()
    assert project.sh("git status --porcelain") == "?? notes.md\n"


def test_a_switch_after_the_turn_is_not_written_over(project, agent):
    project.sh(OTHER_BRANCH)
    agent.whole_turn("rm src/changed.py")
    project.sh("git switch -qf other")
    project.undo()
    assert project.read("src/changed.py") is None


def test_uncommitted_work_that_a_forced_switch_lost_comes_back(project, agent):
    project.sh(OTHER_BRANCH + "echo precious > src/clean.py")
    agent.whole_turn("git switch -qf other")
    project.undo()
    assert project.read("src/clean.py") == "precious\n"


def test_a_file_is_copied_once_git_stops_holding_it(project, agent, either_size):
    agent.whole_turn("true")
    project.sh(
        "git rm -q --cached src/clean.py; git commit -q --amend -m again;"
        "git reflog expire --expire=now --all; git gc -q --prune=now"
    )
    agent.whole_turn("rm src/clean.py")
    project.undo()
    assert project.read("src/clean.py") == "clean\n"


def test_output_and_caches_are_left_out_until_git_stops_ignoring_them(project, agent):
    project.sh("mkdir -p build node_modules src/build env; touch env/pyvenv.cfg; echo a > build/a")
    agent.whole_turn("echo x | tee build/b node_modules/b env/b; mkdir src/__pycache__")
    assert project.history() == []
    agent.whole_turn("sed -i /build/d .gitignore")
    agent.whole_turn("rm build/a")
    project.undo()
    project.undo()
    assert (project.read("build/a"), project.read("build/b")) == ("a\n", "x\n")


def test_a_linked_worktree_has_its_own_history(project, agent, monkeypatch):
    project.sh("git worktree add -q inner")
    agent.program("rm inner/src/clean.py notes.md", cwd=str(project.root / "inner"))
    agent.stop()
    project.undo()
    assert (project.read("notes.md"), project.read("inner/src/clean.py")) == ("mine\n", None)
    monkeypatch.chdir("inner")
    project.undo()
    assert project.read("inner/src/clean.py") == "clean\n"


def test_undo_never_writes_through_a_link(project, agent, home):
    agent.whole_turn("rm src/changed.py")
    project.sh("mkdir ../elsewhere; rm -r src; ln -s ../elsewhere src")
    assert "a file or link stands where its folder was" in project.undo()
    assert os.listdir(home / "elsewhere") == []


def test_an_edit_through_a_link_is_saved_at_its_target(project, agent):
    project.sh("ln -s notes.md link")
    agent.run("echo more >> link")
    project.undo()
    assert project.read("notes.md") == "mine\n"
