import json
import shutil
import subprocess
import time
from pathlib import Path

import pytest

from hookline.core import dirs, files
from hookline.core.pause import Pauses
from hookline.core.project import find_project


def test_pause_switches_hooks_off_and_shows_in_status(sample):
    assert "everywhere" in sample.run("pause")
    assert sample.shell("forbidden fruit") is None
    assert sample.status()["paused"]
    assert "still paused" in sample.run("resume", "--here")
    sample.run("resume")
    assert sample.shell("forbidden fruit")


def test_pause_here_leaves_other_projects_on(sample):
    sample.run("pause", "--here")
    assert sample.shell("forbidden fruit") is None
    assert sample.shell("forbidden fruit", cwd=sample.home)


def test_timed_pause_ends_by_itself_and_stays_known(sample):
    before = time.time()
    sample.run("pause", "--for", "1h30m")
    during, project = time.time(), find_project(sample.project)
    moments = [before, during, before + 5399, during + 5401]
    assert [Pauses("sample").covers(project, m) for m in moments] == [False, True, True, False]
    sample.run("resume")
    assert Pauses("sample").covers(project, during)


def test_pauses_of_the_first_format_open(sample):
    (sample.data / "sample").mkdir(parents=True)
    shutil.copy(Path(__file__).parent / "formats/pauses-1.json", sample.data / "sample/pauses.json")
    assert [span["project"] for span in Pauses("sample").in_force(1500)] == [None]
    assert "example.com/acme/shop" in sample.run("status")


def test_damaged_pauses_leave_a_guard_on(sample):
    (sample.data / "sample").mkdir(parents=True)
    (sample.data / "sample/pauses.json").write_text("{")
    assert "no fruit" in json.dumps(sample.shell("forbidden fruit"))


def test_pause_here_follows_the_checkout_and_spares_a_clone_that_left(home):
    def with_remote(name, remote):
        subprocess.run(["git", "init", "-q", home / name], check=True)
        subprocess.run(["git", "-C", home / name, "config", "remote.origin.url", remote])
        project = find_project(home / name)
        assert project.id == remote.replace(":", "/")
        return project

    with_remote("fork", "example.com:acme/shop")
    fork = with_remote("fork", "example.com:me/shop")
    Pauses("sample").start(project=with_remote("a", "example.com:acme/shop"))
    with_remote("b", "example.com:acme/shop")
    assert Pauses("sample").covers(with_remote("a", "example.com:acme/store"))
    assert Pauses("sample").covers(with_remote("b", "example.com:acme/other"))
    assert not Pauses("sample").covers(fork)
    assert Pauses("sample").end(find_project(home / "a")) == 1


def test_pause_here_without_git_covers_subfolders_after_a_rename(home):
    (home / "draft/part").mkdir(parents=True)
    Pauses("sample").start(project=find_project(home / "draft"))
    assert Pauses("sample").covers(find_project(home / "draft/part"))
    (home / "draft").rename(home / "paper")
    (home / "paper/new").mkdir()
    assert Pauses("sample").covers(find_project(home / "paper/new"))
    assert not Pauses("sample").covers(find_project(home))


def test_pause_holds_when_the_clock_steps_back(home, monkeypatch):
    Pauses("sample").start()
    monkeypatch.setattr(time, "time", lambda: 1000.0)
    assert Pauses("sample").covers(find_project(home))
    assert Pauses("sample").end() == 1
    assert not Pauses("sample").covers(find_project(home))


@pytest.mark.parametrize("content", ["", "{}", '{"pauses": [{"fro', '{"pauses": [{}]}'])
def test_damaged_pauses_are_reported_and_restored_from_the_last_good_copy(sample, content):
    sample.run("pause", "--here")
    (sample.data / "sample/pauses.json").write_text(content)
    assert "pauses.json is damaged" in sample.fire("SessionStart")["systemMessage"]
    assert "pauses.json is damaged" in " ".join(sample.status()["problems"])
    sample.run("pause", "--for", "1h")
    assert len(Pauses("sample").in_force()) == 2


def greeting(sample):
    output = sample.fire("SessionStart")
    return output["hookSpecificOutput"]["additionalContext"], output.get("systemMessage", "")


@pytest.fixture
def settings_file(sample):
    (path := sample.home / ".hookline/config/sample/settings.json").parent.mkdir(parents=True)
    return path


def test_environment_beats_file_beats_default(sample, settings_file):
    assert greeting(sample) == ("hello", "")
    settings_file.write_bytes('{"greeting": "grüß", "//": 1}\r\n'.encode("utf-8-sig"))
    assert greeting(sample) == ("grüß", "")
    sample.env["SAMPLE_GREETING"] = "hi"
    assert greeting(sample) == ("hi", "")
    sample.run("settings", "greeting", "--unset")
    assert json.loads(settings_file.read_text()) == {"//": 1}


def test_bad_value_is_named_and_spoils_no_other(sample, settings_file):
    settings_file.write_text('{"greeting": "hi", "limit": 11}')
    text, warning = greeting(sample)
    assert text == "hi"
    assert f"limit in {settings_file} must be a whole number from 1 to 10" in warning
    assert "from 1 to 10" in sample.run("settings", "limit", "2.5", status=1)


@pytest.mark.parametrize("key", ["greting", "GREETING", "greeting_text"])
def test_unknown_key_is_named_with_the_nearest_and_can_be_unset(sample, settings_file, key):
    settings_file.write_text(json.dumps({key: "hi"}))
    assert f"unknown key '{key}'; the nearest is greeting." in greeting(sample)[1]
    assert "the nearest is greeting" in sample.run("settings", key, "hi", status=1)
    sample.run("settings", key, "--unset")
    assert greeting(sample) == ("hello", "")


def test_empty_settings_file_is_reported(sample, settings_file):
    settings_file.write_text("")
    assert f"{settings_file} is empty" in greeting(sample)[1]


def test_broken_settings_file_is_never_overwritten(sample, settings_file):
    settings_file.write_text('{"limit": 2,}')
    assert "line 1" in sample.run("settings", "limit", "3", status=1)
    assert settings_file.read_text() == '{"limit": 2,}'


def test_secret_setting_is_private_and_never_shown(sample, settings_file):
    assert "opensesame" not in sample.run("settings", "key", "opensesame")
    assert settings_file.stat().st_mode & 0o077 == 0


@pytest.mark.linux_only
def test_state_follows_xdg_unless_it_is_relative(home, monkeypatch):
    monkeypatch.delenv("HOOKLINE_HOME")
    monkeypatch.setenv("XDG_DATA_HOME", str(home / "d"))
    monkeypatch.setenv("XDG_CACHE_HOME", "relative")
    assert dirs.data_dir("x") == str(home / "d/hookline/x")
    assert dirs.cache_dir("x") == str(home / ".cache/hookline/x")


def test_log_keeps_to_its_cap_and_its_newest_lines(tmp_path):
    path = str(tmp_path / "log")
    for number in range(500):
        files.append_line(path, json.dumps({"n": number}), cap=200)
    assert sum(part.stat().st_size for part in tmp_path.iterdir()) < 450
    assert files.read_json_lines(path)[-2:] == [{"n": 498}, {"n": 499}]
