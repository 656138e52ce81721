"""Codex is both the executor and the reviewer, each on a scripted model."""

import json
import os
import threading

import pytest

from rig import code, compaction, http_error, mcp, say, shell, subagent, wait_for

TOKEN = "ghp_" + "Zq7" * 12
FINDING = "1. Handle the empty list."


def ask(mode=""):
    return mcp("advisor", "advisor", {"mode": mode})


def tools_in(request):
    added = [tool for item in request.items for tool in item.get("tools", [])]
    return [*request.body.get("tools", []), *added]


def leftovers(codex):
    return [name for name in os.listdir(codex.env["TMPDIR"]) if name.startswith("codex-advisor")]


@pytest.mark.main_job
def test_the_reviewer_sees_the_session_and_the_executor_gets_its_advice(codex, configure):
    configure(effort="high")
    codex.write({"notes.txt": f"the port is 8123\nPAY_TOKEN={TOKEN}\n"})

    run = codex.run(shell("cat notes.txt"), ask("plan"), prompt="修复 the sorting 🙂")

    [review] = codex.model.outside_requests
    assert "修复 the sorting 🙂" in review.text
    assert "the port is 8123" in review.text
    assert "mcp__advisor" not in review.text
    assert TOKEN not in json.dumps(review.body)
    assert (review.body["model"], tools_in(review)) == ("gpt-6-astra", [])
    assert FINDING in run.outputs[-1]
    assert leftovers(codex) == []
    assert "gpt-6-astra" in codex.command("codex-advisor", "usage").stdout


def test_a_failing_provider_leaves_the_turn_running(codex, configure):
    codex.model.outsider = http_error(400, "no such model")
    run = codex.run(ask(), shell("echo still here"))
    assert "[provider_error]" in run.outputs[0]
    assert "no such model" in run.outputs[0]
    assert "still here" in run.outputs[1]


@pytest.mark.real_codex
def test_nothing_of_the_users_setup_reaches_the_reviewer(codex, configure):
    skill = codex.home / ".agents/skills/deploy-helper/SKILL.md"
    skill.parent.mkdir(parents=True)
    skill.write_text("---\nname: deploy-helper\ndescription: Deploys.\n---\nSKILL BODY\n")
    guidance = codex.codex_home / "AGENTS.md"
    guidance.write_text("RULE IN THE TRANSCRIPT")
    codex.add_config('[mcp_servers.billing]\ncommand = "codex-advisor"\nargs = ["serve"]')
    configure(effort="ultra")

    run = codex.run(
        shell("echo '$deploy''-helper and $skill''-creator'"),
        lambda _: guidance.write_text("RULE ADDED LATER") and None,
        ask(),
    )

    [review] = codex.model.outside_requests
    sent = json.dumps(review.body)
    assert "$deploy-helper and $skill-creator" in sent
    assert sent.count("RULE IN THE TRANSCRIPT") == 1
    for private in ("RULE ADDED LATER", "SKILL BODY", "SKILL.md", "billing"):
        assert private not in sent
    assert tools_in(review) == []
    assert len(review.messages("user")) == 1
    assert all(
        text.startswith(("You advise", "Review only")) for text in review.messages("developer")
    )
    assert "collaboration_mode" not in "".join(review.messages("developer"))
    assert FINDING in run.outputs[-1]


@pytest.mark.real_codex
def test_no_kind_of_model_has_tools_and_a_tool_call_does_nothing(codex, configure):
    planted = codex.home / "planted"
    steps = iter(
        [
            shell(f"touch '{planted}'"),
            http_error(400),
            http_error(400),
            say(f"Verdict: plan\n{FINDING}"),
        ]
    )
    codex.model.outsider = lambda _: next(steps)
    configure(modelKey="gpt-5.5", fallbackModels=["scripted/vendor/gpt-5.6-sol-mini", "qwen3:8b"])

    run = codex.run(ask())

    reviews = codex.model.outside_requests
    models = [review.body["model"] for review in reviews]
    assert models == ["gpt-5.5", "gpt-5.5", "vendor/gpt-5.6-sol-mini", "qwen3:8b"]
    assert not any(map(tools_in, reviews))
    assert not planted.exists()
    assert FINDING in run.outputs[0]


@pytest.mark.real_codex
def test_code_mode_and_subagents(codex, configure):
    run = codex.run(
        code(shell("echo first $((40 + 2))")),
        code(shell("echo second $((50 + 2))"), ask("plan")),
        code(ask("completion")),
        code(ask("completion")),
        subagent("look around", code(shell("echo child $((60 + 2))")), code(ask())),
    )

    plan, completion, child = (review.text for review in codex.model.outside_requests)
    assert "first 42" in plan
    assert "second 52" in plan
    assert "mcp__advisor" not in plan
    assert "Finding 1: Handle the empty list." in completion
    assert "Reused" in run.outputs[3]
    assert "look around" in child
    assert "child 62" in child
    assert "first 42" not in child
    assert FINDING in run.subagents[0].outputs[-1]


@pytest.mark.real_codex
def test_resume_fork_revert_and_compaction(codex, configure):
    def reviewed(session, *steps, prompt):
        session.run(*steps, ask(), prompt=prompt)
        return codex.model.outside_requests[-1].text

    first = codex.run(shell("echo early $((40 + 2))"), prompt="PROMPT ONE")
    with codex.session(approve=False) as session:
        session.thread_id = first.thread_id
        thread = {"threadId": first.thread_id}
        session.app.call("thread/resume", thread)
        resumed = reviewed(session, prompt="PROMPT TWO")
        second_turn = next(
            note["params"]["turn"]["id"]
            for note in reversed(session.app.notifications)
            if note["method"] == "turn/completed"
        )
        fork = session.app.call("thread/fork", thread)["thread"]["id"]

        session.app.call("thread/revert", {**thread, "beforeTurnId": second_turn})
        reverted = reviewed(session, prompt="PROMPT THREE")

        session.thread_id = fork
        forked = reviewed(session, prompt="PROMPT FOUR")
        compacted = reviewed(session, compaction("THE SUMMARY"), prompt="PROMPT FIVE")

    def prompts(text):
        return [word for word in ("ONE", "TWO", "THREE", "FOUR") if f"PROMPT {word}" in text]

    assert prompts(resumed) == ["ONE", "TWO"]
    assert prompts(reverted) == ["ONE", "THREE"]
    assert prompts(forked) == ["ONE", "TWO", "FOUR"]
    assert all("early 42" in text for text in (resumed, reverted, forked))
    assert FINDING in forked
    assert FINDING not in reverted
    assert "THE SUMMARY" in compacted
    assert FINDING in compacted
    assert "early 42" not in compacted


@pytest.mark.real_codex
@pytest.mark.linux_only
def test_interrupting_the_turn_ends_the_reviewer(codex, configure):
    def interrupt(_):
        started = next(n for n in session.app.notifications if n["method"] == "turn/started")
        turn = {"threadId": session.thread_id, "turnId": started["params"]["turn"]["id"]}
        assert leftovers(codex)
        session.app._send({"id": "stop", "method": "turn/interrupt", "params": turn})
        wait_for(lambda: not leftovers(codex))
        ended.append(True)
        return say("too late")

    ended = []
    codex.model.outsider = interrupt
    with codex.session(approve=False) as session:
        session.run(ask())
        wait_for(lambda: ended)
        wait_for(lambda: "cancelled" in codex.command("codex-advisor", "usage").stdout)


@pytest.mark.real_codex
def test_a_bare_id_goes_to_the_provider_of_the_sessions_profile(codex, configure):
    table = (
        '[model_providers.{}]\nname = "it"\nbase_url = "{}"\nhttp_headers = {{ x-who = "{}" }}\n'
    )
    for name in ("work", "private"):
        profile = 'model_provider = "own"\n' + table.format("own", codex.model.url, name)
        (codex.codex_home / f"{name}.config.toml").write_text(profile)
    configure(modelKey="gpt-6-astra")

    with codex.playing([ask()]):
        codex.command("codex", "exec", "--profile", "work", "go")

    [review] = codex.model.outside_requests
    assert review.headers["x-who"] == "work"


@pytest.mark.real_codex
def test_turns_made_during_a_pause_are_never_sent(codex, configure):
    configure(includeTestResult=True)
    with codex.session(approve=False) as session:
        session.run(prompt="BEFORE")
        codex.command("codex-advisor", "pause")
        session.run(shell("pytest HUSH"), say("HUSH answer"), prompt="HUSH prompt")
        codex.command("codex-advisor", "resume")
        run = session.run(subagent("look", ask(), fork=True), ask("completion"), prompt="AFTER")
        session.run(compaction("HUSH summary"), ask(), prompt="LATER")

    assert "HUSH prompt" in run.subagents[0].requests[0].text
    child, resumed, compacted = (review.text for review in codex.model.outside_requests)
    assert "HUSH" not in child + resumed + compacted
    assert all(word in compacted for word in ("BEFORE", "AFTER", "LATER"))
    assert resumed.count("had paused the advisor here") == 1


@pytest.mark.real_codex
def test_reviews_of_one_thread_share_a_cache_key_and_see_new_files(codex, configure):
    configure(includeDiff=True)
    codex.write({"new.py": "print('never read by the executor')\n"})
    run = codex.run(ask("plan"), ask("completion"))
    codex.run(ask("plan"))

    first, second, other = codex.model.outside_requests
    keys = [review.body["prompt_cache_key"] for review in (first, second, other)]
    assert keys[0] == keys[1] != keys[2]
    assert run.thread_id not in keys
    assert len(second.messages("user")) == 1
    assert "+print('never read by the executor')" in second.text


@pytest.mark.real_codex
def test_a_panel_reviews_a_commit_with_no_session(codex, configure):
    both = threading.Barrier(2, timeout=120)

    def answer(request):
        both.wait()
        return say(f"Verdict: {'stop' if request.body['model'] == 'b' else 'plan'}\n{FINDING}")

    codex.model.outsider = answer
    configure(modelKey="a", fallbackModels=["b"])
    codex.commit({"app.py": "items[0]\n"})

    done = codex.command("codex-advisor", "review", "--commit", "HEAD", "--panel", check=False)

    assert done.returncode == 1
    assert "Verdict: stop (they disagree" in done.stdout
    assert "Handle the empty list. (a #1, b #1)" in done.stdout
    assert all("+items[0]" in review.text for review in codex.model.outside_requests)
