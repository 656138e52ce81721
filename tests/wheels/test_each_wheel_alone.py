"""Each integration does its main job alone and outside the checkout, however it was installed."""

import functools
import os
import sys
import sysconfig

import pytest

from rig import OLDEST
from rig.checkout import PACKAGES, ROOT, git
from rig.processes import run

PYTHON = [sys.executable, "-m"]


def with_pip(source, folder, env):
    run([*PYTHON, "venv", "--without-pip", folder], cwd=folder, env=env)
    run([*PYTHON, "pip", "--python", folder, "install", source], cwd=folder, env=env)
    return sysconfig.get_path("scripts", "venv", {"base": folder})


def with_pipx(source, folder, env):
    places = {"PIPX_HOME": str(folder / "pipx"), "PIPX_BIN_DIR": str(folder / "bin")}
    run([*PYTHON, "pipx", "install", "--backend=pip", source], cwd=folder, env=env | places)
    return places["PIPX_BIN_DIR"]


def with_uv(source, folder, env):
    places = {"UV_TOOL_DIR": str(folder / "uv"), "UV_TOOL_BIN_DIR": str(folder / "bin")}
    options = ["--no-index", "--python", sys.executable]
    run([*PYTHON, "uv", "tool", "install", *options, source], cwd=folder, env=env | places)
    return places["UV_TOOL_BIN_DIR"]


@functools.cache
def built_file(repository, name):
    package = repository / "packages" / name
    run([*PYTHON, "hatchling", "build", "--target=wheel"], cwd=package, env=os.environ)
    return next(package.glob("dist/*.whl"))


def git_url(repository, name):
    return f"git+{repository.as_uri()}#subdirectory=packages/{name}"


@pytest.mark.parametrize("install", [with_pip, with_pipx, with_uv])
@pytest.mark.parametrize("source", [built_file, git_url], ids=["built_file", "git_url"])
@pytest.mark.parametrize("name", PACKAGES)
def test_it_does_its_main_job_in_real_codex(name, source, install, repository, offline, tmp_path):
    folder = tmp_path / "installed"
    folder.mkdir()
    commands = install(source(repository, name), folder, os.environ | offline)
    scenarios = ROOT / "tests" / "scenarios" / name.replace("-", "_")
    flags = ["-m", "main_job", "--codex", OLDEST, "--require-all", "--basetemp", tmp_path / "run"]
    env = os.environ | {"RIG_COMMANDS": commands}
    run([*PYTHON, "pytest", "-p", "no:cacheprovider", *flags, scenarios], cwd=tmp_path, env=env)


@pytest.mark.parametrize("name", PACKAGES)
def test_a_build_fails_where_git_wrote_the_links_as_text(name, repository, tmp_path):
    git(tmp_path, "clone", "-q", "--config=core.symlinks=false", repository, "clone")
    argv = [*PYTHON, "hatchling", "build", "--target=wheel"]
    done = run(argv, cwd=tmp_path / "clone" / "packages" / name, env=os.environ, check=False)
    assert "Forced include not found" in done.stderr


def test_hatch_builds_the_same_wheel(repository, offline, tmp_path):
    argv = [*PYTHON, "hatch", "build", "--target=wheel", tmp_path / "dist"]
    run(argv, cwd=repository / "packages" / "safety-gate", env=os.environ | offline)
    (wheel,) = tmp_path.glob("dist/*.whl")
    assert wheel.read_bytes() == built_file(repository, "safety-gate").read_bytes()
