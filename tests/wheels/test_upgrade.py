"""An upgrade from the last release keeps every approval and everything that was stored."""

import contextlib
import json
import os
import signal
import sys
import tarfile

import pytest

from rig import NEWEST, mcp, say, shell, wait_for
from rig.backends import Agentmemory, Crosmos
from rig.checkout import RELEASE, ROOT, git
from rig.processes import run

pytestmark = [pytest.mark.hosts(NEWEST), pytest.mark.linux_only]

BRIDGE, CROSMOS, GATE = "agentmemory-bridge", "crosmos-recall", "safety-gate"
FACT = "The staging database listens on port 6543."
QUESTION = "Which port does the staging database listen on?"
NOTE = "Releases go out on Tuesdays."
FORGOTTEN = "The office alarm is armed at midnight."
PRIVATE = "The merger with Contoso closes in March."
PROJECT_RULES = 'denied_commands = ["yarn"]\ndisabled_rules = ["publish"]\n'
VERDICTS = {
    "git reset --hard": 1,
    "make deploy": 1,  # the user's rule
    "yarn install": 1,  # the project's rule
    "npm publish": 0,  # the project's loosening, which is trusted
    "git push origin main": 0,  # allowed in this project
}


@pytest.fixture
def release(tmp_path):
    git(ROOT, "archive", "-o", tmp_path / "release.tar", RELEASE, "packages", "shared")
    with tarfile.open(tmp_path / "release.tar") as archive:
        archive.extraction_filter = lambda member, path: member
        archive.extractall(tmp_path / "release")
    return tmp_path / "release"


@pytest.fixture
def install_wheels(codex, offline, tmp_path):
    """Puts the five wheels of a checkout into one environment, which leads the user's PATH."""
    environment = tmp_path / "environment"
    run([sys.executable, "-m", "venv", "--without-pip", environment], cwd=tmp_path, env=os.environ)
    codex.env["PATH"] = os.pathsep.join([str(environment / "bin"), codex.env["PATH"]])

    def install_wheels(checkout):
        wheels = tmp_path / f"wheels-{checkout.name}"
        build = [sys.executable, "-m", "hatchling", "build", "--target=wheel", "-d", wheels]
        for package in (checkout / "packages").iterdir():
            run(build, cwd=package, env=os.environ)
        uv = [sys.executable, "-m", "uv", "pip", "install", "--no-index", "--reinstall"]
        options = ["--python", environment / "bin/python", *wheels.iterdir()]
        run([*uv, *options], cwd=tmp_path, env=os.environ | offline)

    return install_wheels


@pytest.fixture
def backends(codex):
    with Agentmemory("0.9.31", secret="a-secret-for-tests") as bridge, Crosmos() as crosmos:
        codex.env |= bridge.env | crosmos.env
        yield bridge, crosmos
        end_workers(codex)


def end_workers(codex):
    for process in codex.processes():
        with contextlib.suppress(ProcessLookupError):
            os.kill(process.pid, signal.SIGKILL)
    wait_for(lambda: not codex.processes())


def as_json(codex, *command, cwd=None):
    return json.loads(codex.command(*command, "--json", cwd=cwd).stdout)


def records(codex):
    lines = codex.command(BRIDGE, "export").stdout.splitlines()
    return {record["id"]: record for record in map(json.loads, lines)}


def verdicts(codex):
    return {line: codex.command(GATE, "check", line, check=False).returncode for line in VERDICTS}


def store_everything(codex, backends, paused, excluded):
    codex.commit({"work.py": "def saved():\n    pass\n", ".safety-gate/rules.toml": PROJECT_RULES})
    codex.write({"work.py": "def unsaved():\n    pass\n"})
    codex.git("remote", "add", "origin", "https://git.example/team/shop.git")
    config = codex.home / ".hookline/config"
    (config / GATE).mkdir(parents=True, exist_ok=True)
    (config / GATE / "rules.toml").write_text('denied_commands = ["make deploy"]\n')
    codex.command(GATE, "trust")
    codex.command(GATE, "allow", "push-protected", "--here")
    codex.command(BRIDGE, "settings", "toolDays", "365")
    codex.command("advisor-config", "set", "scripted/gpt-6-astra")
    for folder in (paused, excluded):
        codex.git("init", "-q", folder)
    for name in (GATE, BRIDGE, CROSMOS):
        codex.command(name, "pause", "--here", cwd=paused)
    codex.command(BRIDGE, "exclude", excluded)

    for backend in backends:
        backend.refuse_connections()
    codex.command(CROSMOS, "save", "--text", NOTE)
    codex.command(BRIDGE, "save", "--text", FORGOTTEN)
    [unwanted] = as_json(codex, BRIDGE, "search", "alarm")
    codex.command(BRIDGE, "forget", unwanted["id"])
    decision = {"kind": "decision", "title": "Use Postgres", "text": "Orders need transactions."}
    steps = (
        shell("git reset --hard"),
        mcp(GATE, "knowledge_save", decision),
        mcp("advisor", "advisor"),
    )
    first = codex.run(*steps, say("Understood."), prompt=FACT, bypass_trust=False)
    assert "blocked by" in first.outputs[0]
    end_workers(codex)


def stored(codex, paused):
    """What the commands show of the user's data, in the parts that later releases must keep."""
    denials = as_json(codex, GATE, "log")
    return {
        "verdicts": verdicts(codex),
        "denials": [(denial["time"], denial["rule"], denial["command"]) for denial in denials],
        "knowledge": "Use Postgres" in codex.command(GATE, "knowledge").stdout,
        "handoff": FACT in codex.command(GATE, "handoff").stdout,
        "worklog": len(codex.command(GATE, "worklog").stdout.splitlines()),
        "setting": "= 365" in codex.command(BRIDGE, "settings", "toolDays").stdout,
        "reviews": len(as_json(codex, "codex-advisor", "usage")),
        "backlogs": [as_json(codex, name, "status")["backlog"] for name in (BRIDGE, CROSMOS)],
        "paused": as_json(codex, GATE, "status", cwd=paused)["paused"],
    }


def assert_the_hooks_work(codex):
    """With no new approval, and nothing from a backend."""
    steps = shell("git reset --hard"), shell("grep -rn unsaved ."), mcp("advisor", "advisor")
    session = codex.run(*steps, prompt=QUESTION, bypass_trust=False)
    assert "blocked by" in session.outputs[0]
    assert "def unsaved" in session.outputs[1]
    assert "Handle the empty list" in session.outputs[2]
    # Recall does not repeat what the handoff has said, so the note shows that it works.
    assert any(FACT in text for text in session.context)
    recalled = codex.run(prompt="On which day do releases go out?", bypass_trust=False).context
    assert any("recalled-memory" in text and NOTE in text for text in recalled)
    end_workers(codex)


def test_upgrade_needs_no_new_approval_and_keeps_all_data(
    codex, release, repository, install_wheels, backends
):
    paused, excluded = codex.home / "paused", codex.home / "excluded"
    codex.model.outsider = say("Verdict: correction\n1. Handle the empty list.")
    names = [package.name for package in (release / "packages").iterdir()]
    install_wheels(release)
    for name in names:
        codex.install(name)
    codex.approve_hooks()
    approved = {hook["key"]: hook["currentHash"] for hook in codex.list_hooks()["hooks"]}
    store_everything(codex, backends, paused, excluded)
    before, old_records = stored(codex, paused), records(codex)
    assert all(before.values()) and all(before["backlogs"]), before
    assert before["verdicts"] == VERDICTS

    install_wheels(repository)
    assert stored(codex, paused) == before
    now = records(codex)
    assert all(record.items() <= now[id].items() for id, record in old_records.items())
    assert_the_hooks_work(codex)  # through the launchers that the release wrote

    for name in names:
        codex.install(name)
    trusted = [hook for hook in codex.list_hooks()["hooks"] if hook["trustStatus"] == "trusted"]
    assert {hook["key"]: hook["currentHash"] for hook in trusted} == approved
    assert_the_hooks_work(codex)
    assert verdicts(codex) == VERDICTS
    assert "work.py" in codex.command("graph-memory", "locate", "unsaved").stdout
    for folder in (paused, excluded):
        codex.run(prompt=PRIVATE, cwd=folder, bypass_trust=False)
    texts = [record["text"] for record in records(codex).values()]
    assert PRIVATE not in texts and FORGOTTEN not in texts

    end_workers(codex)
    for name, backend in zip((BRIDGE, CROSMOS), backends, strict=True):
        backend.accept_connections()
        codex.command(name, "sync")
        assert sum(FACT in text for text in backend.texts()) == 1
        assert PRIVATE not in backend.traffic and FORGOTTEN not in backend.traffic
    assert NOTE in backends[1].traffic
