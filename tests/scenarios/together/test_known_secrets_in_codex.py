"""A secret that comes back with nothing to know it by is kept out of all that is stored or sent."""

import json

import pytest

import rig
from rig import compaction, mcp, say, shell, subagent, wait_for
from rig.backends import Agentmemory, Crosmos, empty_store

PRIVATE = "Blue-Heron-Lamp"
IN_FILE = "Green-Otter-Kettle"
IN_ENVIRONMENT = "Amber-Finch-Ladder"
ALL = f"{PRIVATE} {IN_FILE} {IN_ENVIRONMENT}"
PROMPT = f"Log in with <private>ann / {PRIVATE}</private> and check the staging shop."


@pytest.fixture(autouse=True)
def secrets(codex):
    codex.commit({".gitignore": ".env\n", "work.txt": "saved\n"})
    codex.write({".env": f"DB_PASSWORD={IN_FILE}\nPOSTGRES_PASSWORD=postgres\n"})
    codex.env["DEPLOY_TOKEN"] = IN_ENVIRONMENT


def leaked(text):
    return [value for value in ALL.split() if value in text]


def stored(codex):
    folders = [codex.home / ".hookline", codex.project / ".safety-gate"]
    paths = [path for folder in folders for path in folder.rglob("*") if path.is_file()]
    return "".join(path.read_text(errors="replace") for path in paths)


def test_memory_and_its_backends_never_get_them(codex):
    codex.install("agentmemory-bridge")
    codex.install("crosmos-recall")
    with Agentmemory() as agentmemory, Crosmos() as crosmos:
        codex.env |= agentmemory.env | crosmos.env
        first = codex.run(
            shell("cut -d= -f2 .env; echo DB_PASSWORD=rotated >.env"),
            mcp("agentmemory-bridge", "memory_save", {"content": f"The shop takes {ALL}"}),
            mcp("agentmemory-bridge", "memory_recall", {"query": f"shop {ALL}"}),
            compaction(),
            subagent("Try the login", shell(f"echo child {ALL}"), say("It works.")),
            say(f"I logged in to the staging shop with {ALL} as postgres."),
            prompt=PROMPT,
        )
        del codex.env["DEPLOY_TOKEN"]
        codex.run(say(f"Resumed with {ALL}"), prompt=f"Is it still {ALL} there?", resume=first)
        for backend in (agentmemory, crosmos):
            wait_for(lambda backend=backend: "Resumed with" in "".join(backend.texts()))
        later = "".join(codex.run(prompt="How did you log in to the staging shop?").context)
        assert "[redacted] [redacted] [redacted] as postgres" in later
        assert leaked(agentmemory.traffic + crosmos.traffic + stored(codex) + later) == []
        empty_store(codex.home)


@pytest.mark.hosts(rig.STUB)
def test_a_value_that_became_a_secret_after_it_was_stored_is_not_recalled(codex):
    codex.install("crosmos-recall")
    codex.run(say("Understood."), prompt="The staging shop opens with Red-Fox-Teapot.")
    codex.write({".env": "SHOP_PASSWORD=Red-Fox-Teapot\n"})
    recalled = "".join(codex.run(prompt="What does the staging shop open with?").context)
    assert "opens with [redacted]" in recalled


def test_the_gate_keeps_them_out_of_handoffs_knowledge_and_its_log(codex):
    codex.install("safety-gate")
    codex.write({"work.txt": "unsaved\n"})
    entry = {"kind": "lesson", "title": f"Use {PRIVATE}", "text": f"The shop takes {ALL}"}
    run = codex.run(
        shell(f"git reset --hard # {ALL}"),
        mcp("safety-gate", "knowledge_save", entry),
        shell(f"true {ALL}"),
        say(f"Logged in with {ALL}"),
        prompt=PROMPT,
    )
    assert "blocked by" in run.outputs[0]
    assert "Saved lessons/" in run.outputs[1]
    assert "Logged in with [redacted]" in "".join(codex.run().context)
    assert leaked(stored(codex)) == []


def test_the_reviewer_never_gets_them(codex):
    path = codex.home / ".config/codex-advisor/advisor.json"
    path.parent.mkdir(parents=True)
    path.write_text(json.dumps({"modelKey": "scripted/gpt-6-astra", "includeDiff": True}))
    codex.install("advisor")
    codex.model.outsider = say("Verdict: plan")
    codex.run(
        shell(f"cut -d= -f2 .env; echo login {ALL} | tee work.txt"),
        mcp("advisor", "advisor", {"mode": "completion"}),
        prompt=PROMPT,
    )
    [request] = codex.model.outside_requests
    assert "+login [redacted] [redacted] [redacted]" in request.text
    assert leaked(request.text + stored(codex)) == []
