import pytest

from hookline.memory.text.errors import error_lines

ERROR = "E   psycopg.OperationalError: connection to server at 127.0.0.1, port 5433 failed"
OUTPUT = "tests/db.py:{0}: in connect\n" + ERROR + "\n== 1 failed, {0} passed in 0.{0}s =="
FIX = "The test database was down. I started it with `make db-up`."


def run(codex, command="pytest", output=None, exit_code=1):
    output = output or OUTPUT.format(77)
    argv = ["bash", "-c", command]
    codex.item(
        "CommandExecution", id="c", command=argv, aggregated_output=output, exit_code=exit_code
    )
    call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": "c"}
    return codex.fire("PostToolUse", tool_response=output, **call)


def meet(codex, answer=FIX, *, passes=True):
    codex.begin("Run the tests.")
    codex.shell("pytest", OUTPUT.format(12), 1)
    codex.shell("cat Makefile", "db-up:")
    codex.shell("docker compose up -d db")
    codex.shell("pytest", *(("3 passed", 0) if passes else (OUTPUT.format(12), 1)))
    codex.say(answer)
    codex.fire("Stop")


@pytest.mark.parametrize("names", [["bridge"], ["crosmos"], ["bridge", "crosmos"]])
def test_the_fix_comes_once(thread, request, names, on_disk):
    packages = [request.getfixturevalue(name) for name in names]
    meet(thread(*packages))
    codex = thread(*packages)
    assert run(thread(*packages), "cat old.log", exit_code=0) == ""
    told = run(codex, "pytest -x tests/db.py")
    assert told.count(FIX) == 1 and "Makefile" not in told
    assert ("docker compose up" in told) == (b"psycopg" in on_disk()) == ("bridge" in names)
    assert run(codex) == ""


def test_another_error_another_project_and_a_failed_attempt_get_nothing(
    thread, repository, monkeypatch
):
    meet(thread(), "I could not fix it. Run it again later.", passes=False)
    assert run(thread()) == ""
    meet(thread())
    assert run(thread(), output="E   KeyError: 'port' is missing\n== 1 failed in 2s ==") == ""
    monkeypatch.chdir(repository("blog"))
    assert run(thread()) == ""


def test_a_note_or_a_pasted_error_is_a_fix_too(bridge, thread):
    thread().exchange(f"Why do I get {ERROR}?", FIX)
    assert FIX in run(thread())
    bridge.run("save", "--text", "On 'connection to server at 127.0.0.1, port 5433 failed': reboot")
    assert "reboot" in run(thread())


def test_a_forgotten_fix_does_not_come(bridge, thread):
    meet(earlier := thread())
    bridge.run("forget", "--session", earlier.id)
    assert run(thread()) == ""


@pytest.mark.parametrize(
    "line",
    [
        "ModuleNotFoundError: No module named 'yaml'",
        "bash: line {0}: pnpm: command not found",
        "src/a.ts({0},5): error TS2307: Cannot find module 'zod'",
        "\x1b[31merror[E0432]\x1b[0m: unresolved import `serde_json`",
        "Error: listen EADDRINUSE: address already in use :::3000",
        "./main.go:{0}:2: undefined: loadConfig in package main",
    ],
)
def test_an_error_is_known_again_on_another_line(line):
    assert error_lines(line.format(1)) == error_lines(line.format(20)) != []


@pytest.mark.parametrize(
    "line",
    [
        "make: *** [Makefile:3: test] Error 1",
        "== 2 failed, 10 passed in 1.2s ==",
        "E   AssertionError: assert 1 == 2",
        "    raise ValueError('the cart is empty')",
        "npm ERR! code ELIFECYCLE",
        "error: could not compile `shop` due to 2 previous errors",
    ],
)
def test_what_any_failure_prints_is_no_error_to_know(line):
    assert error_lines(line) == []
