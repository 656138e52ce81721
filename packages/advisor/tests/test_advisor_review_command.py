import json
import subprocess

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from codex_advisor import changes
from codex_advisor._hookline.core.pause import Pauses
from codex_advisor.commands.review import preview, review

TOKEN = "ghp_" + "Zq7" * 12
KEY = "-----BEGIN PRIVATE KEY-----\n" + ("MIIEvQ8Zk" * 7 + "\n") * 9 + "-----END PRIVATE KEY-----\n"


def git(folder, *arguments):
    command = ["git", "-c", "protocol.file.allow=always", *arguments]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def commit(folder, files, message="Work"):
    write(folder, files)
    git(folder, "add", "--all")
    git(folder, "commit", "-m", message)


@pytest.fixture
def repo(advisor, log, monkeypatch):
    git(log.project, "init", "-b", "main")
    commit(log.project, {"app.py": "first = 1\n", "web/.env": "HIDDEN one\n" * 9})
    monkeypatch.chdir(log.project / "web")
    return log.project


def run(line, command=review):
    return CliRunner().invoke(command, line, catch_exceptions=False)


def shown(line):
    result = run(line, preview)
    assert result.exit_code == 0
    return result.stdout


@pytest.mark.parametrize(("verdict", "status"), [("plan", 0), ("correction", 1), ("stop", 1)])
def test_a_session_is_reviewed_on_request(repo, advisor, verdict, status):
    advisor.answer_with(f"Verdict: {verdict}\n1. See ghost.py.")
    result = run(f"--mode plan --focus 'the cookie {TOKEN}' --json")
    data = json.loads(result.stdout)
    assert (result.exit_code, data["verdict"]) == (status, verdict)
    assert data["findings"][0]["unverified"] == ["ghost.py"]
    assert "Fix the login." in advisor.calls[0]["prompt"]
    assert "focus on this: the cookie [redacted]" in advisor.calls[0]["prompt"]


def test_uncommitted_work_has_new_files_and_no_secrets(repo, advisor, tmp_path):
    (tmp_path / "outside").write_text("HIDDEN")
    (repo / "link").symlink_to(tmp_path / "outside")
    git(repo, "mv", "web/.env", "notes.txt")
    write(repo, {"app.py": f"second = '{TOKEN}'\n", "new dir/né.py": "fresh = 2\n", "k.txt": KEY})
    write(repo, {".env.local": "HIDDEN", "a/Server.PEM": "HIDDEN", "logo.png": "\0HIDDEN"})
    write(repo, {".s3cfg": "HIDDEN", "home/.kube/config": "HIDDEN", "ssh_host_rsa_key": "HIDDEN"})

    result = run("--uncommitted")

    prompt = advisor.calls[0]["prompt"]
    assert all(
        part in prompt for part in ("+second = '[redacted]'", "b/new dir/né.py", "+fresh = 2")
    )
    assert not any(part in prompt for part in ("HIDDEN", TOKEN, "MIIEvQ8Zk", "Fix the login"))
    assert ".env.local, a secret file" in result.stdout


def test_base_and_commit_hold_their_commits_alone(repo):
    git(repo, "switch", "-c", "topic")
    commit(repo, {"one.py": "ONE\n", "web/.env": "HIDDEN two\n"}, "Add one")
    commit(repo, {"two.py": "TWO\n"})
    git(repo, "switch", "main")
    commit(repo, {"later.py": "LATER\n"})
    git(repo, "switch", "topic")
    write(repo, {"draft.py": "DRAFT\n"})

    def holds(line):
        words, text = ("first", "ONE", "TWO", "LATER", "DRAFT", "HIDDEN", "Add one"), shown(line)
        return [word for word in words if word in text.partition("@@@ change")[2]]

    assert holds("--base main") == ["ONE", "TWO", "Add one"]
    assert holds("--commit HEAD~1") == ["ONE", "Add one"]
    assert holds("--commit HEAD~2") == ["first"]


def test_a_submodules_changes_are_shown_without_its_secrets(repo, tmp_path):
    library = tmp_path / "library"
    library.mkdir()
    git(library, "init")
    commit(library, {"lib.py": "old\n", ".env": "a\n"})
    git(repo, "submodule", "add", str(library), "lib")
    commit(repo, {})
    write(repo / "lib", {"new.py": "UNTRACKED\n"})
    assert "+++ b/lib/new.py\n@@ -0,0 +1,1 @@\n+UNTRACKED" in shown("--uncommitted")

    commit(repo / "lib", {"lib.py": "MOVED ON\n", ".env": "HIDDEN\n"})
    commit(repo, {})
    text = shown("--commit HEAD")
    assert "+++ b/lib/lib.py" in text
    assert ("+MOVED ON" in text, "HIDDEN" in text) == (True, False)
    git(repo, "submodule", "deinit", "--force", "lib")
    assert "lib, a submodule whose commits are not fetched" in shown("--commit HEAD")


def test_one_long_file_does_not_push_out_the_others(repo, advisor):
    advisor.configure(contextTokens=4000)
    write(repo, {"a.py": "数据 = 1\n" * 20_000, "z.py": "last = True\n"})
    result = run("--uncommitted")
    prompt = advisor.calls[0]["prompt"]
    assert len(prompt.encode()) < 10_000
    assert "+last = True" in prompt
    assert "more lines of a.py are omitted]" in prompt
    assert "files shortened: 1" in result.stdout


@given(st.lists(st.integers(0, 300), min_size=1, max_size=40), st.integers(600, 20_000))
def test_an_excerpt_fits_and_accounts_for_every_file(lengths, limit):
    patches = [changes._new_file(f"f{n}.py", "line\n" * size) for n, size in enumerate(lengths)]
    excerpt = changes.Change("title", patches, []).excerpt(limit, str)
    assert len(excerpt.text) <= limit
    assert excerpt.text.count("[cut for length") == excerpt.shortened
    whole = sum(patch in excerpt.text for patch in patches)
    assert whole + excerpt.shortened + excerpt.omitted == len(patches)


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("--uncommitted", "no_changes"),
        ("--base nowhere", "bad_revision"),
        ("--commit=--output=x", "bad_revision"),
        ("--thread nobody", "rollout_missing"),
    ],
)
def test_nothing_to_review_is_no_approval(repo, advisor, line, code):
    result = run(f"{line} --json")
    assert (result.exit_code, json.loads(result.stdout)["error"]["code"]) == (1, code)
    assert f"[{code}]" in run(line).stderr
    assert advisor.calls == []


def test_two_subjects_or_a_pause_send_nothing(repo, advisor):
    assert run("--uncommitted --commit HEAD").exit_code == 2
    Pauses("advisor").start()
    assert "[paused]" in run("--commit HEAD").stderr
    assert advisor.calls == []


def test_a_panel_with_a_failed_reviewer_does_not_pass(repo, advisor):
    advisor.configure(fallbackModels=["second"])
    agreed = run("--commit HEAD --panel")
    assert agreed.exit_code == 0
    assert "- Write the test first. (big #1, second #1)" in agreed.stdout

    advisor.configure(fallbackModels=["fails"])
    result = run("--commit HEAD --panel --json")
    answered, failed = json.loads(result.stdout)["reviews"]
    assert (answered["verdict"], failed["error"]["code"]) == ("plan", "provider_error")
    assert result.exit_code == 1
