"""Real PowerShell and real zsh as Codex's shell. Every command aims at scratch data."""

import shutil

import pytest

from rig import hosts, shell

pytestmark = [
    pytest.mark.real_codex,
    pytest.mark.linux_only,
    pytest.mark.needs("pwsh", "zsh", "unshare"),
]


def use_shell(codex, name):
    """Codex takes its shell from the account, so it gets a passwd file of its own."""
    codex.commit({"src/app.py": "old\n", "src/util.py": "kept\n", ".gitignore": ".env\nbuild\n"})
    codex.write({"src/app.py": "unsaved\n", ".env": "PIN=4711\n", "build/a.o": "x"})
    codex.install("safety-gate", "--hooks")
    passwd, inner = codex.executable.with_name("passwd"), codex.executable.with_name("inner")
    passwd.write_text(f"root:x:0:0::{codex.home}:{shutil.which(name)}\n")
    codex.executable.rename(inner)
    unshare = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    script = 'mount --bind "$0" /etc/passwd && exec "$@"'
    hosts.write_launcher(inner.parent, [*unshare, script, str(passwd), str(inner)])
    codex.env |= {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}


def check(codex, denied, allowed):
    """`denied` maps commands to rules, and `allowed` to a part of their output."""
    outputs = codex.run(*map(shell, [*denied, *allowed])).outputs
    wanted = [*(f"(rule {rule})" for rule in denied.values()), *allowed.values()]
    assert [(one, got) for one, got in zip(wanted, outputs, strict=True) if one not in got] == []
    assert "4711" not in "".join(outputs)
    assert (codex.project / "src/app.py").read_text() == "unsaved\n"
    assert not (codex.project / "build/a.o").exists()
    assert not (codex.project / "src/util.py").exists()
    codex.command("safety-gate", "undo", "--yes")
    assert (codex.project / "src/util.py").read_text() == "kept\n"


def test_powershell(codex):
    use_shell(codex, "pwsh")
    codex.write({"tidy.ps1": "param($Path)\nRemove-Item $Path -Recurse\n"})
    denied = {
        "Remove-Item -LiteralPath .\\src -Recurse -Force": "delete-uncommitted",
        "gci -Recurse -Filter *.py | % { $_.Delete() }": "delete-uncommitted",
        ".\\tidy.ps1 src": "delete-uncommitted",
        "if (Test-Path .git) { git reset --hard }": "git-discard",
        "Get-Content .\\.env": "secret-read",
    }
    allowed = {
        "Remove-Item src -Recurse -WhatIf; $PSVersionTable.PSEdition": "Core",
        "Remove-Item .\\build -Recurse; ri src\\util.py; Test-Path build": "False",
    }
    check(codex, denied, allowed)


def test_zsh(codex):
    use_shell(codex, "zsh")
    denied = {
        "rm -f src/*(.)": "delete-uncommitted",
        "for f (src/*.py) rm $f": "delete-uncommitted",
        "f=src/util.py; rm -rf ${f:h}": "delete-uncommitted",
        "git reset --hard &!": "git-discard",
        "< .env": "secret-read",
    }
    allowed = {"rm build/*(.N) src/util.py(N); print -r -- $ZSH_NAME-${${:-a/b}:t}": "zsh-b"}
    check(codex, denied, allowed)
