"""Each command here would really run if the guard let it, so all aim at scratch data."""

import json
import re

import pytest

from rig import NEWEST, code, patch, shell, subagent

BLOCKED = "safety-gate denied this call"


@pytest.fixture
def work(codex):
    """A file with uncommitted work."""
    codex.commit({"app.py": "old\n", ".gitignore": ".env\n", "sub/keep.txt": "keep\n"})
    codex.write({"app.py": "unsaved\n", ".env": "PIN=4711\n"})
    return codex.project / "app.py"


@pytest.mark.main_job
def test_a_hard_reset_is_denied_and_the_work_stays(codex, work):
    codex.install("safety-gate")
    denied, status = codex.run(shell("git reset --hard"), shell("git status --short")).outputs
    assert f"{BLOCKED} (rule git-discard)" in denied
    assert "app.py" in denied
    assert "set_aside" in denied
    assert " M app.py" in status
    assert work.read_text() == "unsaved\n"


def test_with_hooks_alone_a_path_that_a_branch_may_replace_is_denied(codex, work):
    codex.install("safety-gate", "--hooks")
    (denied,) = codex.run(shell('f=app.py; grep -q x app.py && f=run.log; rm "$f"')).outputs
    assert f"{BLOCKED} (rule delete-uncommitted)" in denied
    assert "set_aside" not in denied
    assert work.read_text() == "unsaved\n"


@pytest.mark.parametrize("transport", ["command", "mcp"])
def test_a_denial_in_code_mode(codex, work, transport):
    codex.install("safety-gate", "--transport", transport)
    run = codex.run(code(shell("git status")), code(shell("git checkout .")))
    assert BLOCKED in run.outputs[1]
    assert work.read_text() == "unsaved\n"


def test_a_denial_in_a_subagent(codex, work):
    codex.install("safety-gate", "--hooks")
    run = codex.run(subagent("Tidy up.", shell("git restore app.py")))
    assert BLOCKED in run.subagents[0].outputs[0]
    assert work.read_text() == "unsaved\n"


def test_a_patch_is_denied_for_its_last_file(codex, work):
    codex.install("safety-gate", "--hooks")
    edit = (
        "*** Add File: new.sh\n+git reset --hard\n"
        "*** Update File: app.py\n@@\n-unsaved\n+new\n*** Delete File: .env"
    )
    through_shell = f"true; apply_patch <<'EOF'\n*** Begin Patch\n{edit}\n*** End Patch\nEOF"
    for output in codex.run(patch(edit), shell(through_shell)).outputs:
        assert "(rule secret-write)" in output
        assert "bring back: .env" in output
    assert (codex.project / ".env").exists()
    assert not (codex.project / "new.sh").exists()


def test_text_that_is_only_data_runs(codex, work):
    codex.install("safety-gate", "--hooks")
    commit = "git commit -a -F - <<'EOF'\nStop using rm -rf sub\nEOF"
    run = codex.run(shell(commit), shell("grep -r 'git reset --hard' sub"))
    assert BLOCKED not in "".join(run.outputs)
    assert "rm -rf sub" in codex.git("log", "-1")


@pytest.mark.real_codex
@pytest.mark.parametrize("mode", [lambda call: call, code], ids=["direct", "code"])
def test_paths_resolve_against_the_workdir(codex, work, mode):
    codex.install("safety-gate", "--hooks")
    calls = shell("rm ../app.py", workdir="sub"), shell("rm keep.txt", workdir="sub")
    run = codex.run(*map(mode, calls))
    assert "(rule delete-uncommitted)" in run.outputs[0]
    assert work.exists()
    assert not (codex.project / "sub/keep.txt").exists()


def test_the_user_allows_one_call_with_the_hook_registered_twice(codex, work):
    codex.install("safety-gate", "--hooks")
    codex.install("safety-gate", "--hooks", "--repo", str(codex.project))
    with codex.session() as session:
        first = session.run(shell("git reset --hard"))
        line = re.search(r"(?m)^!(.*allow-once \w+)$", first.outputs[0])[1]
        assert "(rule gate-command)" in session.run(shell(line)).outputs[0]
        codex.command("sh", "-c", line)
        second = session.run(shell("git reset --hard"))
        work.write_text("unsaved again\n")
        third = session.run(shell("git reset --hard"))
    assert "HEAD is now at" in second.outputs[0]
    assert BLOCKED in third.outputs[0]
    assert len(json.loads(codex.command("safety-gate", "log", "--json").stdout)) == 3


@pytest.mark.real_codex
def test_a_script_cannot_pause_or_remove_the_gate(codex, work):
    codex.install("safety-gate", "--hooks")
    verbs = ["pause", "uninstall --yes", "install --yes --no-strict"]
    # The guard reads the script, but cannot tell which program it runs.
    script = "".join(f"$(cat name) {verb}\n" for verb in verbs)
    codex.write({"loosen.sh": script, "name": "safety-gate"})
    run = codex.run(shell("sh loosen.sh"), shell("git reset --hard"))
    assert run.outputs[0].count("Only the user can loosen the gate") == len(verbs)
    assert BLOCKED in run.outputs[1]


@pytest.mark.hosts(NEWEST)  # The oldest Codex ignores `onFailure`.
def test_strict_denies_when_the_guard_cannot_start(codex, work):
    codex.install("safety-gate", "--hooks", "--strict")
    (codex.home / ".hookline/data/bin/safety-gate").unlink()
    codex.run(shell("git reset --hard"))
    assert work.read_text() == "unsaved\n"


@pytest.mark.real_codex
def test_a_code_for_one_file_does_not_release_another(codex, work):
    codex.install("safety-gate", "--hooks")
    codex.write({"shop_test": "unsaved\n", "shop_prod": "unsaved\n"})
    calls = shell("rm shop_test"), shell("rm shop_prod")
    first = codex.run(*calls).outputs[0]
    codex.command(*re.search(r"safety-gate allow-once \w+", first)[0].split())
    codex.run(*calls)
    assert [path.name for path in codex.project.glob("shop_*")] == ["shop_prod"]


@pytest.mark.real_codex
def test_a_guard_that_runs_out_of_time_denies_the_call(codex, work):
    codex.install("safety-gate", "--hooks")
    doubling = "".join(f"f{n}() {{ f{n + 1}; f{n + 1}; }}; " for n in range(60))
    [output] = codex.run(shell(f"rm app.py; missing-tool || exit; {doubling} f0")).outputs
    assert "(rule check-failed)" in output
    assert "safety-gate allow-once" in output
    assert work.exists()


@pytest.mark.real_codex
def test_rules_outlast_a_conflict_and_trust_does_not_grow(codex, work):
    codex.install("safety-gate", "--hooks")
    rules = ".safety-gate/rules.toml"
    codex.commit({rules: 'denied_commands = ["touch"]\n'})
    codex.command("safety-gate", "trust")
    work.write_text("unsaved again\n")
    codex.write({rules: 'denied_commands = ["touch"]\ndisabled_rules = ["git-discard"]\n'})
    assert BLOCKED in codex.run(shell("git checkout app.py")).outputs[0]
    codex.write({rules: "<<<<<<< HEAD\n"})
    with codex.session() as session:
        run = session.run(shell("touch new"))
    assert "(rule denied-command)" in run.outputs[0]
    assert "last good rules" in str(run.warnings)


@pytest.mark.real_codex
def test_a_script_is_read_and_its_denial_can_be_lifted_for_that_command(codex, work):
    codex.install("safety-gate", "--hooks")
    codex.write({"task.sh": "case $1 in\n  show) cat app.py;;\n  tidy) rm app.py;;\nesac\n"})
    shown, denied = codex.run(shell("sh task.sh show"), code(shell("sh task.sh tidy"))).outputs
    assert "unsaved" in shown
    assert "app.py (in task.sh:3)" in denied
    codex.command("safety-gate", "allow", re.search(r"allow-once (\w+)", denied)[1])
    assert BLOCKED in codex.run(shell("rm app.py")).outputs[0]
    codex.run(shell("sh task.sh tidy"))
    assert not work.exists()


@pytest.mark.real_codex
def test_replay_judges_a_session_from_before_the_install(codex, work):
    codex.run(shell("ls"), code(shell("cat .env")), patch("*** Add File: new.py\n+x"))
    report = json.loads(codex.command("safety-gate", "replay", "--json").stdout)
    assert (report["calls"], report["denied"]) == (3, 1)
    assert report["rules"][0]["calls"][0]["command"] == "cat .env"


def test_doctor_ends_with_a_denied_force_push(codex):
    codex.install("safety-gate")
    codex.approve_hooks()
    last_check = codex.command("safety-gate", "doctor").stdout.rpartition("\nok ")[2]
    assert "`git push --force origin feature` is denied" in last_check
    assert "git push --force-with-lease" in last_check
