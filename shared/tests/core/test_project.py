import subprocess

import pytest

from hookline.core.project import find_project, normalise_remote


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
