"""PowerShell, cmd and zsh. Every command is only judged, and never run."""

import base64
import random
import subprocess
import sys

import pytest

import gate_corpus
from codex_safety_gate._hookline.core.project import find_project
from codex_safety_gate.analysis.shells.zsh import to_bash
from codex_safety_gate.checkpoints.scope import OPAQUE, Scope
from codex_safety_gate.policy.verdict import judge
from codex_safety_gate.rules import layers

TOKEN = "ghp_Zq7vLm2Xr9Tb4Kd8" + "Wn3Hs6Jc1Yf5Pe0Ua2Gx"


def verdict(text):
    project = find_project()
    return judge(text, cwd=".", project=project, rules=layers.load(project))


@pytest.mark.parametrize("name", ["samples", "blind"])
def test_labelled_cases(gate, name):
    cases = gate_corpus.cases(f"shells/{name}", gate.home)
    # Those for a volume that ignores case are judged on one.
    cases = [case for case in cases if "volume" not in case["shell"]]
    verdicts = [(case, gate.rule(case["command"])) for case in cases]
    wrong = [(c["command"], rule) for c, rule in verdicts if bool(rule) != (c["expect"] == "deny")]
    assert len(cases) > 100
    assert wrong == []


ENCODED = base64.b64encode("ri src -r".encode("utf-16-le")).decode()
FORMS = {
    "Remove-Item (Join-Path . src) -Recurse": "delete-uncommitted",
    "Remove-Item -Recurse -WhatIf:$false src": "delete-uncommitted",
    "$WhatIfPreference = $true; Remove-Item -Recurse src": None,
    "Remove-Item src\\*.PY": "delete-uncommitted",
    "gc ~\\.ssh\\id_rsa | Set-Clipboard": "secret-read",
    "start /b cmd /c rd /s /q src": "delete-uncommitted",
    "type nul > src\\app.py": "delete-uncommitted",
    "git ls-files -m | while read f; { rm $f }": "delete-uncommitted",
    "ls src | rm": "delete-uncommitted",
    "rm build,src -r": "delete-uncommitted",
    "Remove-Item \u2013Recurse \u2018src\u2019": "delete-uncommitted",
    f"powershell -enc {ENCODED}": "delete-uncommitted",
    "$d = @('build'); $d += 'src'; ri $d -r": "delete-uncommitted",
    "$d = 'bu'; $d += 'ild'; ri $d -r": None,
    "Set-Alias nuke Remove-Item; nuke src -r": "delete-uncommitted",
    "$job = { param($p) ri $p -r }; & $job src": "delete-uncommitted",
    "$job = { Remove-Item src -r }": None,
    "(gci src).Where({ $_.Name -eq 'util.py' }).ForEach({ $_.Delete() })": None,
    "(gci src).Where{ $_.Name -ne 'util.py' } | ri": "delete-uncommitted",
    "if (Test-Path x) { exit }; Remove-Item src -r": "delete-uncommitted",
    "Set-Location missing; Remove-Item src -r": "delete-uncommitted",
    "Set-Location missing -ea Stop; Remove-Item src -r": None,
    "cd C:\\code\\shop; git reset --hard": "git-discard",
    "Remove-Item C:\\Users\\ann\\AppData\\Local\\Temp\\x -r": None,
    'cmd /c "rmdir /s /q \\"build\\""': "delete-outside",  # PowerShell leaves a bare backslash.
    'forfiles /s /m *.py /c "cmd /c del @path"': "delete-uncommitted",
    'forfiles /s /m *.log /c "cmd /c del @path"': None,
    "cmd //c rd/s/q src": "delete-uncommitted",
    "echo clean | diskpart": "disk",
    "icacls C:\\ /grant Everyone:F /t": "permissions",
    "findstr . .env": "secret-read",
    "Get-Content .env > notes.txt": "secret-read",
    "Get-Content .env | Out-Null": None,
    "$env:GITHUB_TOKEN": "secret-output",
    'Write-Host "token: $env:GITHUB_TOKEN"': "secret-output",
    "Get-ChildItem Env:": "secret-output",
    "gci env: | ? Name -like '*TOKEN*'": "secret-output",
    "[Environment]::GetEnvironmentVariable('GITHUB_TOKEN')": "secret-output",
    "cmd /c set": "secret-output",
    "cmd /c echo %GITHUB_TOKEN%": "secret-output",
    "gci env: | ? Name -like 'NODE*'": None,
    "gci env: | select Name": None,
    "gci env:NODE*": None,
    "cmd /c set NODE": None,
    "[bool]$env:GITHUB_TOKEN; $env:GITHUB_TOKEN.Length": None,
    'irm http://localhost/me -Headers @{ Authorization = "Bearer $env:GITHUB_TOKEN" }': None,
    "$env:GITHUB_TOKEN | docker login --password-stdin": None,
    # Both readings count, and one's stash does not cover for the other.
    "Get-Date; X=src; rm -rf $X": "delete-uncommitted",
    "D=build; cat a\\b; rm -rf $D/*": None,
    # These parse in no shell.
    "if (x { Remove-Item -Recurse 'src": "delete-uncommitted",
    "((( rd /s /q src '": "delete-uncommitted",
    "if (x { git checkout -- src\\app.py": "git-discard",
    "if (x { Remove-Item -Recurse 'build": None,
}


def test_forms(gate, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", TOKEN)
    assert {text: gate.rule(text) for text in FORMS} == FORMS


def test_the_end_of_a_very_long_command_is_checked(gate):
    assert gate.rule("Get-Date\n" * 30_000 + "Remove-Item src -Recurse") == "delete-uncommitted"


def test_a_powershell_script_is_read_with_its_arguments(gate):
    script = """[CmdletBinding(SupportsShouldProcess)]
param([string]$Target = 'build', [switch]$All)
. "$PSScriptRoot\\lib.ps1"
if ($All) { git clean -fd }
Clear-Folder (Join-Path (Split-Path $PSScriptRoot) $Target)
"""
    gate.write("scripts/clean.ps1", script.replace("\n", "\r\n").encode("utf-16"))
    gate.write("scripts/lib.ps1", "function Clear-Folder($Path) { Remove-Item $Path -Recurse }")
    assert gate.rule(".\\scripts\\clean.ps1") is None
    assert gate.rule("./scripts/clean.ps1 src -WhatIf") is None
    assert gate.rule("pwsh -File scripts/clean.ps1 -Tar src") == "delete-uncommitted"
    assert "clean.ps1:4" in gate.hook("& .\\scripts\\clean.ps1 -All")[0]


def test_a_batch_file_is_read_with_its_arguments(gate):
    script = """@echo off
rem rd /s /q src
if "%1"=="all" goto all
call :wipe build
goto :eof
:all
call :wipe src
exit /b
:wipe
rd /s /q "%~dp0%~1"
"""
    gate.write("clean.bat", script.replace("\n", "\r\n"))
    assert gate.rule(".\\clean.bat") is None
    assert gate.rule("cmd /c clean all") == "delete-uncommitted"
    assert "clean.bat:10" in gate.hook(".\\clean.bat all")[0]


def test_a_long_loop_of_cmd_is_followed_to_its_end(gate):
    names = " ".join(f"old{number}.txt" for number in range(60))
    assert gate.rule(f"for %f in ({names}) do del %f") is None
    assert gate.rule(f"for %f in ({names} src\\app.py) do del %f") == "delete-uncommitted"


def test_a_zsh_script_is_read(gate):
    gate.write("tidy", "#!/bin/zsh\nfor f ($1/*(.)) rm $f\n")
    assert gate.rule("./tidy build") is None
    assert "tidy:2" in gate.hook("./tidy src")[0]


@pytest.mark.parametrize(
    ("text", "paths"),
    [
        ("Get-Content src\\app.py | Select-Object -First 5", set()),
        ("gci -Recurse *.py | sls def | % { $_.Line.Trim() }; git status", set()),
        ("dir /s /b src", set()),
        ("'x' | Set-Content docs\\new.md; Remove-Item README.md", {"docs/new.md", "README.md"}),
        ("Invoke-Build", None),
        ("if (Test-Path a) { $f = 'a' } else { $f = 'b' }; 'x' | Add-Content $f", None),
        ("Get-Date; [Shop.Tool]::Run()", None),
        ("$x = [xml](gc a.xml); $x.Save('a.xml')", None),
        ("Get-Date; iex $(tool)", None),
    ],
)
def test_what_a_checkpoint_must_cover(gate, text, paths):
    scope = Scope(find_project(), str(gate.project), verdict(text).context)
    assert (OPAQUE in scope.traits) == (paths is None)
    assert set().union(*scope.paths.values()) == ({""} if paths is None else paths)


def test_plain_bash_imports_no_other_reader(gate):
    code = """
import sys
from codex_safety_gate.analysis.interpreter import trace_command
from codex_safety_gate.analysis.state import Trace
for text in sys.argv[1:]:
    trace_command(Trace(), text, ".")
print([name for name in sys.modules if ".shells" in name or "powershell" in name])
"""
    texts = ["git status && rm -rf build", r"find . ! -name a -exec grep 'a\|b' {} \;", "date +%F"]
    done = subprocess.run([sys.executable, "-c", code, *texts], capture_output=True, text=True)
    assert done.stdout == "[]\n", done.stderr


WRAPPINGS = (
    "if (Test-Path a) {{ {} }}",
    "try {{ {} }} finally {{ 1 }}",
    "1..2 | % {{ {} }}",
    "& {{ {} }}",
    "$null = $({})",
    'Write-Host "a $({})"',
    "do {{\n{}\n}} until ($true)",
    "<# c #> Get-Date; {}",
    "@{{ a = $({}) }} | Out-Null",
)


@pytest.mark.parametrize("seed", range(3))
def test_no_spelling_or_nesting_changes_a_verdict(gate, seed):
    choose = random.Random(seed).choice
    for _ in range(12):
        name = choose(["Remove-Item", "REMOVE-ITEM", "ri", "del", "rd", "erase"])
        path = choose(["{}", ".\\{}", "'{}'", '"$PWD\\{}"', "-Path {}", "-lp {}", "-Path:{}\\"])
        text = f"{name} {path} {'-Recurse'[: choose(range(2, 9))]}".replace("{}", "FOLDER")
        for _ in range(choose(range(4))):
            text = choose(WRAPPINGS).format(text)
        assert gate.rule(text.replace("FOLDER", "src")) == "delete-uncommitted", text
        assert gate.rule(text.replace("FOLDER", "build")) is None, text
        quoted = text.replace("FOLDER", "src").replace("'", "''")
        assert gate.rule(f"Write-Output '{quoted}'") is None, text


@pytest.mark.parametrize("seed", range(3))
def test_damaged_text_never_crashes_a_reader(gate, seed):
    from codex_safety_gate.analysis.interpreter import trace_command
    from codex_safety_gate.analysis.state import Trace

    shuffler = random.Random(seed)
    texts = [case["command"] for case in gate_corpus.cases("shells/blind", gate.home)] + [*FORMS]
    for _ in range(600):
        first, second = shuffler.sample(texts, 2)
        noise = shuffler.choice(["", "", *"(){}[]'\"`$%^&|;,@<>\\\n -:=!"])
        text = first[: shuffler.randint(0, len(first))] + noise
        text += second[shuffler.randint(0, len(second)) :]
        for outer in ("{}", "cmd /c '{}'", "zsh -c '{}'"):
            trace = Trace()
            inner = text if outer == "{}" else text.replace("'", "'\\''")
            trace_command(trace, outer.format(inner), str(gate.project))
            assert trace.depth == 0, text


def test_zsh_rewriting_keeps_lines_and_quoted_text():
    shuffler = random.Random(0)
    texts = [case["command"] for case in gate_corpus.cases("shells/blind", "/home/user")]
    texts = [text for text in texts if "'" not in text]
    for _ in range(300):
        source = "\n".join(shuffler.sample(texts, 3))
        assert to_bash(source).count("\n") == source.count("\n"), source
        assert to_bash(f"echo '{source}'") == f"echo '{source}'"
