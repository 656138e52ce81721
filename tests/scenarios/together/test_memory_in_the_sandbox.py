"""`save` in Codex's sandbox either keeps the note or fails."""

import pytest

from rig import code, shell

NAME = "crosmos-recall"
SAVE = f"{NAME} save --text"
IN_PYTHON = f"import subprocess as s; exit(s.run('{SAVE} python'.split(), stdout=-1).returncode)"
HIDDEN = {
    "script": "sh save.sh",
    "python": f'python3 -c "{IN_PYTHON}"',
    "variable": f"B={NAME}; $B save --text variable",
    "dropped": f"{SAVE} dropped >/dev/null",
    "piped": f"set -o pipefail; {SAVE} piped | tail -0",
}


def notes(codex):
    lines = codex.command(NAME, "export").stdout.splitlines()
    return "\n".join(line for line in lines if '"role": "note"' in line)


@pytest.fixture(autouse=True)
def installed(codex):
    codex.install(NAME)
    codex.write({"save.sh": f"{SAVE} script"})
    codex.sandbox = "read-only"


@pytest.mark.real_codex
def test_a_plain_save_is_kept(codex):
    heredoc = f"{SAVE} - <<'END'\nIt's \"second\" 🙂\nEND"
    run = codex.run(code(shell(f"{SAVE} first"), shell(heredoc)))
    assert run.outputs[0].count("Noted") == 2
    assert "first" in notes(codex) and "🙂" in notes(codex)


@pytest.mark.real_codex
def test_a_save_that_no_hook_could_find_fails_and_names_the_tool(codex):
    outputs = codex.run(*map(shell, HIDDEN.values())).outputs
    outputs += codex.run(shell(f"{SAVE} ephemeral"), args=["--ephemeral"]).outputs
    assert len(outputs) == 6 and notes(codex) == ""
    for output in outputs:
        assert "exited with code 1" in output and "memory_save" in output


@pytest.mark.real_codex
def test_where_the_sandbox_allows_it_the_store_is_written(codex):
    codex.sandbox = "workspace-write"
    codex.env["HOOKLINE_HOME"] = str(codex.project / "hookline")
    codex.install(NAME)
    codex.run(shell(HIDDEN["script"]))
    assert "script" in notes(codex)
