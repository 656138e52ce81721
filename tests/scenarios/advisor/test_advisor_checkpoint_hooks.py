import pytest

from rig import code, http_error, mcp, patch, say, shell

EDIT = patch("*** Add File: a.txt\n+hi")


def checkpoints(run):
    return run.text.count("Advisor checkpoint")


@pytest.mark.parametrize("wrap", [lambda step: step, code], ids=["direct", "code mode"])
def test_each_checkpoint_fires_once(codex, configure, wrap):
    configure(checkpoints="all")
    failing = wrap(shell("exit 3"))

    run = codex.run(wrap(EDIT), wrap(EDIT), failing, failing, failing, say("done"), say("really"))

    assert '{"mode": "plan"}' in run.outputs[0]
    assert (codex.project / "a.txt").exists()
    assert '{"mode": "blocked"}' in run.requests[4].text
    assert '{"mode": "blocked"}' not in run.requests[3].text
    assert "completion" in run.requests[-1].messages("user")[-1]
    assert checkpoints(run) == 3
    assert codex.model.outside_requests == []


def test_a_failing_reviewer_does_not_loop(codex, configure):
    configure(checkpoints="all")
    codex.model.outsider = http_error(429, "slow down")

    run = codex.run(EDIT, mcp("advisor", "advisor", {"mode": "plan"}), EDIT, say("done"))

    assert "[provider_error]" in run.outputs[1]
    assert (codex.project / "a.txt").exists()
    assert (checkpoints(run), len(run.requests), len(codex.model.outside_requests)) == (1, 4, 1)


def test_checkpoints_are_off_until_asked_for_and_findings_are_shown(codex, configure):
    with codex.session() as session:
        run = session.run(EDIT, shell("exit 3"), shell("exit 3"), mcp("advisor", "advisor"))
    assert checkpoints(run) == 0
    assert run.failed_hooks == []
    assert "1. Handle the empty list." in run.warnings[0]


def test_after_a_stop_no_edit_is_made_until_the_user_has_spoken(codex, configure):
    configure(checkpoints="all")
    codex.model.outsider = say("Verdict: stop\n1. Ask first.")
    ask = mcp("advisor", "advisor", {"mode": "plan"})

    run = codex.run(ask, EDIT, EDIT, shell("echo hi > b.txt"), shell("echo $((6 * 7))"))

    assert all("verdict was stop" in output for output in run.outputs[1:4])
    assert "42" in run.outputs[4]
    assert not list(codex.project.glob("*.txt"))
    codex.run(shell("echo hi > b.txt"), EDIT, EDIT, resume=run, prompt="Go ahead.")
    assert len(list(codex.project.glob("*.txt"))) == 2
