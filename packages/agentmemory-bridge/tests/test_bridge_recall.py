"""What comes back from the server."""

import subprocess

FACT = "The staging database listens on port 6543."
QUESTION = "Which port does the staging database listen on?"


def tell_and_lose(bridge, fact=FACT, answer="Understood."):
    bridge.session().exchange(fact, answer)
    bridge.sync()
    bridge.empty_store()


def plant(server, project, cwd, prompt, session="theirs"):
    where = {"sessionId": session, "project": project, "cwd": cwd}
    event = {"hookType": "prompt_submit", "timestamp": "2026-01-02T00:00:00Z"}
    server.call("observe", {**where, **event, "data": {"prompt": prompt}})


def test_prompts_answers_and_notes_come_back_to_their_project_only(bridge, server):
    bridge.run("save", "--text", "The staging database port is closed on Sundays.")
    tell_and_lose(bridge, answer="Then the staging database has left port 5432.")

    context = bridge.session().ask(QUESTION)
    assert all(part in context for part in ("6543", "5432", "Sundays")) and '{"id"' not in context
    bridge.enter("blog")
    assert bridge.session().ask(QUESTION) == ""
    bridge.enter("elsewhere/shop")
    assert bridge.session().ask(QUESTION) == ""
    bridge.set(AGENTMEMORY_PROJECT_NAME="shop")
    assert "6543" in bridge.session().ask(QUESTION)


def test_a_teammates_memory_is_found_behind_other_projects_stronger_hits(bridge, server):
    for number in range(120):
        plant(server, "blog", "/home/bo/blog", f"{QUESTION} {number}", session="loud")
    plant(server, "shop", "/home/ann/shop", FACT)

    context = bridge.session().ask(QUESTION)
    assert "[2026-01-02, agentmemory" in context and FACT in context and QUESTION not in context


def test_a_session_starts_with_recent_work_only_when_asked_to(bridge, server):
    tell_and_lose(bridge)
    assert "<recalled-memory>" not in bridge.session().opening
    bridge.set(AGENTMEMORY_INJECT_CONTEXT="true")
    opening = bridge.session().opening
    assert "<recalled-memory>" in opening and FACT in opening and '{"id"' not in opening
    bridge.enter("elsewhere/shop")
    assert "<recalled-memory>" not in bridge.session().opening


def test_a_linked_worktree_has_its_repositorys_name(bridge, stub):
    subprocess.run(["git", "commit", "-q", "--allow-empty", "-m", "Start"], check=True)
    subprocess.run(["git", "worktree", "add", "-q", bridge.home / "hotfix"], check=True)
    bridge.enter("hotfix")
    tell_and_lose(bridge)
    bridge.enter("shop")
    assert FACT in bridge.session().ask(QUESTION)


def test_a_forgotten_record_does_not_come_back_in_the_opening_summary(bridge, stub):
    bridge.set(AGENTMEMORY_INJECT_CONTEXT="true")
    bridge.session().exchange(FACT)
    bridge.sync()
    bridge.run("forget", "--all", "--yes")
    assert "<recalled-memory>" not in bridge.session().opening


def test_notes_that_differ_in_one_word_all_stay_on_the_server(bridge, server):
    notes = [
        f"The {name} service is deployed from the release branch every Tuesday morning."
        for name in ("billing", "search", "mail")
    ] + [f"{name}服务每周二上午从发布分支部署到生产环境。" for name in ("计费", "搜索")]
    for note in notes:
        bridge.run("save", "--text", note)
    bridge.sync()
    assert [each["isLatest"] for each in server.notes()] == [True] * 5
    bridge.empty_store()
    for name, note in (("billing", notes[0]), ("search", notes[1])):
        context = bridge.session().ask(f"When is the {name} service deployed, from which branch?")
        assert f"{note}\n" in context
