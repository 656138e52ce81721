"""Git commands that are harmless or not according to the repository's state."""

import subprocess

import pytest


@pytest.mark.parametrize("move", ["branch -f", "checkout -B", "switch -C"])
def test_moving_a_branch_is_denied_only_if_it_strands_commits(gate, move):
    assert gate.rule(f"git {move} spike main") == "git-delete-branch"
    assert gate.rule(f"git {move} spike") == "git-delete-branch"
    assert gate.rule(f"git {move} spike spike") is None
    assert gate.rule(f"git {move} merged-fix spike") is None
    assert gate.rule(f"git {move} brand-new main") is None


@pytest.mark.parametrize("command", ["checkout --theirs", "restore --ours"])
def test_taking_one_side_is_a_discard_outside_a_merge(gate, command):
    command = f"git {command} src/app.py"
    assert gate.rule(command) == "git-discard"
    assert gate.rule(f"git merge spike; {command}") is None
    gate.git("commit", "-am", "Save")
    with pytest.raises(subprocess.CalledProcessError):
        gate.git("stash", "apply")
    assert gate.rule(command) is None


def test_abbreviated_options(gate):
    assert gate.rule("git push --mirr") == "mirror-push"
    assert gate.rule("git clean --forc") == "git-clean"
    assert gate.rule("git clean -f --dry") is None


@pytest.mark.parametrize(
    ("command", "rule"),
    [
        ("rtk -v git reset --hard", "git-discard"),
        ("rtk err 'npm test && npm publish'", "publish"),
        ("rtk read -l minimal .env", "secret-read"),
        ("rtk git status; rtk read README.md; rtk gain; rtk test cargo test", None),
        ("newtool git reset --hard", "git-discard"),
        ("newtool prod rm -rf ~/Documents", "delete-outside"),
        ("newtool run --env prod dropdb shop", "database-drop"),
        ("railway run --service api npx prisma migrate reset", "database-drop"),
        ("nodemon --exec 'git clean -fd'", "git-clean"),
        ("fly ssh console -C 'rails db:drop'", "database-drop"),
        ("newtool git stash; git reset --hard", "git-discard"),
        ("tldr git reset --hard; newtool help git reset --hard", None),
        ("newtool -m 'git reset --hard'; pytest -k dropdb tests; svn rm src", None),
        ("gh issue create --title 'npm publish fails'; codex exec 'make it faster'", None),
    ],
)
def test_wrappers_and_commands_in_arguments(gate, command, rule):
    assert gate.rule(command) == rule


@pytest.mark.parametrize("how", ["squash", "rebase"])
def test_a_branch_whose_changes_have_landed_is_merged(gate, how):
    def commit(text):
        gate.write("docs/guide.md", text)
        gate.git("commit", "-m", text, "docs")

    gate.git("stash", "-u")
    gate.git("switch", "-c", "topic")
    commit("one\n")
    commit("one\ntwo\n")
    gate.git("switch", "main")
    gate.git("commit", "--allow-empty", "-m", "Meanwhile")
    assert gate.rule("git branch -D topic") == "git-delete-branch"
    if how == "squash":
        commit("one\ntwo\n")
    else:
        gate.git("cherry-pick", "feature..topic")
    commit("rewritten since\n")
    gate.git("switch", "feature")
    assert gate.rule("git branch -D topic") is None
    gate.git("switch", "topic")
    commit("more work\n")
    gate.git("switch", "feature")
    assert gate.rule("git branch -D topic") == "git-delete-branch"


def test_a_branch_and_its_remote_copy_do_not_keep_each_other(gate):
    gate.git("update-ref", "refs/remotes/origin/spike", "spike")
    assert gate.rule("git branch -D spike") is None
    assert gate.rule("git push origin :spike") is None
    assert gate.rule("git branch -D spike; git push origin :spike") == "git-delete-branch"


def test_clean_of_one_file_is_judged_by_what_git_would_remove(gate):
    gate.write(".git/info/exclude", "runs/\n")
    gate.write("runs/a/__pycache__/w.pyc", "x")
    assert gate.rule("git clean -fX runs/a/__pycache__/w.pyc") is None
    gate.write("runs/results.csv", "the only copy")
    assert "all of runs/" in gate.hook("git clean -fX runs/a/__pycache__/w.pyc")[0]


@pytest.mark.parametrize("command", ["rm -rf clones", "rm -rf clones/*", "git clean -ffdX"])
def test_an_ignored_folder_may_hold_a_repository_with_work(gate, command):
    for name in (".env", "certs/server.key", "data/app.db"):
        (gate.project / name).unlink()
    gate.write(".git/info/exclude", "clones/\n")
    gate.git("clone", ".", "clones/acme/lib")
    assert "unpushed" not in str(gate.hook(command)[0])
    gate.git("commit", "--allow-empty", "-m", "Mine", folder=gate.project / "clones/acme/lib")
    assert "clones/acme/lib, a repository with unpushed work" in gate.hook(command)[0]
    gate.write("clones/acme/lib/.git/config", "[damaged")
    assert "clones/acme/lib, a repository with unpushed work" in gate.hook(command)[0]
