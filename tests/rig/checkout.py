"""This checkout, for the tests of its packaging and scripts."""

import os
import shutil
import tomllib
from pathlib import Path

from .environment import GIT
from .processes import run

ROOT = Path(__file__).resolve().parents[2]
PACKAGES = sorted(path.parent.name for path in ROOT.glob("packages/*/pyproject.toml"))
# The last release, from which an upgrade must work.
RELEASE = "e0425cf5e1d4d55ce722fb32c5e69a445122bb90"


def project(folder):
    """The `[project]` table of a member of the workspace."""
    return tomllib.loads((ROOT / folder / "pyproject.toml").read_text("utf-8"))["project"]


def git(folder, *args):
    variables = {**os.environ, **GIT, "GIT_CONFIG_GLOBAL": os.devnull}
    return run(["git", *args], cwd=folder, env=variables).stdout


def snapshot(folder):
    """Make a repository whose one commit holds the working tree, without its tests."""
    paths = ["--", ".", ":!tests", ":!bench", ":!*/tests/*"]
    listed = git(ROOT, "ls-files", "-z", "--cached", "--others", "--exclude-standard", *paths)
    for name in listed.split("\0")[:-1]:
        if os.path.lexists(ROOT / name):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name, follow_symlinks=False)
    git(folder, "init", "-q", "-b", "main")
    git(folder, "add", "--all")
    git(folder, "commit", "-q", "-m", "Snapshot")
    return folder
