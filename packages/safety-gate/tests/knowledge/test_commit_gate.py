import json
import os
import sys

import pytest
from click.testing import CliRunner

from codex_safety_gate.__main__ import INTEGRATION
from codex_safety_gate._hookline.core.cli.install import install
from codex_safety_gate._hookline.core.events import PreToolUse
from codex_safety_gate.guard import commit_gate

NONE = "#!axme pr=none repo=acme/shop"
GH = """\
import json, sys, time
requests = json.load(open(sys.argv[0] + ".json"))
if requests == "hang":
    time.sleep(600)
if sys.argv[-1] == "acme/other":
    requests = [{"number": 1, "state": "OPEN", "headRefName": "cart"}]
elif requests == "fail" or sys.argv[-2:] != ["--repo", "acme/shop"]:
    sys.exit("not logged in")
if sys.argv[2] == "view":
    print(json.dumps(next(r for r in requests if str(r["number"]) == sys.argv[3])))
else:
    print(json.dumps([r for r in requests if r["headRefName"] == sys.argv[4]]))
"""


@pytest.fixture
def github(tmp_path, monkeypatch):
    """Sets what a stand-in for `gh` knows."""
    gh = tmp_path / "gh"
    gh.write_text(f"#!{sys.executable} -IS\n{GH}")
    gh.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setattr(commit_gate, "SECONDS", 60)

    def know(requests):
        gh.with_suffix(".json").write_text(json.dumps(requests))

    know([request(7, "MERGED", "cart"), request(8, "OPEN", "other")])
    return know


def request(number, state, branch):
    return {"number": number, "state": state, "headRefName": branch}


@pytest.fixture
def objection(shop, github):
    def judge(command):
        payload = {"tool_name": "Bash", "tool_input": {"command": command}}
        return commit_gate.denial_reason(PreToolUse(payload, "safety-gate"))

    return judge


@pytest.mark.parametrize(
    "command",
    [
        "git commit -m x",
        "make && /usr/bin/git -C . -c a=b push",
        "env A=1 git commit",
        "uv run git commit",
        "bash -c 'git commit'",
        f'git commit -m "x {NONE}"',
        f"git commit -F - <<'EOF'\nx\n{NONE}\nEOF",
        "git commit #!axme pr=none",
        "git commit #!axme pr=seven repo=acme/shop",
        "git commit #!axme pr=7 repo=$(id)/x",
        "git commit #!axme pr=7 repo=--web/x",
    ],
)
def test_missing_or_quoted_marker_shows_the_format(objection, command):
    assert commit_gate.FORMAT in objection(command)


@pytest.mark.parametrize(
    "command",
    [
        "git log --grep commit",
        "echo git commit",
        "rg 'git push' docs",
        "git stash push",
        "cd /tmp && git commit -m x",
        f"git switch -c next && git commit -m x && git push -u origin HEAD {NONE}",
        f"git checkout -b next; git commit -m x {NONE}.",
        "git switch other && git commit -m x #!axme pr=8 repo=acme/shop",
        "git push origin --delete cart #!axme pr=7 repo=acme/shop",
        f"git push origin cart:next {NONE}",
    ],
)
def test_call_that_adds_nothing_to_a_merged_branch_passes(objection, command):
    assert objection(command) is None


@pytest.mark.parametrize(
    "command",
    [
        "git commit -m x #!axme pr=7 repo=acme/shop",
        f"git commit -m x {NONE}",
        "git commit -m x #!axme pr=8 repo=acme/shop",
        f"git checkout -- . && git push {NONE}",
        f"git push -o ci.skip origin {NONE}",
        f"git switch -c next && git push origin HEAD:refs/heads/cart {NONE}",
        f"git commit -F - <<'EOF' {NONE}\nmessage\nEOF",
    ],
)
def test_merged_branch_is_refused_whatever_the_marker_claims(objection, command):
    assert "#7 of acme/shop is merged" in objection(command)


@pytest.mark.parametrize("number", ["none", "1"])
def test_marker_cannot_turn_the_question_to_another_repository(objection, git, number):
    git("remote", "add", "origin", "git@github.com:Acme/shop.git")
    assert "#7 of acme/shop is merged" in objection(
        f"git commit #!axme pr={number} repo=acme/other"
    )


def test_without_gh_nothing_is_blocked(objection, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path / "nothing"))
    assert objection("git commit -m x") is None


def test_switch_takes_a_branch_though_a_folder_has_its_name(objection, shop):
    (shop / "docs").mkdir()
    assert objection(f"git switch docs && git commit -m x {NONE}") is None
    assert "is merged" in objection(f"git checkout docs && git commit -m x {NONE}")


def test_server_that_runs_the_gate_is_given_the_login_of_gh(shop):
    arguments = ["--commit-gate", "--transport", "mcp", "--dry-run"]
    result = CliRunner().invoke(install(INTEGRATION), arguments)
    assert '"GH_CONFIG_DIR"' in result.output


def test_newer_open_request_for_the_branch_passes(objection, github):
    github([request(9, "OPEN", "cart"), request(7, "MERGED", "cart")])
    assert objection(f"git commit {NONE}") is None


def test_marker_that_would_swallow_a_command_is_refused(objection):
    assert "drops all" in objection(f"git commit -m x {NONE} && git push {NONE}")


@pytest.mark.parametrize("fault", ["fail", "hang"])
def test_without_an_answer_only_a_branch_never_pushed_passes(
    objection, github, git, monkeypatch, fault
):
    github(fault)
    monkeypatch.setattr(commit_gate, "SECONDS", 0.3)
    assert "unknown" in objection("git commit #!axme pr=7 repo=acme/shop")
    assert objection(f"git commit {NONE}") is None
    git("update-ref", "refs/remotes/origin/cart", "HEAD")
    assert "unknown" in objection(f"git commit {NONE}")
