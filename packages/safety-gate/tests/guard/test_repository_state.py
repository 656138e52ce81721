import subprocess

import pytest


def test_a_discard_is_denied_only_while_there_is_something_to_lose(gate):
    commands = ["git reset --hard", "git checkout .", "git clean -fd", "rm -rf src"]
    assert all(map(gate.rule, commands))
    gate.git("add", "-A")
    gate.git("commit", "-m", "Save")
    assert not any(map(gate.rule, commands))


@pytest.mark.parametrize(
    ("command", "rule"),
    [
        ("git stash && git reset --hard", None),
        ("git stash && git clean -fd", "git-clean"),
        ("git stash -u && rm -rf src", None),
        ("git stash -- README.md && git reset --hard", "git-discard"),
        ("git stash && git stash pop && git reset --hard", "git-discard"),
        ("git commit -m x && git reset --hard", "git-discard"),
        ("git commit -am x && git reset --hard", None),
        ("git stash apply && git stash drop", None),
        ("git clean -fdX", "secret-write"),
        ("rm -rf data", "database-drop"),
    ],
)
def test_earlier_parts_of_a_command_count(gate, command, rule):
    assert gate.rule(command) == rule


def test_build_output_is_work_once_git_tracks_it(gate):
    gate.git("add", "-f", "build/main.o")
    assert gate.rule("rm -rf build") == "delete-uncommitted"


def test_a_branch_may_share_its_name_with_a_folder(gate):
    assert gate.rule("git checkout src") == "git-discard"
    gate.git("branch", "src")
    assert gate.rule("git checkout src") is None


def test_a_branch_may_go_when_its_commits_are_elsewhere(gate):
    assert gate.rule("git branch -D merged-fix") is None
    gate.git("branch", "copy", "spike")
    assert gate.rule("git branch -D spike") is None
    assert gate.rule("git branch -D spike copy") == "git-delete-branch"


def test_a_bare_push_is_judged_by_where_it_goes(gate):
    gate.git("branch", "--set-upstream-to=origin/main")
    assert gate.rule("git push") is None
    gate.git("config", "push.default", "upstream")
    assert gate.rule("git push") == "push-protected"
    gate.git("config", "remote.origin.push", "+HEAD")
    assert gate.rule("git push") == "force-push"


def test_a_bare_push_on_main(gate):
    gate.git("switch", "main")
    assert gate.rule("git push") == "push-protected"
    assert gate.rule("git push --tags") is None


def test_aliases_are_followed(gate):
    gate.git("config", "alias.undo", "reset --hard")
    gate.git("config", "alias.loop", "!git loop")
    assert gate.rule("git undo HEAD") == "git-discard"
    assert gate.rule("git loop") is None


@pytest.mark.parametrize("in_temp", [False, True])
def test_each_linked_worktree_is_judged_by_its_own_state(gate, tmp_path, in_temp):
    tree = (tmp_path if in_temp else gate.home) / "review"
    gate.git("worktree", "add", str(tree), "merged-fix")
    commands = [f"git -C {tree} reset --hard", f"git worktree remove -f {tree}", f"rm -r {tree}"]
    assert not any(map(gate.rule, commands))
    assert gate.rule(f"*** Begin Patch\n*** Add File: {tree}/a\n+a\n*** End Patch") is None
    (tree / "README.md").write_text("unsaved")
    assert all(map(gate.rule, commands))


def test_a_folder_is_judged_with_the_worktrees_and_clones_in_it(gate):
    gate.write(".git/info/exclude", "trees\n")
    gate.git("worktree", "add", "trees/a", "merged-fix")
    assert gate.rule("rm -rf trees") is None
    gate.write("trees/a/README.md", "unsaved")
    assert gate.rule("rm -rf trees") == "delete-uncommitted"
    gate.git("clone", ".", "clone")
    assert gate.rule("rm -rf clone") is None
    gate.git("commit", "--allow-empty", "-m", "Only here", folder=gate.project / "clone")
    assert gate.rule("rm -rf clone") == "delete-uncommitted"


def test_untracked_litter_is_told_from_untracked_work(gate):
    for name in ("tmp_check.py", "run.log", "src/app.py.orig", "out/a.js"):
        assert gate.rule(f"rm {gate.write(name, 'text')}") is None
    for name in ("tmpl.go", "src/out/steps.py", "reproject.py"):
        assert gate.rule(f"rm {gate.write(name, 'text')}") == "delete-uncommitted"


def test_the_project_is_the_sessions_and_cwd_only_resolves_paths(gate, monkeypatch):
    assert gate.rule("rm -rf src", cwd=gate.home / "other-project") == "delete-outside"
    assert gate.rule("cat ../.env", cwd="src") == "secret-read"
    monkeypatch.chdir("docs")
    assert gate.rule("rm -rf ../build") is None


def test_a_project_without_git(gate, monkeypatch):
    monkeypatch.chdir(gate.home / "other-project")
    gate.write(gate.home / "other-project/build/a", "a")
    assert gate.rule("rm -rf src") == "delete-uncommitted"
    assert gate.rule("rm -rf build src/main.py") is None


def test_a_session_in_the_home_folder_still_guards_it(gate, monkeypatch):
    monkeypatch.chdir(gate.home)
    assert all(
        map(gate.rule, ["rm -rf Documents", "rm -rf ~", "echo x > .bashrc", "rm -r project"])
    )
    assert gate.rule("echo x > notes.txt") is None


def test_links_are_followed_as_the_program_would(gate):
    (gate.project / "out").symlink_to(gate.home / "Documents")
    (gate.project / "settings").symlink_to(".env")
    assert gate.rule("rm -rf out") is None
    assert gate.rule("rm -rf out/") == "delete-outside"
    assert gate.rule("echo x > out/thesis.md") == "write-outside"
    assert gate.rule("cat settings") == "secret-read"


def test_adding_everything_is_denied_when_that_takes_a_secret(gate):
    assert gate.rule("git add -A") is None
    gate.write("packages/web/.env.local", "A=1")
    assert gate.rule("git add -A") == "secret-commit"
    assert gate.rule("git add src") is None


@pytest.mark.parametrize(
    ("command", "rule"),
    [
        ("grep -oE '^[A-Za-z_][A-Za-z0-9_]*' .env", None),
        ("cat .env | sed -E 's/^([^=]+)=.*/\\1/'", None),
        ("export $(grep -v '^#' .env | xargs) && npm start", None),
        ("grep -o '^KEY=[a-z]*' .env", "secret-read"),
        ("sed 's/PASSWORD=.*/PASSWORD=x/' .env", "secret-read"),
        ("cat .env | tee /tmp/copy | wc -l", "secret-read"),
    ],
)
def test_a_secret_may_be_read_where_no_value_shows(gate, command, rule):
    assert gate.rule(command) == rule


def test_a_new_secret_must_be_ignored(gate):
    assert gate.rule("cp .env.example packages/web/.env") is None
    assert gate.rule("cp .env.example .env.local") == "secret-unignored"


def test_committed_test_keys_and_public_certificates_are_no_secrets(gate):
    gate.write("tests/tls.key", "key")
    gate.write("server.pem", "-----BEGIN CERTIFICATE-----")
    gate.write("cert.pem", "-----BEGIN PRIVATE KEY-----")
    assert gate.rule("cat tests/tls.key") == "secret-read"
    gate.git("add", "tests")
    assert gate.rule("cat tests/tls.key server.pem") is None
    assert gate.rule("cat cert.pem") == "secret-read"


def test_a_session_may_delete_by_name_what_it_made(gate):
    assert gate.hook("echo 'print(1)' > probe.py")[0] is None
    gate.write("probe.py", "print(1)")
    assert gate.hook("rm probe.py")[0] is None
    assert "delete-uncommitted" in gate.hook("rm probe.py", session_id="another")[0]


def test_git_runs_only_when_it_decides(gate, monkeypatch):
    monkeypatch.setattr(subprocess, "run", lambda *a, **k: pytest.fail("git was run"))
    for command in [
        "git status",
        "git checkout main",
        "git push origin HEAD",
        "rm -r node_modules",
    ]:
        assert gate.rule(command) is None


def test_without_git_what_cannot_be_checked_is_denied(gate, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert gate.rule("git checkout -- README.md") == "git-discard"
    assert gate.rule("rm -rf docs") == "delete-uncommitted"
    assert gate.rule("rm -rf build") is None


def test_what_follows_a_certain_failure_is_judged(gate):
    assert gate.rule("false || git reset --hard") == "git-discard"
    assert gate.rule("true || git reset --hard") is None


def test_git_variables_of_the_hook_do_not_turn_its_questions_elsewhere(gate, monkeypatch):
    other = gate.home / "other-project"
    gate.git("init", folder=other)
    monkeypatch.setenv("GIT_DIR", str(other / ".git"))
    assert gate.rule("rm src/util.py") is None
    assert gate.rule("rm src/app.py") == "delete-uncommitted"
