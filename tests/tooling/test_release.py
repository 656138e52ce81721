import hashlib
import os
import sys
import tarfile
import zipfile

import pytest

from rig.checkout import PACKAGES, git, snapshot
from rig.processes import run

pytestmark = pytest.mark.slow

CHANGELOG = "packages/safety-gate/CHANGELOG.md"
VERSION_FILE = "packages/safety-gate/src/codex_safety_gate/__init__.py"


@pytest.fixture(scope="module")
def origin(tmp_path_factory):
    return snapshot(tmp_path_factory.mktemp("origin"))


@pytest.fixture
def clone(origin, tmp_path):
    git(tmp_path, "clone", "-q", "--config=core.symlinks=true", origin, "clone")
    return tmp_path / "clone"


def release(clone, *args, check=True, **variables):
    argv = [sys.executable, clone / "scripts" / "release", *args]
    return run(argv, cwd=clone.parent, env=os.environ | variables, check=check)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def append(path):
    with path.open("a") as file:
        file.write("# changed\n")


def test_one_command_versions_builds_and_tags(clone):
    (clone / VERSION_FILE).with_name("untracked.py").touch()
    (clone / CHANGELOG).write_text("# Changelog\n\n## Unreleased\n\n- New.\n\n## 0.0.1\n\n- Old.\n")
    git(clone, "commit", "-qam", "Describe the changes")
    release(clone, "safety-gate", "7.1.0")
    folder = clone / "dist" / "safety-gate-v7.1.0"
    files = contents(folder)
    sums = files.pop("SHA256SUMS").decode()
    wheel, sdist = "codex_safety_gate-7.1.0-py3-none-any.whl", "codex_safety_gate-7.1.0.tar.gz"
    assert sums.splitlines() == [
        f"{hashlib.sha256(files[n]).hexdigest()}  {n}" for n in (wheel, sdist)
    ]
    message = git(clone, "cat-file", "tag", "safety-gate-v7.1.0")
    assert f"- New.\n\n```\n{sums}" in message
    assert "Old" not in message
    assert "## 7.1.0\n" in (clone / CHANGELOG).read_text()
    assert git(clone, "diff", "--name-only", "origin/main", "safety-gate-v7.1.0").split() == [
        CHANGELOG,
        VERSION_FILE,
    ]
    with zipfile.ZipFile(folder / wheel) as archive:
        names = archive.namelist()
    assert "codex_safety_gate/_hookline/core/events.py" in names
    assert "codex_safety_gate-7.1.0.dist-info/licenses/LICENSE" in names
    assert "codex_safety_gate/untracked.py" not in names
    with tarfile.open(folder / sdist) as archive:
        assert all(member.isfile() for member in archive)

    release(clone, "safety-gate", "patch")
    release(clone, "safety-gate", "major")
    assert git(clone, "tag").split() == [f"safety-gate-v{v}" for v in ("7.1.0", "7.1.1", "8.0.0")]


@pytest.mark.parametrize("name", PACKAGES)
def test_two_builds_give_the_same_bytes(clone, name):
    release(clone, name, "7.0.0")
    other = clone.with_name("another clone")
    git(clone, "clone", "-q", "--config=core.symlinks=false", clone, other)
    umask = os.umask(0o077)
    try:
        release(other, "--build", f"{name}-v7.0.0", TZ="Asia/Tokyo", SOURCE_DATE_EPOCH="1700000000")
    finally:
        os.umask(umask)
    first, second = (contents(root / "dist" / f"{name}-v7.0.0") for root in (clone, other))
    assert len(first) == 3
    assert first["SHA256SUMS"] == second["SHA256SUMS"]


def test_a_change_under_shared_lists_the_integrations_that_carry_it(clone):
    def affected(*args):
        lines = release(clone, "--affected", *args).stdout.splitlines()
        return [line.partition(":")[0] for line in lines if ":" in line]

    assert affected() == PACKAGES
    for name in PACKAGES:
        git(clone, "tag", f"{name}-v0.0.1")
    assert affected() == []
    append(clone / "shared/src/hookline/memory/__init__.py")
    git(clone, "commit", "-qam", "Change the memory engine")
    assert affected() == ["agentmemory-bridge", "crosmos-recall"]
    assert "crosmos-recall: memory changed" in release(clone, "agentmemory-bridge", "minor").stdout
    assert affected() == ["crosmos-recall"]
    append(clone / "shared/src/hookline/core/__init__.py")
    assert affected("HEAD") == PACKAGES


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["safety-gate", "0.0.0"], "older than the current version"),
        (["safety-gate", "v2"], "not a version like 1.2.3"),
        (["safety-gate", "9.0.0"], "released already"),
        (["--build", "safety-gate-v9.0.0"], "not 9.0.0"),
        (["--build", "v1.0.0"], "not a tag like"),
    ],
)
def test_a_bad_release_is_refused_and_changes_nothing(clone, args, cause):
    git(clone, "tag", "safety-gate-v9.0.0")
    done = release(clone, *args, check=False)
    assert done.returncode
    assert cause in done.stderr
    assert git(clone, "diff", "origin/main") == ""
    assert not (clone / "dist").exists()


def test_uncommitted_work_stops_a_release(clone):
    append(clone / VERSION_FILE)
    assert "uncommitted changes" in release(clone, "safety-gate", "minor", check=False).stderr
    assert git(clone, "tag") == ""
