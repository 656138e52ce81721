"""What reaches the model before a prompt, by words and with the real sentence model."""

import json

import pytest

from rig import say, shell, wait_for

pytestmark = pytest.mark.real_codex

FACT = "Customers are billed on the first day of each month."
PARAPHRASE = "When do we charge clients?"


def told(run):
    return "".join(run.context)


def test_recall_is_silent_or_still_true(codex):
    codex.install("agentmemory-bridge")
    codex.commit({"db.conf": "port = 5433\n"})
    codex.run(say("Committed as 06e93767 and pushed."), prompt="commit and push")
    question = "Which port does the test database use?"
    codex.run(shell("cat db.conf"), say("Port 5433, set in db.conf."), prompt=question)
    flaky = codex.run(say("It is a race in the Redis lock."), prompt="The checkout test is flaky")
    codex.run(
        say("The real cause is the timezone."), prompt="still failing. revert that", resume=flaky
    )
    codex.command("agentmemory-bridge", "save", "--text", "Резервную копию базы храним в бакете.")
    codex.write({"db.conf": "port = 6000\n"})

    assert "recalled-memory" not in told(codex.run(prompt="Commit and push"))
    assert "db.conf has changed since" in told(codex.run(prompt=question))
    assert "timezone" in told(codex.run(prompt="The checkout test is flaky again"))
    assert "в бакете" in told(codex.run(prompt="Где резервная копия?"))


@pytest.mark.linux_only
@pytest.mark.slow
def test_the_sentence_model_finds_a_paraphrase_and_can_fail(codex, sentence_model):
    def recall_status():
        return json.loads(codex.command("crosmos-recall", "status", "--json").stdout)["recall"]

    def ask(prompt):
        return codex.run(prompt=prompt, args=["--ephemeral"]).text

    codex.install("crosmos-recall", "--hooks", "--mcp")
    codex.run(say("Understood."), prompt=FACT)
    assert FACT not in ask(PARAPHRASE)

    codex.install("crosmos-recall", "--semantic", sentence_model)
    wait_for(lambda: recall_status() == f"by words and by meaning ({sentence_model})", 120)
    # On a busy machine a hook may give up on the model, so each step may take several tries.
    wait_for(lambda: FACT in ask(PARAPHRASE), 120)
    assert FACT not in ask("Make the customers' avatars round")
    with codex.session() as session:
        session.run(prompt=PARAPHRASE)
        wait_for(lambda: not any(map(holds_the_model, codex.processes())), 120)
        assert any("serve" in process.argv for process in codex.processes())

    next(codex.home.rglob("model.onnx")).write_bytes(b"damaged")
    assert FACT in ask("When are customers billed?")
    with codex.session() as session:
        wait_for(lambda: "goes by words" in "".join(session.run(prompt=PARAPHRASE).warnings), 120)

    codex.install("crosmos-recall", "--no-semantic")
    assert recall_status() == "by words"


def test_a_folder_without_a_tokenizer_is_refused(codex, sentence_model):
    flags = ("install", "--yes", "--semantic", sentence_model / "onnx")
    refused = codex.command("crosmos-recall", *flags, check=False)
    assert refused.returncode == 1
    assert "must hold tokenizer.json and model.onnx" in refused.stderr


def holds_the_model(process):
    try:
        with open(f"/proc/{process.pid}/maps") as maps:
            return "onnxruntime" in maps.read()
    except OSError:
        return False
