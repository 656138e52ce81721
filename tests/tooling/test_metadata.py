"""What every package's metadata, and the files that list the packages, must agree on."""

import re
import tomllib

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from rig.checkout import PACKAGES, ROOT, project

every_package = pytest.mark.parametrize("name", PACKAGES)


def links(name):
    folder = ROOT / "packages" / name
    return {path.name: path for path in folder.glob("src/*/_hookline/[a-z]*")}


@every_package
def test_a_package_repeats_the_requirements_of_its_libraries(name):
    shared = project("shared")
    needed = set(shared["dependencies"])
    for library in links(name):
        needed.update(shared["optional-dependencies"].get(library, []))
    assert needed <= set(project(f"packages/{name}")["dependencies"])


@every_package
def test_a_package_links_to_the_libraries_and_carries_the_licence(name):
    assert "core" in links(name)
    for library, link in links(name).items():
        assert link.readlink().as_posix() == f"../../../../../shared/src/hookline/{library}"
    assert (ROOT / "packages" / name / "LICENSE").read_bytes() == (ROOT / "LICENSE").read_bytes()


@pytest.mark.parametrize("member", ["shared", *(f"packages/{name}" for name in PACKAGES)])
def test_constraints_pin_every_requirement(member):
    lines = (ROOT / "constraints.txt").read_text().splitlines()
    pins = [re.fullmatch(r"([\w.-]+)==([\w.]+)( ; .*)?", line) for line in lines]
    assert all(pins), "constraints.txt holds pins and nothing else"
    for wanted in map(Requirement, project(member)["dependencies"]):
        versions = [pin[2] for pin in pins if pin[1] == canonicalize_name(wanted.name)]
        assert list(wanted.specifier.filter(versions)), f"run scripts/lock to pin {wanted}"


@every_package
def test_the_matrix_and_the_import_contracts_cover_a_package(name):
    module = name.replace("-", "_")
    linter = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["importlinter"]
    assert f"codex_{module}" in linter["root_packages"]
    assert f"codex_{module}" in linter["contracts"][0]["modules"]
    rows = re.findall(r"(?:container|\})-\{(.*)\}", (ROOT / "tox.ini").read_text())
    assert rows
    assert all(module in row.split(",") for row in rows)
