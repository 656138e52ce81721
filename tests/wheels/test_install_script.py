"""`python3 install.py`, as the README gives it."""

import os
import shutil
import sys

import pytest

from rig import OLDEST, shell
from rig.checkout import PACKAGES, git

pytestmark = pytest.mark.hosts(OLDEST)


@pytest.fixture
def clone(repository, home):
    """With its links as text files, which is what git writes on Windows."""
    git(home, "clone", "-q", "--config=core.symlinks=false", repository, "my clöne")
    return home / "my clöne"


@pytest.fixture
def install_py(codex, clone, offline):
    del codex.env["HOOKLINE_HOME"]
    codex.env |= offline
    codex.env["PATH"] = os.pathsep.join([str(codex.home / ".local" / "bin"), codex.env["PATH"]])

    def install_py(*args, **options):
        return codex.command(sys.executable, "-S", clone / "install.py", *args, **options)

    return install_py


def files_in(folder):
    names = ("config.toml", "hooks.json", "AGENTS.md")
    return {name: (folder / name).read_bytes() for name in names if (folder / name).exists()}


def assert_a_reset_is_denied(codex):
    codex.commit({"work.txt": "saved\n"})
    codex.write({"work.txt": "unsaved\n"})
    run = codex.run(shell("git reset --hard"), shell("git status --short"), bypass_trust=False)
    assert "blocked by PreToolUse hook" in run.outputs[0]
    assert " M work.txt" in run.outputs[1]


def test_it_installs_upgrades_and_keeps_the_approval(codex, clone, install_py):
    assert "The self-checks passed" in install_py("safety-gate").stdout
    assert git(clone, "rev-parse", "HEAD")[:7] in codex.command("safety-gate", "status").stdout
    assert git(clone, "status", "--porcelain") == ""
    codex.approve_hooks()
    approved = files_in(codex.codex_home)

    version_file = clone / "packages/safety-gate/src/codex_safety_gate/__init__.py"
    version_file.write_text(version_file.read_text().replace('__version__ = "', '__version__ = "9'))
    assert "packages/safety-gate/CHANGELOG.md" in install_py("safety-gate").stdout
    assert '"version": "9' in codex.command("safety-gate", "status", "--json").stdout
    assert files_in(codex.codex_home) == approved
    shutil.rmtree(clone)
    assert_a_reset_is_denied(codex)


def test_it_installs_and_removes_all_of_them(codex, install_py):
    before = files_in(codex.codex_home)
    printed = install_py(*PACKAGES).stdout
    assert sum(-(-len(line) // 80) for line in printed.splitlines()) <= 24
    assert printed.count("Next:") == printed.count("/hooks") == 1
    assert "/hooks" in printed.splitlines()[-1]
    assert codex.command("advisor-config", "--help").stdout
    assert files_in(codex.codex_home) != before
    codex.approve_hooks()
    install_py("--uninstall", *PACKAGES)
    assert files_in(codex.codex_home) == before
    assert list(codex.home.glob(".local/bin/*")) == []
    assert list(codex.home.glob("**/pyvenv.cfg")) == []


def test_it_passes_flags_on_and_keeps_what_another_scope_needs(codex, install_py):
    printed = install_py("safety-gate", "--repo", codex.project, "--hooks", cwd=codex.home).stdout
    assert "loads no install" not in printed
    assert set(files_in(codex.project / ".codex")) == {"hooks.json"}
    codex.command("safety-gate", "install")
    install_py("safety-gate", "--uninstall", "--repo", ".")
    assert files_in(codex.project / ".codex") == {}
    codex.approve_hooks()
    assert_a_reset_is_denied(codex)


def test_a_dry_run_leaves_nothing(codex, install_py):
    before = files_in(codex.codex_home)
    assert "PreToolUse" in install_py("safety-gate", "--dry-run").stdout
    assert files_in(codex.codex_home) == before
    assert not (codex.home / ".local").exists()


def test_it_repairs_its_environment_and_spares_another_program(codex, install_py):
    stranger = codex.home / ".local" / "bin" / "safety-gate"
    stranger.parent.mkdir(parents=True)
    stranger.write_text("someone else's")
    assert "is another program" in install_py("safety-gate").stdout
    (marker,) = codex.home.glob("**/pyvenv.cfg")
    (marker.parent / "bin" / "python").unlink()
    install_py("safety-gate", "--uninstall")
    assert "hooks.json" not in files_in(codex.codex_home)
    assert stranger.read_text() == "someone else's"


def test_without_an_index_it_says_so_and_leaves_codex_alone(codex, install_py):
    before = files_in(codex.codex_home)
    del codex.env["PIP_FIND_LINKS"]
    done = install_py("safety-gate", check=False)
    assert done.returncode == 1
    assert done.stderr.endswith("pip could not install safety-gate; its reasons are above.\n")
    assert files_in(codex.codex_home) == before


def test_purge_after_an_uninstall_removes_the_conversations(codex, install_py):
    install_py("crosmos-recall")
    codex.run(prompt="The staging database listens on port 6543.")
    assert "--purge removes them" in install_py("crosmos-recall", "--uninstall").stdout
    assert list(codex.home.glob("**/memory.db"))
    assert "purged" in install_py("crosmos-recall", "--uninstall", "--purge").stdout
    assert list(codex.home.glob("**/memory.db*")) == []
    assert list(codex.home.glob("**/pyvenv.cfg")) == []


def test_user_and_model_are_told_when_python_is_gone_and_the_fix_works(codex, install_py):
    install_py("safety-gate")
    codex.approve_hooks()
    (marker,) = codex.home.glob("**/pyvenv.cfg")
    for python in marker.parent.glob("bin/python*"):
        python.unlink()
    assert "python3 install.py safety-gate" in "".join(codex.run(bypass_trust=False).context)
    install_py("safety-gate")
    assert_a_reset_is_denied(codex)


def test_it_goes_on_without_a_grammar_that_has_no_wheel(codex, install_py, offline, tmp_path):
    wheels = tmp_path / "wheels"
    ignore = shutil.ignore_patterns("tree_sitter_kotlin*")
    shutil.copytree(offline["UV_FIND_LINKS"], wheels, ignore=ignore, copy_function=os.symlink)
    codex.env["PIP_FIND_LINKS"] = wheels.as_uri()
    printed = install_py("graph-memory").stdout
    assert "Left out tree-sitter-kotlin" in printed
    assert "for lack of tree-sitter-kotlin: kotlin." in printed
