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


def test_a_malformed_ignore_pattern_is_skipped(project):
    project.build({"a.py": "", "b.py": "", ".gitignore": "[z-a]\n!\nb.py"})
    assert indexed(project) == {"a.py"}


def test_dependencies_are_left_out(project):
    git(project.root, "init", "-q")
    others = ["node_modules/x/a.js", "env/pyvenv.cfg", "env/bin/a.py"]
    project.build(dict.fromkeys(["a.py", *others], ""))
    assert indexed(project) == {"a.py"}


def commit(root):
    git(root, "add", ".")
    git(root, "-c", "user.name=a", "-c", "user.email=a@example.com", "commit", "-qm", "a")


def test_submodules_and_nested_clones_follow_their_own_rules(project, tmp_path):
    library = tmp_path / "library"
    git(tmp_path, "init", "-q", library)
    (library / "money_gen.py").write_text("def total(): ...")
    commit(library)
    git(project.root, "init", "-q")
    git(project.root, "-c", "protocol.file.allow=always", "submodule", "add", library, "sub")
    for clone in ("clone", "ignored"):
        git(project.root, "clone", "-q", library, clone)
    project.build(
        {
            "app.py": "from sub.money_gen import total\ntotal()",
            ".gitignore": "*_gen.py\nignored/",
            "clone/.git/info/exclude": "local.py",
            "clone/local.py": "",
        }
    )
    assert indexed(project) == {"app.py", "sub/money_gen.py", "clone/money_gen.py"}
    assert project.callees("app.py") == {"sub/money_gen.py:total"}


def test_another_worktree_of_the_repository_is_left_out(project):
    git(project.root, "init", "-q")
    project.write({"a.py": ""})
    commit(project.root)
    git(project.root, "worktree", "add", "-q", "trees/fix")
    project.build()
    assert indexed(project) == {"a.py"}


def test_a_tracked_file_counts_in_spite_of_an_ignore_rule(project):
    git(project.root, "init", "-q")
    project.build({".gitignore": "lib/", "a.py": "", "lib/deep/b.py": "", "lib/deep/c.py": ""})
    git(project.root, "add", "a.py")
    assert not project.index.is_stale()
    git(project.root, "add", "--force", "lib/deep/b.py")
    assert project.index.is_stale()
    project.build()
    assert indexed(project) == {"a.py", "lib/deep/b.py"}
    git(project.root, "rm", "--cached", "-q", "lib/deep/b.py")
    project.build()
    assert indexed(project) == {"a.py"}


@pytest.mark.parametrize(
    "rules",
    [
        "old/\n!build/api/\n!*_pb2.py\n",
        "  ./old \r\n!build\\api\\\r\n!*_pb2.py".encode("utf-16"),
    ],
)
def test_the_user_excludes_and_includes_paths(project, rules):
    names = ["a.py", "a_pb2.py", "old/a.py", "build/a.py", "build/api/deep/a.py"]
    project.build(dict.fromkeys(names, "") | {".gitignore": "build/\n*_pb2.py"})
    assert indexed(project) == {"a.py", "old/a.py"}
    project.build({".graphignore": rules})
    assert indexed(project) == {"a.py", "a_pb2.py", "build/api/deep/a.py"}


def test_an_import_follows_links_within_the_project(project):
    project.write(
        {
            "app/main.py": "from .core.patch import parse\nparse()",
            "one/patch.py": "def parse(): ...",
            "two/patch.py": "def parse(): ...",
        }
    )
    link = project.root / "app/core"
    link.symlink_to("../current")
    for target in ("one", project.root / "two"):
        (project.root / "current").unlink(missing_ok=True)
        (project.root / "current").symlink_to(target)
        assert project.build().skipped == {}
        assert project.callees("app/main.py") == {f"{str(target)[-3:]}/patch.py:parse"}
    assert len(indexed(project)) == 3
    link.unlink()
    project.build()
    assert project.edges() == set()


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
    tests += ["spec/support/a.rb", "spec/cart_spec.py"]
    others = ["django/test/client.py", "contest.py", "latest.ts", "src/Latest.java"]
    others += ["tensor_spec.py", "gate/specs/docker.py", "pod_spec.go", "src/spec/Key.java"]
    assert [path for path in tests + others if is_test(path)] == tests
