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
