import shutil
import subprocess
from pathlib import Path

import pytest

from hookline.core import checkouts, dirs
from hookline.core.project import find_project, normalise_remote, recorded_project


def git(folder, *arguments):
    subprocess.run(["git", "-C", folder, *arguments], check=True, capture_output=True)


@pytest.fixture
def repo(home):
    (folder := home / "shop").mkdir()
    git(folder, "init", "-b", "feature/cart")
    git(folder, "commit", "--allow-empty", "-m", "Start")
    return folder


def test_subdirectory_and_link_belong_to_the_repository(repo, home):
    (repo / "src/.git").mkdir(parents=True)
    (home / "link").symlink_to(repo / "src")
    project = find_project(home / "link")
    assert (project.id, project.root, project.branch) == (str(repo), str(repo), "feature/cart")


def test_linked_worktree_is_the_same_project_with_its_own_root_and_branch(repo, home):
    git(repo, "worktree", "add", "../fix")
    project = find_project(home / "fix")
    assert (project.id, project.root, project.branch) == (str(repo), str(home / "fix"), "fix")
    assert find_project(repo).worktrees() == [str(repo), str(home / "fix")]
    assert find_project(repo).worktree_of(str(home / "fix/a")) == str(home / "fix")
    assert find_project(repo).worktree_of(str(home / "fixture")) is None


def test_origin_names_the_project_before_any_other_remote(repo):
    git(repo, "remote", "add", "fork", "git@example.com:me/shop.git")
    assert find_project(repo).id == "example.com/me/shop"
    git(repo, "remote", "add", "origin", "https://example.com/acme/shop")
    assert (find_project(repo).id, find_project(repo).name) == ("example.com/acme/shop", "shop")


def test_clone_of_a_local_repository_is_that_project(repo, home):
    git(home, "clone", "shop", "copy")
    assert find_project(home / "copy").id == str(repo)


def test_branch_in_a_reftable_is_asked_of_git(repo, tmp_path, monkeypatch):
    # The git that runs these tests may be too old to make such a repository.
    (repo / ".git/HEAD").write_text("ref: refs/heads/.invalid\n")
    (tmp_path / "git").write_text("#!/bin/sh\necho main\n")
    (tmp_path / "git").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert find_project(repo).branch == "main"


def test_plain_folder_is_its_own_project(home):
    project = find_project(home)
    assert (project.id, project.git_dir, project.branch) == (str(home), None, None)


@pytest.mark.parametrize(
    "url",
    [
        "https://example.com/acme/shop.git",
        "https://ann:p@ss@Example.com:8443/Acme/Shop/",
        "https://ann:pa/ss@example.com/acme/shop",
        "ssh://git@example.com:22/acme/shop.git",
        "git@example.com:acme/shop.git",
        "example.com:/acme/shop",
    ],
)
def test_spellings_of_a_remote_agree_and_lose_their_login(url):
    assert normalise_remote(url) == "example.com/acme/shop"


def identity(folder):
    project = find_project(folder)
    return project.key, project.id


def test_checkout_keeps_its_key_through_remotes_and_moves(repo, home):
    key, _ = identity(repo)
    git(repo, "remote", "add", "origin", "https://example.com/acme/shop")
    assert identity(repo) == (key, "example.com/acme/shop")
    git(repo, "remote", "remove", "origin")
    (repo / ".git/description").write_text("The shop\n")
    moved = repo.rename(home / "store")
    assert identity(moved) == (key, str(moved))
    assert [*find_project(moved).former_ids] == [str(repo), "example.com/acme/shop"]
    assert [*find_project(moved).former_roots] == [str(repo)]
    assert identity(moved.rename(repo)) == (key, str(repo))


@pytest.mark.parametrize("has_creation_times", [True, False])
def test_move_to_another_disk_is_followed_but_a_copy_is_not(
    repo, home, monkeypatch, has_creation_times
):
    if not has_creation_times:
        monkeypatch.setattr(checkouts, "_born", lambda folder: 0)
    key, _ = identity(repo)
    assert identity(shutil.copytree(repo, home / "copy"))[0] != key
    shutil.copytree(repo, home / "moved")
    shutil.rmtree(repo)
    assert identity(home / "moved")[0] == key


def test_original_keeps_its_history_when_a_copy_is_seen_first(repo, home):
    identity(repo)
    copy = identity(shutil.copytree(repo.rename(home / "moved"), home / "copy"))
    assert identity(home / "moved")[0] != copy[0]
    assert str(repo) in find_project(home / "moved").former_ids


@pytest.mark.parametrize("removed", [".", ".git"])
def test_another_repository_in_the_folder_is_another_project(repo, home, removed):
    key, id = identity(repo)
    shutil.rmtree(repo / removed)
    git(home, "init", "shop")
    assert identity(repo)[0] != key
    assert identity(repo)[1] == f"{repo}#2"
    assert (find_project(repo).name, find_project(repo).former_ids) == ("shop", {})
    assert recorded_project(id, str(repo)).id == id


def test_plain_folder_is_followed_when_renamed_and_when_it_gains_git(home):
    (folder := home / "draft").mkdir()
    key, id = identity(folder)
    renamed = folder.rename(home / "paper")
    folder.mkdir()
    assert identity(folder)[0] != key
    git(renamed, "init")
    assert identity(renamed) == (key, str(renamed))
    assert recorded_project(id, str(folder)).key == key


def test_clones_share_an_id_and_worktrees_a_key(repo, home):
    git(repo, "worktree", "add", "../fix")
    git(home, "clone", "shop", "copy")
    assert identity(home / "fix") == identity(repo)
    assert identity(home / "copy")[0] != identity(repo)[0]


def test_checkout_is_recorded_once_and_outside_the_repository(repo):
    before = {path: path.stat().st_mtime_ns for path in repo.rglob("*")}
    first = identity(repo)
    log = Path(dirs.data_dir("projects"), "checkouts.jsonl")
    assert identity(repo) == first
    assert len(log.read_text().splitlines()) == 1
    assert {path: path.stat().st_mtime_ns for path in repo.rglob("*")} == before
    log.write_bytes(log.read_bytes()[:-40])
    assert identity(repo) == identity(repo) == first
    assert len(log.read_text().splitlines()) == 2


def test_checkouts_of_the_first_format_open(repo):
    folder = Path(dirs.make_private(dirs.data_dir("projects")))
    shutil.copy(Path(__file__).parent / "formats/checkouts-1.jsonl", folder / "checkouts.jsonl")
    [entry] = checkouts.Checkouts().current()
    assert (entry["id"], [*entry["former_ids"]]) == ("example.com/acme/shop", ["/home/ann/shop"])
