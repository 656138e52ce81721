"""Neither a project's files nor its git config may choose a program that we run."""

import os
import subprocess
import sys
import threading

import pytest

from hookline.core import git, processes


def script(path, body):
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return str(path)


def plain_git(folder, *arguments):
    identity = ["-c", "user.name=A", "-c", "user.email=a@example.com"]
    subprocess.run(["git", *identity, *arguments], cwd=folder, check=True, capture_output=True)


def repository(folder):
    folder.mkdir()
    plain_git(folder, "init")
    (folder / "a.txt").write_text("one\n")
    (folder / ".gitattributes").write_text("*.txt filter=x diff=x\n")
    plain_git(folder, "add", ".")
    plain_git(folder, "commit", "-m", "first")
    (folder / "a.txt").write_text("two\n")  # The same size, so git must read it.
    os.utime(folder / "a.txt", (1, 1))
    return folder


@pytest.fixture
def ran(tmp_path):
    return tmp_path / "ran"


@pytest.fixture
def marker(tmp_path, ran):
    return script(tmp_path / "marker", f"touch {ran}; exit 1")


@pytest.mark.parametrize("entry", ["", ".", "bin/.."])
def test_a_relative_path_entry_is_searched_neither_by_us_nor_by_a_child(
    tmp_path, monkeypatch, ran, entry
):
    (tmp_path / "bin").mkdir()
    script(tmp_path / "git", f"touch {ran}")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", entry + os.pathsep + os.environ["PATH"])
    assert git.output(tmp_path, "version").startswith("git version")
    assert "git version" in processes.run(["sh", "-c", "git version"], timeout=20).stdout
    assert not ran.exists()


def test_on_windows_a_git_cmd_in_the_project_is_not_found(tmp_path, monkeypatch):
    (tmp_path / "bin").mkdir()
    script(tmp_path / "git.cmd", "")
    real = script(tmp_path / "bin/git.exe", "")
    monkeypatch.chdir(tmp_path)
    with monkeypatch.context() as windows:
        windows.setattr(sys, "platform", "win32")
        found = [processes.which("git", {"PATH": path}) for path in (str(tmp_path / "bin"), "")]
    assert found == [real, None]


@pytest.mark.parametrize(
    "key",
    ["core.fsmonitor", "filter.x.clean", "filter.x.process", "diff.external", "diff.x.textconv"],
)
def test_a_repositorys_config_runs_no_program(tmp_path, marker, ran, key):
    folder = repository(tmp_path / "repo")
    plain_git(folder, "config", key, marker)
    plain_git(folder, "config", "filter.x.required", "true")
    assert git.output(folder, "status", "--porcelain") == " M a.txt\n"
    assert "+two" in git.output(folder, "diff", "HEAD")
    assert git.output(folder, "ls-files", "-m") == "a.txt\n"
    assert not ran.exists()


def test_a_submodules_config_and_a_hook_run_no_program(tmp_path, marker, ran):
    outer = repository(tmp_path / "outer")
    inner = repository(outer / "inner")
    plain_git(outer, "add", "inner")
    plain_git(inner, "config", "filter.x.clean", marker)
    (outer / ".git/hooks").mkdir(exist_ok=True)
    script(outer / ".git/hooks/post-index-change", marker)
    assert "AM inner" in git.output(outer, "status", "--porcelain")
    git.output(outer, "add", "a.txt")
    assert not ran.exists()
    plain_git(outer, "status")
    assert ran.exists()


def test_the_users_own_filter_still_runs(tmp_path, marker, ran):
    folder = repository(tmp_path / "repo")
    plain_git(folder, "config", "--global", "filter.x.clean", "sed s/two/one/")
    plain_git(folder, "config", "filter.x.clean", marker)
    assert git.output(folder, "status", "--porcelain") == ""
    assert not ran.exists()


def test_git_dir_in_the_environment_does_not_change_the_repository(tmp_path, monkeypatch):
    ours, other = repository(tmp_path / "ours"), repository(tmp_path / "other")
    monkeypatch.setenv("GIT_DIR", str(other / ".git"))
    assert git.ask(ours, "rev-parse", "--absolute-git-dir") == f"{ours.resolve()}/.git\n"


def test_bytes_pass_through_git_unchanged_and_a_failure_is_named(tmp_path):
    folder, content = repository(tmp_path / "repo"), b"\xff\r\n" * 100_000
    name = git.output(folder, "hash-object", "-w", "--stdin", input=content, timeout=60).strip()
    assert git.run(folder, "cat-file", "blob", name, timeout=60).stdout == content
    assert git.ask(folder, "cat-file", "blob", "nothing") is None
    with pytest.raises(git.GitError, match=r"`git cat-file` failed: .*nothing"):
        git.output(folder, "cat-file", "blob", "nothing")


def test_a_cancelled_program_is_ended():
    cancelled = threading.Event()
    cancelled.set()
    with pytest.raises(processes.ProgramTimeout, match="cancelled"):
        processes.run(["sleep", "600"], timeout=600, cancelled=cancelled)


def test_a_setting_is_read_through_includes_and_the_repository_wins(tmp_path, home):
    (home / ".gitconfig").write_text("[include]\n\tpath = who\n")
    (home / "who").write_text('[User]\n\tName = "Ann Lee" # at home\n[include]\npath = who\n')
    assert git.read_setting(None, "user.name") == "Ann Lee"
    (tmp_path / "config").write_text("[user]\nname = A. Lee\n")
    assert git.read_setting(str(tmp_path), "user.name") == "A. Lee"
