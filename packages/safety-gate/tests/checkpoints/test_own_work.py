"""What the guard, the user and the model make of the checkpoints."""

import json

import pytest

from codex_safety_gate.checkpoints import store
from codex_safety_gate.settings import SETTINGS


def patch(*lines):
    return "\n".join(["*** Begin Patch", *lines, "*** End Patch"])


@pytest.mark.parametrize("first_hooks_only", [False, True])
@pytest.mark.parametrize(
    ("made", "command"),
    [
        ("mkdir probe; echo x > probe/t.py", "rm -r probe"),
        ("git archive -o snap.zip HEAD", "rm snap.zip"),
        ("echo x >> src/clean.py", "git restore src/clean.py"),
        ("echo x > a.py; mv a.py b.py", patch("*** Delete File: b.py")),
        ("echo x > a.py", "cp src/clean.py a.py"),
        ("echo x > src/a.py", "git clean -f src"),
    ],
)
def test_the_session_may_remove_its_own_work(project, first_hooks_only, made, command):
    agent = project.session(first_hooks_only=first_hooks_only)
    agent.program(made)
    assert project.session("two").denial(command)
    assert agent.denial(command) is None


def test_a_checkout_with_converted_line_endings_is_clean(project, agent):
    project.sh("git config core.autocrlf true; rm src/clean.py; git checkout src/clean.py")
    agent.program("echo x >> src/clean.py")
    assert agent.denial("git restore src/clean.py") is None


@pytest.mark.parametrize(
    ("agents", "users", "command"),
    [
        ("echo x >> src/changed.py", "true", "git restore src/changed.py"),
        ("echo x > made.py", "echo user >> made.py", "rm made.py"),
        ("mkdir d; echo x > d/made.py", "echo user > d/theirs.py", "rm -r d"),
        ("mv notes.md moved.md", "true", "rm moved.md"),
        ("mv notes.md moved.md; sed -i s/m/M/ moved.md", "true", "rm moved.md"),
        ("mv notes.md src/clean.py", "true", "git restore src/clean.py"),
        ("head -c 2000000 /dev/zero > big.bin", "true", "rm big.bin"),
    ],
)
def test_the_users_work_stays_theirs(project, agent, agents, users, command):
    SETTINGS.save("checkpointFileMb", 1)
    agent.program(agents)
    project.sh(users)
    assert agent.denial(command)


@pytest.mark.parametrize(
    "calls",
    [
        ["git stash -qu", "git stash pop -q"],
        ["mv notes.md $TMPDIR/away", "mv $TMPDIR/away notes.md"],
    ],
)
def test_work_that_leaves_and_returns_stays_the_users(project, agent, home, monkeypatch, calls):
    (home / "temp").mkdir()
    monkeypatch.setenv("TMPDIR", str(home / "temp"))
    for call in calls:
        agent.run(call)
    assert agent.denial("rm notes.md")


def test_what_appears_after_a_turn_without_a_stop_is_not_the_sessions(project):
    agent = project.session(first_hooks_only=True)
    agent.whole_turn("true")
    project.write("draft.md", "the user's")
    assert agent.denial("rm draft.md")


def test_ignored_files_go_only_if_the_checkpoint_holds_them(project, agent):
    SETTINGS.save("checkpointFileMb", 1)
    project.write("data/deep/model.pt", bytes(2_000_000))
    project.write("build/huge.o", bytes(2_000_000))
    for command in ("rm -r data", "rm data/deep/model.pt", "git clean -fX data", "rm -r data/deep"):
        assert "data/deep/model.pt" in agent.denial(command), command
    agent.run("rm -r build data/upload.pdf")
    project.undo()
    assert project.read("data/upload.pdf") == "only\n"


@pytest.mark.parametrize(
    "command", ["cat {}", "sqlite3 {} .dump", "mytool {}", "cp {} x", "safety-gate diff"]
)
def test_the_store_is_closed_to_the_agent(agent, command):
    agent.whole_turn("true")
    assert "rule gate-" in agent.denial(command.format(store.path()))


@pytest.mark.parametrize(
    ("effect", "path"),
    [
        ("rm notes.md", "notes.md"),
        (": > data/upload.pdf", "data/upload.pdf"),
        ("rm src/clean.py", "src/clean.py"),
        ("git checkout -q .", "src/changed.py"),
    ],
)
def test_lost_work_is_told_once_to_both(agent, effect, path):
    agent.whole_turn(effect)
    ((notice,), (context,)) = agent.notices, agent.context
    assert notice.startswith(f"safety-gate: `mytool` deleted, emptied or reverted {path}.")
    assert notice.endswith("safety-gate undo --yes")
    assert path in context


def test_a_loss_found_at_the_turns_end_reaches_the_model_with_the_next_prompt(project, agent):
    agent.begin("mytool")
    project.sh("rm notes.md")
    agent.stop()
    assert (len(agent.notices), agent.context) == (1, [])
    agent.fire("UserPromptSubmit", prompt="go on")
    assert "notes.md" in agent.context[0]


def test_ordinary_work_says_nothing(project, agent):
    project.write("debug.log", "x")
    agent.program("echo x >> notes.md; echo x > made; mv data/upload.pdf data/a.pdf; rm debug.log")
    agent.program("rm made; git commit -qam all")
    agent.run("rm src/clean.py")
    agent.run("git stash -qu")
    agent.stop()
    assert agent.notices == agent.context == []


def test_the_undo_tool_leaves_the_gates_files_to_the_user(project, agent):
    agent.whole_turn(
        "rm notes.md; mkdir .safety-gate; echo 'denied_paths = []' > .safety-gate/rules.toml"
    )
    assert ".safety-gate/rules.toml (only you can" in project.tool("undo")
    assert project.read("notes.md") == "mine\n"
    assert project.read(".safety-gate/rules.toml")
    assert "outside this project" in project.tool("undo", paths=["../x"])


def test_work_is_set_aside_until_the_user_restores_it(project, agent, home):
    (home / ".codex").mkdir(exist_ok=True)
    (home / ".codex/config.toml").write_text('[mcp_servers.safety-gate]\ncommand = "safety-gate"\n')
    project.sh("rm src/clean.py; mkdir new; echo x > new/run; chmod 700 new/run; git add new")
    before, repository = project.state(), project.state(project.root / ".git")
    assert "set_aside" in agent.denial("git checkout .")
    assert "notes.md" in project.tool("set_aside", paths=["."], reason="a clean start")
    assert project.sh("git diff HEAD --stat; git ls-files -o --exclude-standard") == ""
    assert project.read("data/upload.pdf") == "only\n"
    assert project.state(project.root / ".git").keys() == repository.keys()
    (entry,) = json.loads(project.cli("aside", "list", "--json"))
    project.write("notes.md", "a new one")
    assert "all but notes.md" in project.cli("aside", "restore", entry["id"])
    assert project.read("notes.md") == "a new one"
    project.sh("rm notes.md")
    project.cli("aside", "restore", entry["id"])
    assert project.state() == before
    assert project.cli("aside") == "Nothing is set aside.\n"


def test_a_change_of_mode_alone_is_set_aside_and_restored(project):
    project.sh("chmod +x src/clean.py")
    before = project.state()
    project.tool("set_aside", paths=["src/clean.py"])
    assert project.state() != before
    (entry,) = json.loads(project.cli("aside", "list", "--json"))
    project.cli("aside", "restore", entry["id"])
    assert project.state() == before


@pytest.mark.parametrize("replacement", ["ln -s ../elsewhere src", "echo text > src"])
def test_nothing_is_set_aside_through_what_has_replaced_a_folder(project, home, replacement):
    project.sh(f"mv src ../elsewhere; {replacement}")
    before = project.state(), project.state(home / "elsewhere")
    assert project.tool("set_aside", paths=["."]).startswith("Error")
    assert (project.state(), project.state(home / "elsewhere")) == before


def test_what_is_set_aside_is_outside_the_limits_until_it_is_dropped(project, agent):
    SETTINGS.save("checkpointFileMb", 1)
    SETTINGS.save("checkpointTotalMb", 1)
    project.write("data/model.pt", bytes(3_000_000))
    project.tool("set_aside", paths=["data"])
    agent.whole_turn("echo x > x")
    (entry,) = json.loads(project.cli("aside", "list", "--json"))
    assert sorted(entry["files"]) == ["data/model.pt", "data/upload.pdf"]
    project.cli("aside", "drop", entry["id"], stdin="n\n")
    assert "Dropped" in project.cli("aside", "drop", entry["id"], "--yes")
    assert "Nothing was set aside as" in project.cli("aside", "restore", entry["id"])


@pytest.mark.parametrize(
    "path",
    [".env", "../outside.txt", "out/outside.txt", ".safety-gate", ".git/HEAD", "data", "src", "."],
)
def test_the_rules_bind_what_may_be_set_aside(project, home, path):
    project.sh("echo K=v > .env; echo x > ../outside.txt; ln -s .. out")
    project.write(".safety-gate/rules.toml", 'denied_paths = ["*.pdf"]\nread_only_paths = ["src/"]')
    before = project.state(home / "project")
    assert project.tool("set_aside", paths=[path]).startswith("Error")
    assert project.state() == before
    assert (home / "outside.txt").exists()


def test_setting_aside_is_no_loss_and_no_change_of_a_running_call(project, agent):
    call, _ = agent.begin("mytool")
    project.tool("set_aside", paths=["notes.md"])
    agent.end(call)
    assert (agent.notices, project.history()) == ([], [])
