import subprocess

import pytest

from codex_graph_memory._hookline.core.errors import HooklineError
from codex_graph_memory.facts import is_test
from codex_graph_memory.index import Index, TooLarge, find_root


def git(root, *arguments):
    return subprocess.run(
        ["git", *arguments], cwd=root, check=True, capture_output=True, text=True
    ).stdout


def indexed(project):
    return {path for (path,) in project.rows("SELECT path FROM files")}


def test_ignore_rules_agree_with_git(project):
    names = ["a.py", "keep.py", "top.py", "x_gen.py", "secret.py", "#odd.py"]
    rules = ["build/", "/top.py", "*_gen.py", "logs/*", "!keep.py", "!", "x\\"]
    folders = ["", "build/", "lib/", "lib/build/", "lib/deep/", "logs/"]
    git(project.root, "init", "-q")
    project.build(
        {folder + name: "" for folder in folders for name in names}
        | {
            ".gitignore": "\r\n".join(rules).encode("utf-8-sig"),
            "lib/.gitignore": "# comment\n!x_gen.py\ndeep/a.py  \n\\#odd.py\n",
            ".git/info/exclude": "secret.py",
        }
    )
    listed = git(project.root, "ls-files", "--others", "--exclude-standard", "*.py")
    assert indexed(project) == set(listed.split())


def test_a_plain_folder_honours_gitignore_and_follows_its_changes(project):
    project.build({"a.py": "", "b.py": "", ".gitignore": "a.py"})
    assert indexed(project) == {"b.py"}
    project.build({".gitignore": "b.py"})
    assert indexed(project) == {"a.py"}


def test_dependencies_and_nested_repositories_are_left_out(project):
    git(project.root, "init", "-q")
    others = ["node_modules/x/a.js", "env/pyvenv.cfg", "env/bin/a.py", "sub/.git", "sub/a.py"]
    project.build(dict.fromkeys(["a.py", *others], ""))
    assert indexed(project) == {"a.py"}


def test_a_folder_within_a_repository(project):
    git(project.root, "init", "-q")
    project.write({".gitignore": "/src/gen.py\nvendor/", "src/a.py": "", "src/gen.py": ""})
    project.write({"vendor/lib/a.py": ""})
    assert Index(project.root / "src").update().files == 1
    assert Index(project.root / "vendor/lib").update().files == 1


def test_nothing_is_written_into_the_project(project):
    project.build({"a.py": "def f(): ..."})
    assert [path.name for path in project.root.iterdir()] == ["a.py"]


def test_home_and_what_holds_it_are_refused(home):
    for folder in (home, home.parent):
        with pytest.raises(HooklineError, match="home folder"):
            Index(folder).update()


def test_the_root_is_the_nearest_worktree_or_index_but_never_home(project, home):
    project.write({"src/deep/a.py": ""})
    deep = project.root / "src/deep"
    assert find_root(deep) == str(deep)
    project.build()
    assert find_root(deep) == str(project.root)
    git(home, "init", "-q")
    (home / "notes").mkdir()
    assert find_root(home / "notes") == str(home / "notes")


def test_a_size_cap_leaves_no_index(project):
    project.write({"a.py": "", "b.py": ""})
    with pytest.raises(TooLarge):
        project.index.update(max_files=1)
    assert not project.index.exists()


def test_which_files_are_tests():
    tests = ["tests/a.py", "a/test_b.py", "a_test.go", "a.spec.ts", "src/test/A.java", "ATest.php"]
    others = ["django/test/client.py", "contest.py", "latest.ts", "src/Latest.java"]
    assert [path for path in tests + others if is_test(path)] == tests
