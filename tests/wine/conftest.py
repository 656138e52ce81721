"""These tests run in Windows' Python, which scripts/wine starts with the drive that it lays out."""

import os

import pytest

from rig import Codex, hosts


@pytest.fixture
def codex(tmp_path, monkeypatch):
    """The real codex.exe, for a user with Windows' usual folders and a space in her name."""
    monkeypatch.setattr(hosts, "command_for", lambda host: [r"C:\codex\bin\codex.exe"])
    home = tmp_path / "Ann Lee"
    temp = home / "AppData" / "Local" / "Temp"
    temp.mkdir(parents=True)
    with Codex(hosts.NEWEST, home) as codex:
        codex.env |= {"TEMP": str(temp), "TMP": str(temp), "TMPDIR": str(temp)}
        codex.env["PATH"] += os.pathsep + str(home / ".local" / "bin")
        del codex.env["HOOKLINE_HOME"]
        yield codex
