"""What install.py does before it needs a package index. tests/wheels has the rest."""

import os
import sys

import pytest

from rig.checkout import ROOT
from rig.hosts import write_launcher
from rig.processes import run

SCRIPT = ROOT / "install.py"


def install_py(*args, first="pass", script=SCRIPT):
    code = f"import runpy, sys; {first}; runpy.run_path({str(script)!r}, run_name='__main__')"
    return run([sys.executable, "-S", "-c", code, *args], cwd=ROOT, env=os.environ, check=False)


def test_with_no_name_it_lists_the_integrations():
    done = install_py()
    assert done.returncode == 2
    assert "safety-gate" in done.stderr
    assert "--uninstall" in install_py("--help").stdout


def test_a_mistyped_name_installs_nothing(home):
    done = install_py("safety-gate", "graph_memory")
    assert done.returncode == 2
    assert "no integration named graph_memory" in done.stderr
    assert list(home.iterdir()) == []


def test_a_python_without_venv_gets_the_fix():
    done = install_py("safety-gate", first="sys.modules['ensurepip'] = None")
    assert done.returncode == 1
    assert "apt install python3." in done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize("script", [SCRIPT, ROOT / "scripts/test"])
def test_an_old_python_is_told_the_version(script):
    old = "sys.version_info = (3, 9); sys.path.append('scripts')"
    done = install_py("--help", first=old, script=script)
    assert done.returncode == 1
    assert "Python 3.11 or newer" in done.stderr


def test_an_old_codex_is_refused_before_anything_is_built(home, tmp_path, monkeypatch):
    codex = write_launcher(tmp_path / "bin", [sys.executable, "-c", "print('codex-cli 0.120.0')"])
    monkeypatch.setenv("PATH", str(codex.parent), prepend=os.pathsep)
    done = install_py("safety-gate")
    assert done.returncode == 1
    assert "Codex 0.120.0 is too old" in done.stderr
    assert list(home.iterdir()) == []


def test_uninstalling_what_is_not_there_is_no_error(home):
    assert install_py("safety-gate", "--uninstall").returncode == 0
    assert list(home.iterdir()) == []
