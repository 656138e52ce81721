import json
import shutil
import subprocess
import sys

import pytest

from hookline.core.dispatch import MAX_PAYLOAD_BYTES
from hookline.core.install.launcher import windows_command
from rig import wait_for

SECRET = "export PAY_TOKEN=" + "f3Kq9" * 6


def reason(output):
    assert output["hookSpecificOutput"]["permissionDecision"] == "deny"
    return output["hookSpecificOutput"]["permissionDecisionReason"]


def registered(sample, event="PreToolUse"):
    return sample.hooks()[event][0]["hooks"][0]["command"]


def test_stray_output_does_not_spoil_a_denial(sample):
    assert reason(sample.shell("forbidden fruit")) == "no fruit"


def test_captured_events_with_nothing_to_say_print_nothing(sample, captures):
    payloads = [p for p in captures.glob("hooks-*/*.json") if "SessionStart" not in p.name]
    assert len(payloads) > 30
    for payload in payloads:
        done = sample.send(payload.read_bytes())
        assert (done.returncode, done.stdout, done.stderr) == (0, b"", b""), payload.name


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b'{"hook_event_name": "PostToolUse", "tool_inp',
        b"[]",
        b"null",
        b"\xff\xfe\x00",
        b"[" * 100_000,
        b'{"hook_event_name": "Unheard"}',
        b'{"hook_event_name": ["PreToolUse"]}',
        b'{"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": 7, "cwd": {}}',
    ],
    ids=lambda content: repr(content[:30]),
)
def test_bad_payload_never_blocks(sample, content):
    done = sample.send(content)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


@pytest.mark.parametrize("encoding", ["cp1252", "gbk"])
def test_text_is_utf8_whatever_the_streams_default_to(sample, encoding):
    text = "修复登录 🙂\nmore"
    payload = {"hook_event_name": "UserPromptSubmit", "prompt": f"echo {text}"}
    env = sample.env | {"PYTHONIOENCODING": encoding, "LC_ALL": "C"}
    done = sample.send(json.dumps(payload, ensure_ascii=False).encode(), env=env)
    assert json.loads(done.stdout.decode())["hookSpecificOutput"]["additionalContext"] == text


def test_lone_surrogate_does_not_reach_codex(sample):
    assert reason(sample.shell("forbidden \ud83d")) == "no ?"


def test_context_stays_under_the_size_that_codex_cuts(sample):
    assert 9000 < len(sample.context("echo " + "é" * 20_000).encode()) < 10_000


@pytest.mark.parametrize("line", [f"crash {SECRET}", "exit"], ids=["exception", "exit"])
def test_guard_fails_closed_is_told_once_and_is_logged_without_secrets(sample, line):
    first = sample.shell(line)
    assert "fails closed" in reason(first)
    assert "a hook failed" in first["systemMessage"]
    assert list(sample.shell(line)) == ["hookSpecificOutput"]
    assert sample.shell(line, session_id="s2") == first
    errors = sample.status()["errors"]
    assert len(errors) == 3
    logged = (sample.data / "sample/errors.jsonl").read_text()
    assert "f3Kq9" not in logged + json.dumps(first)


def test_guard_denies_a_call_that_it_cannot_read(sample):
    payload = b'{"hook_event_name": "PreToolUse", "tool_input": ' + b"[" * 1_000_000
    assert b"deny" in sample.send(payload).stdout


def test_reply_that_codex_would_reject_is_never_sent(sample):
    assert list(sample.fire("UserPromptSubmit", prompt="deny")) == ["systemMessage"]


def test_strict_guard_fails_closed_but_other_hooks_do_not(sample):
    sample.run("install", "--strict")
    assert sample.hooks()["PreToolUse"][0]["hooks"][0]["onFailure"] == "block"
    assert "fails closed" in reason(sample.shell("crash x", command=registered(sample)))
    assert b"deny" in sample.send(b"{", registered(sample)).stdout
    assert sample.send(b"{", registered(sample, "UserPromptSubmit")).stdout == b""


def test_oversized_payload_is_denied_by_a_guard_and_passed_by_otherwise(sample):
    bulk = {"command": "x" * MAX_PAYLOAD_BYTES}
    assert "64 MB" in reason(sample.fire("PreToolUse", tool_name="Bash", tool_input=bulk))
    assert sample.fire("PostToolUse", tool_name="Bash", tool_input=bulk) is None


def test_oversized_payload_is_denied_though_the_pauses_are_damaged(sample):
    (sample.data / "sample").mkdir(parents=True)
    (sample.data / "sample/pauses.json").write_text("{")
    bulk = {"command": "x" * MAX_PAYLOAD_BYTES}
    assert "64 MB" in reason(sample.fire("PreToolUse", tool_name="Bash", tool_input=bulk))


def test_thing_is_said_once_per_thread_and_again_after_a_compaction(sample):
    assert [sample.context("once a"), sample.context("once a")] == ["a", None]
    assert sample.context("once a", agent_id="child") == "a"
    sample.fire("SessionStart", source="compact")
    assert [sample.context("once a"), sample.context("once a", agent_id="child")] == ["a", None]
    sample.fire("PostCompact", agent_id="child")
    assert sample.context("once a", agent_id="child") == "a"


def test_unwritable_state_folder_does_not_silence_the_guard(sample):
    (sample.home / ".hookline").write_text("a file in the way")
    assert reason(sample.shell("forbidden fruit")) == "no fruit"
    assert sample.context("echo hi") == "hi"
    assert "systemMessage" in sample.shell("crash x")


def test_registered_command_needs_no_profile_and_ignores_the_projects_python(sample):
    sample.run("install")
    sample.run("settings", "greeting", "from the file")
    (sample.project / "json.py").write_text("raise SystemExit(2)")
    env = {"PATH": "/usr/bin:/bin", "PYTHONPATH": str(sample.project), "PYTHONHOME": "/nowhere"}
    output = sample.fire("SessionStart", command=registered(sample, "SessionStart"), env=env)
    assert output["hookSpecificOutput"]["additionalContext"] == "from the file"


def test_hook_runs_in_a_folder_that_has_been_deleted(sample):
    sample.run("install")
    (gone := sample.home / "gone").mkdir()
    command = f"rmdir ../gone; {registered(sample)}"
    assert reason(sample.shell("forbidden fruit", command=command, cwd=gone)) == "no fruit"


@pytest.mark.parametrize("folder", ["Ann Lee", 'it\'s $HOME `id` "é" %s\\n'])
def test_awkward_state_folder_stays_text(sample, folder):
    sample.env["HOOKLINE_HOME"] = str(sample.home / folder)
    sample.run("install")
    assert "up to date" in sample.run("install")
    assert reason(sample.shell("forbidden fruit", command=registered(sample))) == "no fruit"
    sample.run("uninstall")
    assert not sample.hooks_file.exists()


@pytest.mark.parametrize(
    "spoil", [shutil.rmtree, lambda package: (package / "__main__.py").write_text("import gone")]
)
def test_package_that_cannot_start_blocks_nothing_and_is_told_once_a_session(sample, spoil):
    sample.run("install")
    spoil(sample.package)
    for session in ("s1", "s2"):
        call = {"command": registered(sample), "session_id": session}
        output = json.loads(send_call(sample, **call).stdout)
        assert "cannot start" in output["systemMessage"]
        assert "install.py sample" in output["hookSpecificOutput"]["additionalContext"]
        assert send_call(sample, **call).stdout == b""


def test_strict_guard_that_cannot_start_denies_with_the_fix(sample):
    sample.run("install", "--strict")
    shutil.rmtree(sample.package)
    done = send_call(sample, registered(sample))
    assert done.returncode == 2
    assert b"install.py sample" in done.stderr


def test_guard_that_is_killed_denies_the_call(sample):
    sample.run("install")
    assert "crashed" in reason(json.loads(send_call(sample, registered(sample), "die").stdout))


def send_call(sample, command, line="forbidden fruit", session_id="s1"):
    call = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": line}}
    return sample.send(json.dumps({"session_id": session_id, **call}).encode(), command)


@pytest.mark.parametrize("old_libc", [False, True])
def test_hook_ends_and_closes_its_streams_while_its_job_goes_on(sample, old_libc):
    if old_libc:
        sample.use_python_built_on_an_old_libc()
    release = sample.home / "release"
    assert sample.context(f"job {release}") is None
    done = sample.home / "release.done"
    assert not done.exists()
    release.touch()
    assert wait_for(done.exists)


def test_hook_path_imports_nothing_heavy():
    script = (
        "import sys; sys.path.append(sys.argv[1])\n"
        "from hookline.core import hook, integration, jobs, main, settings\n"
        "from hookline.core import receipt\n"
        "print(*sys.modules)"
    )
    source = sys.modules["hookline"].__path__[0] + "/.."
    loaded = subprocess.check_output([sys.executable, "-I", "-S", "-c", script, source], text=True)
    heavy = {"typing", "dataclasses", "pathlib", "subprocess", "hashlib", "tomllib", "logging"}
    assert heavy.isdisjoint(loaded.split())


def test_windows_command_never_starts_with_a_quoted_path():
    command = windows_command(r"C:\Users\Ann Lee\sample.cmd", ["hook"])
    assert command == r'cmd /d /c call "C:\Users\Ann Lee\sample.cmd" hook'


def test_powershell_expands_nothing_in_the_launchers_path():
    command = windows_command(r"C:\Users\a$b`c\sample.cmd", ["hook"])
    assert command == r'cmd /d /c call "C:\Users\a`$b``c\sample.cmd" hook'


@pytest.mark.windows_only
@pytest.mark.parametrize("shell", ["powershell -NoProfile -Command", "cmd /C"])
def test_registered_command_runs_in_both_windows_shells(sample, shell):
    sample.env["HOOKLINE_HOME"] = str(sample.home / "Ann Lee")
    sample.run("install")
    command = sample.hooks()["PreToolUse"][0]["hooks"][0]["commandWindows"]
    argv = f"{shell} {command}" if shell.startswith("cmd") else [*shell.split(), command]
    call = {"tool_name": "Bash", "tool_input": {"command": "crash x"}}
    payload = json.dumps({"hook_event_name": "PreToolUse", **call}).encode()
    subprocess.run(argv, input=payload, env=sample.env, check=True)
    assert (sample.home / "Ann Lee/data/sample/errors.jsonl").exists()
