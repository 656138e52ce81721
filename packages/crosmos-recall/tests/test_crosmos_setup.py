"""Settings, credentials, spaces, install and the debug log."""

import json
import os
import stat
import tempfile

import click
import pytest

from rig.backends import Crosmos

SETTINGS = ".codex/crosmos.json"
CREDENTIALS = ".crosmos/credentials.json"


@pytest.fixture(autouse=True)
def no_codex(recall, monkeypatch):
    """Asking Codex for its version would take longer than all the rest."""
    monkeypatch.setenv("PATH", "")


def save(recall, text="A note."):
    recall.run("save", "--text", text)
    return recall.run("sync")


def test_a_variable_beats_the_file_and_a_bad_value_spoils_only_itself(recall, write):
    write(SETTINGS, recallLimit="many", recallMode="off", captureTurns=7, debug=True)
    recall.set(CROSMOS_RECALL_MODE="always")
    found = recall.module("settings").SETTINGS.load()
    keys = ("recallLimit", "recallMode", "captureTurns", "debug")
    assert [found.values[key] for key in keys] == [5, "always", 7, True]
    assert len(found.problems) == 1


def test_the_address_comes_from_the_first_place_that_has_one(recall, write):
    """`status` makes no request."""
    write(CREDENTIALS, api_key="csk_1")
    assert recall.status()["backend"] == "https://api.crosmos.dev"
    write(CREDENTIALS, api_key="csk_1", base_url="https://credentials.invalid")
    assert recall.status()["backend"] == "https://credentials.invalid"
    write(SETTINGS, baseUrl="https://file.invalid/api/v1/")
    assert recall.status()["backend"] == "https://file.invalid"
    for number, name in enumerate(["CROSMOS_BASE_URL", "CROSMOS_API_URL", "CROSMOS_API_BASE_URL"]):
        recall.set(**{name: f"https://{number}.invalid"})
        assert recall.status()["backend"] == f"https://{number}.invalid"


def test_both_forms_of_the_credentials_file(recall, write, home):
    with Crosmos(["main", "work"]) as crosmos:
        main, work = (space["id"] for space in crosmos.spaces)
        write(CREDENTIALS, api_key=crosmos.key, api_url=crosmos.url, space_id=work)
        save(recall, "By the newer form.")
        write("moved/credentials.json", api_key=crosmos.key, base_url=crosmos.url)
        recall.set(CROSMOS_CREDENTIALS_DIR=home / "moved")
        save(recall, "By the older form.")
        assert "newer" in crosmos.texts(work)[0] and "older" in crosmos.texts(main)[0]

        recall.set(CROSMOS_API_KEY="csk_wrong")
        assert "401 (Invalid API key); set CROSMOS_API_KEY" in save(recall)
        assert "csk_" not in recall.run("status")


def test_a_broken_credentials_file_is_named_and_memory_stays_local(recall, write):
    write(CREDENTIALS).write_text("{")
    session = recall.session().exchange("Use pnpm in this repository.")
    assert "credentials.json is not valid JSON" in session.warnings[0]
    assert recall.status()["records"] == 2


def test_a_mistyped_space_name_never_falls_back(recall, crosmos, write):
    settings = write(SETTINGS, spaceName="wrok")
    assert "no space named 'wrok'" in save(recall)
    assert crosmos.texts() == [] and json.loads(settings.read_text()) == {"spaceName": "wrok"}
    write(SETTINGS, spaceName="work")
    recall.sync()
    assert len(crosmos.texts(crosmos.spaces[1]["id"])) == 1


@pytest.mark.parametrize("broken", ['{"spaceName": "work",}', '{"spaceName": ["work"]}'])
def test_a_space_that_cannot_be_read_never_falls_back(recall, crosmos, write, broken):
    write(SETTINGS).write_text(broken)
    assert "crosmos.json" in save(recall) and crosmos.requests == []
    write(SETTINGS, spaceName="work")
    recall.sync()
    assert len(crosmos.texts(crosmos.spaces[1]["id"])) == 1


def test_a_key_that_appears_after_a_local_install_is_not_used_until_the_next(recall, write):
    recall.run("install")
    with Crosmos() as crosmos:
        write(CREDENTIALS, api_key=crosmos.key, api_url=crosmos.url)
        assert "No backend" in save(recall) and "not in use" in recall.status()["key"]
        assert f"sent to {crosmos.url}" in recall.run("install")
        assert "Sent 1" in save(recall, "Another note.")


@pytest.mark.parametrize("name, key", [(SETTINGS, "baseUrl"), (CREDENTIALS, "api_url")])
def test_an_address_that_cannot_be_read_never_falls_back(recall, write, monkeypatch, name, key):
    with Crosmos() as hosted:
        monkeypatch.setattr(recall.module("replica"), "HOSTED", hosted.url)
        recall.set(CROSMOS_API_KEY=hosted.key)
        write(name).write_text(f'{{"{key}": "https://own.invalid",}}')
        assert "is not valid JSON" in save(recall) and hosted.requests == []


def test_a_name_in_a_variable_beats_an_id_in_the_file(recall, crosmos, write):
    main, work = (space["id"] for space in crosmos.spaces)
    write(SETTINGS, spaceId=main, spaceName="work")
    assert recall.status()["space"] == main
    recall.set(CROSMOS_SPACE_NAME="work")
    save(recall)
    assert recall.status()["space"] == f"work ({work})" and crosmos.texts(work)


def test_the_first_space_stays_the_choice_until_it_is_gone(recall, crosmos):
    first, second = (space["id"] for space in crosmos.spaces)
    save(recall, "One.")
    crosmos.spaces.reverse()
    save(recall, "Two.")
    crosmos.spaces.pop()
    save(recall, "Three.")
    assert (len(crosmos.texts(first)), len(crosmos.texts(second))) == (2, 1)


def test_an_account_without_a_space_gets_one_with_its_first_capture(recall, crosmos):
    crosmos.spaces.clear()
    recall.session().ask("Which port does the staging database listen on?")
    assert crosmos.spaces == []
    save(recall)
    assert [space["name"] for space in crosmos.spaces] == ["codex"] and crosmos.texts()


def test_a_wrong_space_id_or_a_pinned_key_sets_nothing_aside(recall, crosmos):
    crosmos.pinned = True
    assert "tied to one space" in save(recall)
    recall.set(CROSMOS_SPACE_ID="main")
    assert "is no UUID" in recall.run("sync")
    recall.set(CROSMOS_SPACE_ID=crosmos.spaces[1]["id"])
    assert "has no space" in recall.run("sync")
    recall.set(CROSMOS_SPACE_ID=crosmos.spaces[0]["id"])
    recall.sync()
    assert len(crosmos.texts()) == 1


@pytest.fixture
def typed(recall, monkeypatch):
    """What the user types at the key's prompt, in order."""
    answers = []
    installing = recall.module("_hookline.core.cli.install")
    monkeypatch.setattr(installing, "is_interactive", lambda yes: not yes)
    monkeypatch.setattr(click.termui, "hidden_prompt_func", lambda question: answers.pop(0))
    return answers


def test_install_asks_for_a_key_once_and_keeps_the_files_other_keys(recall, write, typed):
    path = write(CREDENTIALS, api_url="https://crosmos.invalid", other="kept")
    typed += ["sk-not-a-crosmos-key", " csk_1234 "]
    output = recall.run("install")
    assert "starts with csk_" in output and "csk_1234" not in output
    stored = {"api_url": "https://crosmos.invalid", "other": "kept", "api_key": "csk_1234"}
    assert json.loads(path.read_text()) == stored
    assert os.name == "nt" or stat.S_IMODE(path.stat().st_mode) == 0o600

    typed.append("csk_5678")
    recall.run("install")
    assert typed
    recall.run("install", "--new-key")
    assert json.loads(path.read_text())["api_key"] == "csk_5678"


def test_the_key_can_be_skipped(recall, home, typed):
    typed.append("")
    assert "Memories stay on this machine" in recall.run("install")
    assert not typed and not (home / ".crosmos").exists()


def test_only_mcp_edits_config_toml_and_uninstall_keeps_the_memories(recall, home):
    recall.run("install")
    assert sorted(path.name for path in (home / ".codex").iterdir()) == ["hooks.json", "skills"]
    recall.run("save", "--text", "A note.")
    recall.run("install", "--mcp")
    assert "[mcp_servers.crosmos-recall]" in (home / ".codex/config.toml").read_text()
    recall.run("uninstall")
    assert not (home / ".codex/skills/crosmos-save").exists()
    assert [record["text"] for record in recall.records()] == ["A note."]


def test_an_install_without_hooks_says_that_it_saves_nothing(recall):
    assert "Without hooks" in recall.run("install", "--mcp")
    assert "Without hooks" not in recall.run("install", "--hooks")


@pytest.fixture
def log(recall, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    return lambda session: tmp_path / f"crosmos-codex-{session.id}.log"


def test_the_debug_log_is_opt_in_and_private(recall, log):
    session = recall.session()
    assert not log(session).exists()
    recall.set(CROSMOS_DEBUG=1)
    session.exchange("The password=hunter2 is wrong.")
    assert "captured 2 records" in log(session).read_text()
    assert os.name == "nt" or stat.S_IMODE(log(session).stat().st_mode) == 0o600


@pytest.mark.linux_only
@pytest.mark.parametrize("plant", [os.symlink, os.link, os.rename])
def test_the_debug_log_is_not_written_into_a_file_that_was_there(recall, log, tmp_path, plant):
    session, other = recall.session(), tmp_path / "other"
    other.touch(0o644 if plant is os.rename else 0o600)
    plant(other, log(session))
    recall.set(CROSMOS_DEBUG=1)
    session.exchange("Use pnpm in this repository.")
    assert log(session).read_text() == ""


def test_install_offers_the_history_once_on_a_terminal(recall, typed, monkeypatch):
    recall.session().type("Said before the install.")
    recall.empty_store()
    questions = []
    monkeypatch.setattr(click, "confirm", lambda question: not questions.append(question))
    recall.run("install", "--yes")
    typed += ["", ""]
    assert "Imported 1 record" in recall.run("install")
    recall.run("install")
    assert len(questions) == 1 and "1 Codex session" in questions[0]
