"""What every package's metadata, and the files that list the packages, must agree on."""

import re

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from rig.checkout import PACKAGES, ROOT, project

FOLDERS = [*(f"packages/{name}" for name in PACKAGES), "examples/lock-watch"]
every_package = pytest.mark.parametrize("folder", FOLDERS)


def links(folder):
    return {path.name: path for path in (ROOT / folder).glob("src/*/_hookline/[a-z]*")}


@every_package
def test_a_package_repeats_the_requirements_of_its_libraries(folder):
    shared = project("shared")
    needed = set(shared["dependencies"])
    for library in links(folder):
        needed.update(shared["optional-dependencies"].get(library, []))
    assert needed <= set(project(folder)["dependencies"])


@every_package
def test_a_package_links_to_the_libraries_and_carries_the_licence(folder):
    assert "core" in links(folder)
    for library, link in links(folder).items():
        assert link.readlink().as_posix() == f"../../../../../shared/src/hookline/{library}"
    assert (ROOT / folder / "LICENSE").read_bytes() == (ROOT / "LICENSE").read_bytes()


@pytest.mark.parametrize("member", ["shared", *FOLDERS])
def test_constraints_pin_every_requirement(member):
    lines = (ROOT / "constraints.txt").read_text().splitlines()
    pins = [re.fullmatch(r"([\w.-]+)==([\w.]+)( ; .*)?", line) for line in lines]
    assert all(pins), "constraints.txt holds pins and nothing else"
    for wanted in map(Requirement, project(member)["dependencies"]):
        versions = [pin[2] for pin in pins if pin[1] == canonicalize_name(wanted.name)]
        assert list(wanted.specifier.filter(versions)), f"run scripts/lock to pin {wanted}"


def test_every_pin_has_hashes():
    hashed = (ROOT / "constraints-hashed.txt").read_text()
    pins = re.findall(r"(?m)^(\S.*) \\\n +--hash=sha256:[0-9a-f]{64}", hashed)
    assert pins == (ROOT / "constraints.txt").read_text().splitlines(), "run scripts/lock"
