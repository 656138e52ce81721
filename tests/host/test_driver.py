"""The driver's steps do the same on every host."""

import pytest

from rig import code, compaction, http_error, patch, say, shell, subagent


def context_hook(text):
    return [{"hooks": [{"type": "command", "command": f"echo {text}"}]}]


def test_shell_calls_and_patches_run_in_the_project(codex):
    codex.commit({"sub/a.txt": "one\ntwo\n", "old.txt": "x\n", "moved.txt": "m\n"})
    edit = (
        "*** Update File: sub/a.txt\n@@\n one\n-two\n+three\n"
        "*** Add File: new/b.txt\n+hi\n*** Delete File: old.txt\n"
        "*** Update File: moved.txt\n*** Move to: there.txt\n@@\n-m\n+n"
    )
    run = codex.run(patch(edit), shell("cat a.txt; exit 3", workdir="sub"))
    assert "A new/b.txt\nM sub/a.txt\nM there.txt\nD old.txt" in run.outputs[0]
    assert "Process exited with code 3" in run.outputs[1]
    assert run.outputs[1].endswith("Output:\none\nthree\n")
    assert {path.name for path in codex.project.glob("**/*.txt")} == {"a.txt", "b.txt", "there.txt"}


def test_a_cell_makes_its_calls_in_order(codex):
    run = codex.run(code(patch("*** Add File: a.txt\n+hi"), shell("cat a.txt")))
    (output,) = run.outputs
    assert '"output":"hi\\n"' in output


@pytest.mark.parametrize("step", [shell("echo kid"), code(shell("echo kid"))], ids=["call", "cell"])
def test_subagents_take_their_own_steps(codex, step):
    run = codex.run(subagent("Look.", step, say("first answer")), subagent("Again.", step))
    assert [len(child.outputs) for child in run.subagents] == [1, 1]
    assert "kid" in run.subagents[0].outputs[0]
    assert "first answer" in run.text
    assert run.outputs == []


def test_a_compaction_replaces_the_history_and_starts_the_session_again(codex):
    codex.write_hooks({"SessionStart": context_hook("hello")})
    run = codex.run(shell("echo before"), compaction("A summary."), shell("echo after"))
    assert len(run.outputs) == 2
    assert run.context == ["hello", "hello"]
    assert "A summary." in run.requests[-1].text
    assert "Output:\nbefore" not in run.requests[-1].text


def test_a_resumed_run_keeps_the_history_and_reports_only_its_own_turn(codex):
    codex.write_hooks({"UserPromptSubmit": context_hook("hello")})
    first = codex.run(shell("echo one"), prompt="修复登录 🙂")
    second = codex.run(resume=first)
    assert second.rollout == first.rollout
    assert "修复登录 🙂" in second.requests[0].messages("user")
    assert (second.context, second.outputs) == (["hello"], [])


def test_a_session_takes_several_turns(codex):
    codex.write_hooks({"SessionStart": context_hook("start"), "Stop": context_hook("not json")})
    with codex.session() as session:
        first = session.run(shell("echo one"))
        second = session.run(prompt="again")
    assert (first.context, second.context) == (["start"], [])
    assert [hook["eventName"] for hook in second.failed_hooks] == ["stop"]


@pytest.mark.real_codex
def test_a_session_declines_what_needs_approval(codex):
    codex.sandbox = "read-only"
    step = shell("touch a.txt", sandbox_permissions="require_escalated", justification="why")
    with codex.session() as session:
        assert "rejected" in session.run(step).outputs[0]
    assert not (codex.project / "a.txt").exists()


def test_a_function_step_acts_in_mid_turn_and_can_fail_the_test(codex):
    run = codex.run(lambda request: codex.write({"a.txt": "late"}), shell("cat a.txt"))
    assert run.outputs[0].endswith("late")
    with pytest.raises(ZeroDivisionError):
        codex.run(lambda request: 1 / 0)


def test_a_model_failure_fails_the_run(codex):
    run = codex.run(http_error(400, "no such model"), check=False)
    assert run.returncode == 1
    assert run.events[-1]["type"] == "turn.failed"
    assert "no such model" in run.events[-1]["error"]["message"]


def test_another_session_gets_the_outsider_answer(codex):
    codex.model.outsider = say("a second opinion")
    run = codex.run(shell("codex -c features.plugins=false exec --json --ephemeral hi </dev/null"))
    assert "a second opinion" in run.outputs[0]
    assert codex.model.outside_requests[0].messages("user")[-1] == "hi"
