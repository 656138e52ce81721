"""What the scripts share: the list of integrations, and the environment in .venv."""

import sys

if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit("Hookline needs Python 3.11 or newer: run this script with a newer python3.")

import hashlib
import os
import re
import subprocess
import tomllib
import venv
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
# pip cannot check hashes in an install from a folder, as install.py's is, so there are two lists.
CONSTRAINTS = ROOT / "constraints.txt"
HASHED = ROOT / "constraints-hashed.txt"
PACKAGES = {
    path.parent.name: path.parent for path in sorted(ROOT.glob("packages/*/pyproject.toml"))
}
PROJECTS = [folder / "pyproject.toml" for folder in (ROOT / "shared", *PACKAGES.values())]


def tool(name: str) -> Path:
    return VENV / "Scripts" / f"{name}.exe" if os.name == "nt" else VENV / "bin" / name


def run(argv: Sequence[str | Path], cwd: Path = ROOT) -> None:
    """Run a program, and exit with its code if it fails."""
    sys.stdout.flush()
    if code := subprocess.call(argv, cwd=cwd):
        sys.exit(code)


def prepare(*groups: str) -> None:
    """Bring .venv up to date with the workspace's members and these dependency groups."""
    if not tool("pip").exists():
        if not find_spec("ensurepip"):
            sys.exit("This Python cannot make virtual environments: install python3-venv.")
        venv.create(VENV, clear=True, symlinks=os.name != "nt", with_pip=True)
    # Libraries from outside, such as those of a Nix shell's tools, would hide the pinned ones.
    os.environ.pop("PYTHONPATH", None)
    # The pip that comes with Python 3.11 has no --group, and takes no hashes from constraints.
    own_pin = VENV / "pip.txt"
    own_pin.write_text(
        re.findall(r"(?m)^pip==(?:.*\\\n)+.*", HASHED.read_text("utf-8"))[0], "utf-8"
    )
    _install_once("pip", ["--requirement", own_pin])
    checked: list[str | Path] = ["--require-hashes", "--constraint", HASHED]
    _install_once("libraries", [*checked, "--group", "build", *_requirements()])
    members = [f"--editable={path.parent}" for path in PROJECTS]
    _install_once("members", ["--no-deps", "--no-build-isolation", *members])
    for group in groups:
        _install_once(group, [*checked, "--group", group])


def _requirements() -> list[str]:
    """Each package repeats those of the libraries."""
    projects = [tomllib.loads(path.read_text("utf-8"))["project"] for path in PROJECTS]
    return sorted({wanted for project in projects for wanted in project["dependencies"]})


def _install_once(label: str, arguments: Sequence[str | Path]) -> None:
    inputs = [HASHED, ROOT / "pyproject.toml", *PROJECTS]
    wanted = hashlib.sha256(b"".join(path.read_bytes() for path in inputs))
    stamp = VENV / f"installed-{label}"
    if not stamp.exists() or stamp.read_bytes() != wanted.digest():
        print(f"Installing {label} in {VENV.name}")
        pip = ["-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
        run([tool("python"), *pip, *arguments])
        stamp.write_bytes(wanted.digest())
