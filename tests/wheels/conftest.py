"""Installs use a folder of third-party wheels and no index, so no name of ours is looked up."""

import os
import sys
import tomllib

import pytest
from filelock import FileLock

from rig.checkout import PACKAGES, RELEASE, ROOT, git, project, snapshot
from rig.processes import run

# Taken before any test moves HOME, so that pip finds the developer's index and cache.
ENVIRONMENT = dict(os.environ)


@pytest.fixture(scope="session")
def offline():
    """The variables that keep pip, pipx and uv to the downloaded wheels."""
    folder = ROOT / ".cache" / "wheelhouse"
    folder.mkdir(parents=True, exist_ok=True)
    wanted = {item for name in PACKAGES for item in project(f"packages/{name}")["dependencies"]}
    for path in git(ROOT, "ls-tree", "--name-only", RELEASE, "packages/").split():
        released = tomllib.loads(git(ROOT, "show", f"{RELEASE}:{path}/pyproject.toml"))
        wanted.update(released["project"]["dependencies"])
    argv = [sys.executable, "-m", "pip", "download", "-c", "constraints.txt", "--dest", folder]
    with FileLock(folder.with_suffix(".lock")):
        run([*argv, "hatchling", "pip", *wanted], cwd=ROOT, env=ENVIRONMENT)
    return {
        "PIP_CONFIG_FILE": os.devnull,
        "PIP_FIND_LINKS": folder.as_uri(),
        "PIP_NO_INDEX": "1",
        "UV_FIND_LINKS": str(folder),
        "UV_OFFLINE": "1",
    }


@pytest.fixture(scope="session")
def repository(tmp_path_factory):
    return snapshot(tmp_path_factory.mktemp("repository"))
