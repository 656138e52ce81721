"""Windows' paths, processes and open files. The guard's cases are judged and never run."""

import os
import subprocess
import sys

import pytest

from codex_safety_gate._hookline.core import files, processes, windows
from codex_safety_gate._hookline.core.project import find_project
from codex_safety_gate.policy.verdict import judge
from codex_safety_gate.rules import layers
from rig.checkout import git


@pytest.fixture
def rule(home, monkeypatch):
    root = home / "Proj"
    for name in ("Proj/src/new.py", "Proj/.env", ".aws/credentials", "Documents/tax.pdf"):
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text("KEY=value\n")
    git(root, "init", "-q")
    monkeypatch.chdir(str(root).lower())
    monkeypatch.setenv("TEMP", str(home / "AppData/Local/Temp"))

    def rule(text):
        project = find_project()
        rules = layers.load(project)
        verdict = judge(
            text, is_patch=text.startswith("***"), cwd=os.getcwd(), project=project, rules=rules
        )
        return verdict.finding and verdict.finding.rule

    return rule


def test_each_spelling_of_a_path_gets_its_verdict(rule, home):
    below_drive = str(home)[2:]
    cases = {
        "rm -r SRC": "delete-uncommitted",
        "rm -r 'src.'": "delete-uncommitted",
        "rm -r .GIT": "git-internals",
        rf"rm -r '{home}\PROJ\src'": "delete-uncommitted",
        rf"rm -r '\\?\{home}\Proj\src'": "delete-uncommitted",
        f"rm -r '/c{below_drive.replace(os.sep, '/')}/Proj/src'": "delete-uncommitted",
        rf"rm -r '{below_drive}\proj'": "delete-project",
        r"rm -r '..\Documents'": "delete-outside",
        r"rm -r 'D:\'": "delete-outside",
        r"cat '~\.AWS\Credentials'": "secret-read",
        "cat '.env::$DATA'": "secret-read",
        rf"cat '{home}\AppData\Roaming\GitHub CLI\hosts.yml'": "secret-read",
        r"echo x > 'C:\Windows\System32\new.dll'": "write-outside",
        r"echo x > '\\.\PhysicalDrive9'": "disk",
        rf"cd {home}\proj; git clean -fd": "git-clean",
        rf"Remove-Item {home}\Documents -Recurse": "delete-outside",
        r"cmd /c rd /s /q .\Src": "delete-uncommitted",
        r"Get-Content $env:USERPROFILE\.aws\credentials": "secret-read",
        r"Remove-Item $env:TEMP\build -Recurse": None,
        "echo x > /dev/null": None,
        "echo x > NUL": None,
        rf"rm -r '{home}\AppData\Local\Temp\build'": None,
        rf"rm -r '{home}\AppData\Local\npm-cache'": None,
        r"rm -r 'C:\Windows\Temp\build'": None,
        f"*** Begin Patch\n*** Update File: {home}\\PROJ\\src\\new.py\n@@\n+x\n*** End Patch": None,
    }
    assert {text: rule(text) for text in cases} == cases


def test_a_project_is_one_under_any_spelling(home):
    (home / "Shop").mkdir()
    first, second = find_project(home / "Shop"), find_project(str(home / "Shop").lower())
    assert (first.root, first.id, first.key) == (second.root, second.id, second.key)


def test_a_file_is_replaced_once_its_reader_has_closed_it(home, monkeypatch):
    path = home / "state.json"
    path.write_text("old")
    with path.open() as reader:
        monkeypatch.setattr(files.time, "sleep", lambda seconds: reader.close())
        files.write(str(path), "new")
        assert reader.closed
    assert path.read_text() == "new"


def test_a_program_ends_although_taskkill_fails(monkeypatch):
    monkeypatch.setattr(processes, "kill_tree", lambda pid: None)
    with processes.started([sys.executable, "-c", "import time; time.sleep(900)"]) as process:
        assert windows.is_alive(process.pid)
    process.wait()
    assert not windows.is_alive(process.pid)


def test_a_hook_finds_its_caller_behind_the_shells():
    program = "from codex_safety_gate._hookline.core import windows; print(windows.caller_pid())"
    argv = ["cmd", "/d", "/c", sys.executable, "-c", program]
    assert int(subprocess.check_output(argv)) == os.getpid()
