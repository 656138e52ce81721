import pytest

PROMPT = "Plan the takeover of Initech before Friday"


@pytest.mark.real_codex
@pytest.mark.parametrize("how", ["session", "all", "exclude"])
def test_a_forgotten_prompt_is_gone_from_the_handoff(codex, how):
    codex.install("safety-gate", "--hooks")
    codex.install("agentmemory-bridge")
    run = codex.run(prompt=PROMPT)
    assert PROMPT in codex.command("safety-gate", "handoff").stdout
    arguments = {
        "session": ["forget", "--session", run.thread_id, "--yes"],
        "all": ["forget", "--all", "--yes"],
        "exclude": ["exclude"],
    }
    assert "safety-gate erased" in codex.command("agentmemory-bridge", *arguments[how]).stdout
    assert "Initech" not in "".join(codex.run().context)
    codex.run(resume=run)
    stored = (codex.home / ".hookline/data/safety-gate").rglob("*.json*")
    assert not [path for path in stored if "Initech" in path.read_text()]
