import pytest

from rig import mcp, patch


@pytest.mark.main_job
def test_a_hand_edit_is_denied_and_a_change_of_requirements_is_noticed_once(codex):
    codex.install("lock-watch")
    codex.command("lock-watch", "settings", "command", "make lock")
    codex.command("lock-watch", "doctor", "--allow-pending")
    codex.write({"uv.lock": ""})
    run = codex.run(
        mcp("lock-watch", "lock_files"),
        patch("*** Delete File: uv.lock"),
        patch("*** Add File: pyproject.toml\n+[project]"),
        patch("*** Add File: lib/pyproject.toml\n+[project]"),
    )
    assert "uv.lock" in run.outputs[0]
    assert "Lock files are generated. Run `make lock`" in run.outputs[1]
    assert run.context == ["If requirements changed, run `make lock`."]
