import json
import shutil
import subprocess
import time
from pathlib import Path

import pytest

from hookline.core import erasure
from hookline.core.errors import HooklineError
from hookline.core.exclusion import Rules
from hookline.core.pause import Pauses
from hookline.core.project import find_project
from hookline.memory.profile import Options, doubt, is_excluded
from hookline.memory.store import Store, projects

FACT = "The staging database is heron-7."
QUESTION = "What is the staging database?"


def set_remote(folder, name):
    url = f"https://git.example/team/{name}"
    subprocess.run(["git", "-C", folder, "config", "remote.origin.url", url], check=True)
    return folder


def found(package, folder):
    hits = json.loads(package.run("search", "staging", "--json", "--project", folder))
    return sorted(hit["text"] for hit in hits)


@pytest.mark.parametrize("remote", [None, "shop"])
@pytest.mark.parametrize("change", ["remote", "move", "both"])
def test_memory_follows_the_checkout(thread, bridge, project, home, monkeypatch, remote, change):
    if remote:
        set_remote(project, remote)
    bridge.run("save", "--text", FACT)
    thread().exchange("Which port?", "5433.")
    if change != "move":
        set_remote(project, "store")
    if change != "remote":
        monkeypatch.chdir(project.rename(home / "moved"))
    assert "heron-7" in thread().ask(QUESTION)
    bridge.run("save", "--text", FACT)
    assert bridge.run("forget", "--all", "--yes").startswith("Forgot 3 records.")
    assert bridge.run("export") == ""


def test_another_repository_in_the_folder_starts_empty(bridge, project, home, repository):
    bridge.run("save", "--text", FACT)
    project.rename(home / "old")
    assert found(bridge, repository("shop")) == []
    assert found(bridge, home / "old") == [FACT]
    assert found(bridge, project) == []


@pytest.mark.parametrize("is_known", [True, False])
def test_a_clone_that_keeps_its_remote_keeps_everything(bridge, project, repository, is_known):
    other = set_remote(repository("other"), "shop")
    set_remote(project, "shop")
    bridge.run("save", "--text", FACT)
    if is_known:
        assert found(bridge, other) == [FACT]
    set_remote(project, "fork")
    bridge.run("save", "--text", "The fork's staging is off.")
    bridge.run("save", "--text", "Upstream staging is on.", "--project", other)
    assert found(bridge, project) == ["The fork's staging is off.", FACT]
    assert found(bridge, other) == [FACT, "Upstream staging is on."]
    assert "git.example/team/shop has its own copy of 1" in bridge.run("forget", "--all", "--yes")
    assert (found(bridge, project), len(found(bridge, other))) == ([], 2)


def test_joining_a_project_resumes_where_the_time_ran_out(
    bridge, project, repository, remember, texts, monkeypatch
):
    remember("staging one", "staging two", "staging three", project=find_project().id)
    bridge.run("save", "--text", FACT, "--project", set_remote(repository("other"), "shop"))
    before = texts()
    set_remote(project, "shop")
    monkeypatch.setattr(projects, "_BATCH", 2)
    with Store() as store:
        assert not projects.follow(store, find_project(), -1)
    assert len(found(bridge, project)) == 4
    assert texts() == before


def test_orphans_are_listed_and_merged(bridge, project, remember):
    remember(FACT, project="git.example/team/old")
    bridge.run("save", "--text", "Staging is down.")
    listed = {each["id"]: each["folders"] for each in json.loads(bridge.run("projects", "--json"))}
    assert listed == {"git.example/team/old": [], str(project): [str(project)]}
    assert "projects merge" in bridge.run("projects")
    with pytest.raises(HooklineError, match="neither a folder nor a project"):
        bridge.run("projects", "merge", "git.example/team/old", "nowhere")
    with pytest.raises(HooklineError, match="two different"):
        bridge.run("projects", "merge", ".", project)
    assert "Moved 1 record" in bridge.run("projects", "merge", "git.example/team/old", ".")
    assert found(bridge, project) == ["Staging is down.", FACT]
    assert len(json.loads(bridge.run("projects", "--json"))) == 1


def test_unread_turns_stay_with_a_checkout_that_has_moved(
    thread, project, home, repository, stored, monkeypatch
):
    killed = thread()
    killed.ask(FACT)
    project.rename(home / "old")
    for folder in (repository("shop"), home / "old"):
        monkeypatch.chdir(folder)
        thread().fire("SessionStart", source="startup")
    assert [record.project for record in stored()] == [str(home / "old")]


def test_a_pause_holds_through_a_new_remote_and_a_clock_set_back(
    thread, bridge, project, texts, monkeypatch
):
    backend, codex = bridge.connect(), thread()
    with monkeypatch.context() as patch:
        later = time.time() + 3600
        patch.setattr(time, "time", lambda: later)
        Pauses(bridge.profile.name).start(project=find_project())
    codex.exchange("first")
    set_remote(project, "shop")
    codex.exchange("second")
    Pauses(bridge.profile.name).end(find_project())
    codex.exchange("after", "a")
    assert texts() == [record.text for record in backend.records] == ["after", "a"]


def test_an_exclusion_follows_a_rename_and_can_be_lifted(bridge, project, home, repository):
    bridge.run("exclude")
    moved = project.rename(home / "moved")
    bridge.run("include", repository("shop"))
    assert [is_excluded(find_project(each)) for each in (moved, project)] == [True, False]
    assert f"last seen at {moved}" in bridge.run("exclude", "--list", moved)
    bridge.run("include", moved)
    assert not is_excluded(find_project(moved))


def test_an_exclusion_follows_a_renamed_folder_down_to_new_projects(bridge, home, repository):
    (home / "clients").mkdir()
    bridge.run("exclude", home / "clients")
    (home / "clients").rename(home / "customers")
    assert is_excluded(find_project(repository("customers/acme")))


def test_clones_that_have_parted_are_excluded_apart(bridge, project, repository):
    early, late = (set_remote(repository(name), "shop") for name in ("early", "late"))
    assert not any(is_excluded(find_project(each)) for each in (early, late))
    assert (
        find_project(early).id == find_project(late).id != find_project(set_remote(early, "a")).id
    )
    bridge.run("exclude", set_remote(project, "shop"))
    set_remote(late, "b")
    assert [is_excluded(find_project(each)) for each in (early, late)] == [False, True]
    bridge.run("include", late)
    assert [is_excluded(find_project(each)) for each in (late, project)] == [False, True]


@pytest.mark.parametrize("content", ["", '{"excluded": ["/a', '{"exclude": ["~"]}'])
def test_an_exclusion_outlasts_a_damaged_file(thread, bridge, texts, content):
    bridge.run("exclude")
    path, codex = Path(Rules().path), thread()
    path.write_text(content)
    codex.exchange("hidden")
    assert "last good copy" in codex.warnings[0]
    assert "projects.json" in doubt(bridge.profile.name)
    assert erasure.is_excluded(find_project(".."))
    path.unlink()
    codex.exchange("after", "a")
    assert texts() == ["after", "a"]


@pytest.fixture
def tool_call(thread):
    codex = thread()
    codex.fire("SessionStart", source="startup")
    codex.ask("look")
    codex.shell("ls", "walrus")
    codex.fire("Stop")
    return "ls\nwalrus"


def test_nothing_expires_while_a_setting_is_in_doubt(thread, bridge, crosmos, texts, tool_call):
    with Store() as store:
        store.db.execute("UPDATE records SET stored = stored - 40 * 86400")
    bridge.options = Options(in_doubt=True)
    thread(bridge, crosmos).fire("SessionStart", source="startup")
    assert tool_call in texts()


@pytest.mark.parametrize("days", [[40, 40, 41], [40, 0, 1], [-400, 0, 1]])
def test_a_jump_of_the_clock_ages_nothing(thread, texts, tool_call, monkeypatch, days):
    now = time.time()

    def start_session(day):
        monkeypatch.setattr(time, "time", lambda: now + day * 86400)
        thread().fire("SessionStart", source="startup")

    for day in days:
        start_session(day)
    assert tool_call in texts()
    for day in range(days[-1], days[-1] + 80, 5):
        start_session(day)
    assert tool_call not in texts()


def test_forgetting_covers_turns_that_were_not_read_yet(thread, bridge, texts):
    killed = thread()
    killed.exchange("first")
    killed.begin("unread")
    assert "Codex keeps its own log" in bridge.run("forget", "--session", killed.id)
    thread().fire("SessionStart", source="startup")
    assert texts() == []
    assert erasure.is_forgotten(killed.id)
    assert not erasure.is_forgotten("another")


def test_forget_names_an_integration_that_it_cannot_ask(thread, bridge, home):
    thread().exchange("first")
    for folder in ("backups", "worktrees"):
        (home / ".hookline/data/safety-gate" / folder).mkdir(parents=True)
    assert "safety-gate is removed or too old" in bridge.run("forget", "--all", "--yes")
    shutil.rmtree(home / ".hookline/data/safety-gate/worktrees")
    assert bridge.run("forget", "--all", "--yes") == "Forgot 0 records.\n"


@pytest.mark.parametrize(
    ("text", "is_quoted"),
    [("Deploy the  billing service to the new…", True), ("yes", False), ("Deploy it", False)],
)
def test_a_cut_copy_of_a_forgotten_text_is_recognised(text, is_quoted):
    texts = ["Deploy the billing service to the new cluster", "y"]
    assert erasure.Erasure(find_project(), texts=texts).quotes(text) == is_quoted


def test_a_merge_keeps_two_records_that_have_one_id(bridge, project, stored):
    def line(id, text, project):
        fields = {"id": id, "session": "s", "time": "2026-01-31", "role": "note", "text": text}
        return json.dumps(fields | {"project": project}) + "\n"

    lines = [line("1", "Ours.", str(project)), line("2", "Shared.", str(project))]
    lines += [line("1", "Theirs.", "git.example/old"), line("2", "Shared.", "git.example/old")]
    bridge.run("import", "-", stdin="".join(lines))
    bridge.run("projects", "merge", "git.example/old", ".")
    assert [each.text for each in stored()] == ["Ours.", "Shared.", "Theirs."]
    assert {each.project for each in stored()} == {str(project)}
